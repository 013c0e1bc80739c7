package trial_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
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

// refuser refuses every read with one message, and counts the reads that have no lineage.
type refuser struct {
	*Engine
	message string
	plain   *atomic.Int64
}

func (e refuser) Read(_ context.Context, _ table.Table, q table.Query) ([]table.Row, string, error) {
	if !q.Count && table.Index(q.Columns, table.RowID) < 0 {
		e.plain.Add(1)
	}
	return nil, "read", &harness.Refusal{Message: e.message}
}

func TestARefusalThatNamesLineageNeedsNoControl(t *testing.T) {
	const text = "name: ids" + head + "  - upgrade: {to: 3}\n  - read: {lineage: true}\n"
	for message, want := range map[string]results.Outcome{
		"no column _row_id":           results.NotApplicable,
		"bad file":                    results.Refused,
		"bad file\nin SELECT _row_id": results.Refused,
	} {
		e := refuser{&Engine{Name: "e"}, message, new(atomic.Int64)}
		options := New(t).Options(e.Engine)
		options.Participants[0].Engine = e
		got := cell(t, judge.Run(Record(t.Context(), t, options, nil, text)), "ids//4/e@1")
		if controlled := e.plain.Load() > 0; got.OnV2 != want || controlled != (want == results.Refused) {
			t.Errorf("%q is %s on v2, after %d plain reads", message, got.OnV2, e.plain.Load())
		}
	}
}
