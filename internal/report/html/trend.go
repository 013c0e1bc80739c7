package html

import (
	"io"

	"github.com/icetrial/icetrial/internal/report/trend"
)

// Trend renders the history of a folder of runs.
func Trend(w io.Writer, t *trend.Trend) error {
	a := answer{Tone: "good"}
	a.Headline, a.Detail = t.Conclusion()
	switch {
	case t.InLast(trend.Appeared) > 0:
		a.Tone = "bad"
	case t.InLast(trend.FirstTested) > 0 || t.InLast(trend.Untested) > 0 || len(t.Skipped) > 0 || t.Runs[len(t.Runs)-1].Gaps > 0:
		a.Tone = "unsure"
	case t.InLast(trend.Present) > 0:
		a.Tone = "mixed"
	}
	return render(w, "trend.html", struct {
		*trend.Trend
		Answer answer
	}{t, a})
}
