package diff

import (
	"fmt"
	"testing"

	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

func TestASeriesSaysWhereAFaultStartsAndEnds(t *testing.T) {
	r, versions := &results.Results{}, []string{"e@1", "e@2", "e@3", "e@4", "e@5"}
	for i, spec := range []string{"ok", "corrupt:rows-lost", "corrupt:rows-lost", "ok", "unsupported"} {
		r.Cells = append(r.Cells, cell(vocab.Roles{"writer": versions[i]}, 1, "delete", versions[i], spec))
	}
	d := Series(r, versions)
	var changes []string
	for _, c := range d.Changes {
		changes = append(changes, fmt.Sprint(c.Kind, " ", c.After.Engine))
	}
	got := fmt.Sprint(changes)
	if got != "[broke e@2 broke e@5 fixed e@4]" || d.Status != 1 || len(d.Gaps) != 2 ||
		d.Compared != 3 {
		t.Errorf("%s: %+v", got, d)
	}
	if len(d.Faults) != 1 || fmt.Sprint(d.Faults[0].Shows, d.Faults[0].Passes) != "[e@2 e@3] [e@1 e@4]" {
		t.Errorf("%+v", d.Faults)
	}
}
