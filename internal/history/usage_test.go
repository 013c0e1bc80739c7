package history

import (
	"fmt"
	"testing"
)

func TestOnlyAChangeBeyondTheNoiseCounts(t *testing.T) {
	runs := func(mb int64, millis ...int64) (all []Usage) {
		for i, m := range millis {
			all = append(all, Usage{m, mb + int64(i)})
		}
		return all
	}
	today := []int64{4000, 4100, 3900, 4300, 4000}
	for name, c := range map[string]struct {
		v3   []Usage
		want string
	}{
		"the same":          {runs(800, today...), "[]"},
		"slower":            {runs(800, 6000, 6100, 5900, 6400, 6000), "[{time 3.9 to 4.3 s 5.9 to 6.4 s true}]"},
		"faster":            {runs(800, 2000, 2100, 1900, 2400, 2000), "[{time 3.9 to 4.3 s 1.9 to 2.4 s false}]"},
		"more memory":       {runs(1200, today...), "[{peak memory 800 to 804 MB 1200 to 1204 MB true}]"},
		"one run overlaps":  {runs(800, 6000, 6100, 4200, 6400, 6000), "[]"},
		"sure, but a tenth": {runs(950, 4900, 4900, 4900, 4900, 4900), "[]"},
		"too few runs":      {runs(2000, 9000, 9000), "[]"},
	} {
		if got := fmt.Sprint(Turns{V2: runs(800, today...), V3: c.v3}.Changes()); got != c.want {
			t.Errorf("%s: %s", name, got)
		}
	}
}
