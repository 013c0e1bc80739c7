package trial_test

import (
	"testing"

	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/results"
	. "github.com/icetrial/icetrial/internal/trial/trialtest"
)

type scanner struct{ *Engine }

func (scanner) CountsByScan() bool { return true }

// The engine's count is wrong, so the outcome shows whether it was asked for.
func TestACountIsLeftOutOnlyWhereItRepeatsTheScan(t *testing.T) {
	e := &Engine{Name: "e", Fault: Miscounts}
	options := New(t).Options(e)
	options.Participants[0].Engine = scanner{e}
	r := judge.Run(Record(t.Context(), t, options, nil, survive+"  - read: {columns: [id]}\n"))
	if whole := cell(t, r, "survive/writer=e@1/7/e@1"); whole.Outcome != results.OK {
		t.Errorf("a read of every column: %+v", whole)
	}
	if part := cell(t, r, "survive/writer=e@1/8/e@1"); part.Symptom != results.WrongCount {
		t.Errorf("a read of one column: %+v", part)
	}
}
