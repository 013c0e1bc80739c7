package history

import (
	"fmt"
	"slices"
)

// Usage is what one run of a job or a read took.
type Usage struct {
	Millis int64 `json:"millis"`
	// MB is the most resident memory that the engine and the job's program held together, or 0 if that is not known.
	MB int64 `json:"mb,omitempty"`
}

// Turns holds the runs of a job or a read on v2 and on v3, which took turns after the same history.
type Turns struct {
	V2 []Usage `json:"v2"`
	V3 []Usage `json:"v3"`
	// FailedOn is the format version of a run that failed, and so ended the turns.
	FailedOn int `json:"failed_on,omitempty"`
}

// SureTurns is how many runs on each side it takes to show a change. If the version makes no difference, chance puts
// all five of one side above the other's once in 252 times.
const SureTurns = 5

// Change is a measure in which the two sides lie apart. V2 and V3 give the spread of each.
type Change struct {
	Measure string
	V2, V3  string
	Grows   bool
}

// A change that is smaller than least is not worth an approver's time, however sure it is.
var measures = []struct {
	name, format   string
	least, perUnit float64
	of             func(Usage) int64
}{
	{"time", "%.1f to %.1f s", 500, 1000, func(u Usage) int64 { return u.Millis }},
	{"peak memory", "%.0f to %.0f MB", 100, 1, func(u Usage) int64 { return u.MB }},
}

// Apart returns the measures in which every run of one side took more than every run of the other, by a quarter.
func (t Turns) Apart() (changes []Change) {
	if len(t.V2) == 0 || len(t.V3) == 0 {
		return nil
	}
	for _, m := range measures {
		spread := func(runs []Usage) (low, high float64, text string) {
			var values []int64
			for _, run := range runs {
				values = append(values, m.of(run))
			}
			low, high = float64(slices.Min(values)), float64(slices.Max(values))
			return low, high, fmt.Sprintf(m.format, low/m.perUnit, high/m.perUnit)
		}
		low2, high2, v2 := spread(t.V2)
		low3, high3, v3 := spread(t.V3)
		grows, shrinks := low3-high2 >= max(m.least, high2/4), low2-high3 >= max(m.least, high3/4)
		if grows || shrinks {
			changes = append(changes, Change{m.name, v2, v3, grows})
		}
	}
	return changes
}

// Changes returns those that are beyond the noise.
func (t Turns) Changes() []Change {
	if len(t.V3) < SureTurns {
		return nil
	}
	return t.Apart()
}
