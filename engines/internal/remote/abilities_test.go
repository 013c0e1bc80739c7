package remote

import (
	"context"
	"errors"
	"testing"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/trial/trialtest"
)

func TestAnAdapterIsSentOnlyWhatItDeclares(t *testing.T) {
	// With no address, whatever is sent fails in another way.
	released, able := engine{}, engine{can: []string{"compact-sort"}}
	sorted := table.Op{Kind: table.Compact, SortBy: []table.SortField{{Column: "id"}}}
	_, wrote := released.Write(t.Context(), table.Table{}, sorted)
	_, _, read := released.Read(t.Context(), table.Table{}, table.Query{Limit: 1})
	_, ran := released.Script(t.Context(), table.Table{}, nil)
	for _, err := range []error{wrote, read, ran} {
		if !errors.Is(err, harness.ErrUnsupported) {
			t.Error(err)
		}
	}
	if _, err := able.Write(t.Context(), table.Table{}, sorted); errors.Is(err, harness.ErrUnsupported) {
		t.Error(err)
	}
}

// hybrid sets a table up with a fake engine, and puts all else to an adapter.
type hybrid struct {
	engine
	fake harness.Engine
}

func (h hybrid) Write(ctx context.Context, t table.Table, op table.Op) (string, error) {
	if op.Kind == table.Create || op.Kind == table.Insert {
		return h.fake.Write(ctx, t, op)
	}
	return h.engine.Write(ctx, t, op)
}

func TestAStepThatWasNotSentIsOurLimitUnlessTheEngineIsSaidToLackIt(t *testing.T) {
	const head = `
about: One step.
columns: [{name: id, type: long}]
steps:
  - create: {format-version: 2}
  - insert: {rows: [[1], [2]]}
  - `
	for _, c := range []struct {
		step  string
		lacks []string
		ours  bool
	}{
		{"read: {min-max: true}", nil, true},
		{"read: {min-max: true}", []string{"limit"}, true},
		{"read: {min-max: true}", []string{"min-max"}, false},
		{"read: {limit: 1, where: {not: {id: 1}}}", []string{"or-not"}, false},
		{"compact: {sort-by: [id]}", nil, true},
		{"compact: {sort-by: [id]}", []string{"compact-sort"}, false},
		{"compact: {sort-by: [id]}", []string{"compact"}, false},
	} {
		options := trialtest.New(t).Options(&trialtest.Engine{Name: "e"})
		participant := &options.Participants[0]
		participant.Engine = hybrid{engine{lacks: c.lacks}, participant.Engine}
		var unsent []*history.Event
		for _, e := range trialtest.Record(t.Context(), t, options, nil, "name: s"+head+c.step).Events {
			if e.Read != nil || e.Write.Failure != nil {
				unsent = append(unsent, e)
			}
		}
		if len(unsent) != 1 || judge.Event(unsent[0]).Outcome != results.Unsupported {
			t.Fatalf("%s: %+v", c.step, unsent)
		}
		if unsent[0].BeyondAdapter() != c.ours {
			t.Errorf("%s, lacking %v: our limit should be %t", c.step, c.lacks, c.ours)
		}
	}
}
