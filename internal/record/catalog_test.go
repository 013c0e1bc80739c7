package record

import (
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

func TestOnlyAPassingRunAttachedToTheCatalogVouchesForIt(t *testing.T) {
	for want, change := range map[string]func(*results.Results){
		"":                  func(*results.Results) {},
		"was not attached":  func(r *results.Results) { r.Services[0].Digest = "another" },
		"with status 3":     func(r *results.Results) { r.Status = 3 },
		"upgraded no table": func(r *results.Results) { r.Cells[0].Outcome = results.Refused },
		"read no deletes":   func(r *results.Results) { r.Cells[1].FormatVersion = 2 },
	} {
		r := &results.Results{
			Services: []history.Engine{{Name: "catalog", Attached: true, Digest: "ours"}},
			Cells: []results.Cell{
				{
					Operation:     "upgrade",
					FormatVersion: 2,
					Outcome:       results.OK,
				},
				{Capability: vocab.ReadDeletes, FormatVersion: 3, Outcome: results.OK},
			},
		}
		change(r)
		if got := catalogFault(r, "ours"); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("want %q, got %q", want, got)
		}
	}
}
