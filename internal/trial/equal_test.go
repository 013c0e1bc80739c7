package trial_test

import (
	"context"
	"slices"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/trial"
	. "github.com/icetrial/icetrial/internal/trial/trialtest"
)

// tagger leaves a property of its own on the tables that it upgrades, which breaks no rule.
type tagger struct {
	*Engine
	world *World
}

func (e tagger) Write(ctx context.Context, t table.Table, op table.Op) (string, error) {
	if op.Kind == table.Upgrade {
		e.world.Edit(t.Name, func(b *laketest.Table) { b.Meta["properties"].(laketest.Object)["upgraded-by"] = e.Name })
	}
	return e.Engine.Write(ctx, t, op)
}

func TestOnlyEqualUpgradesShareTheStepsAfterThem(t *testing.T) {
	const text = "name: equal" + head + `
  - upgrade: {to: 3}
    by: upgrader
  - require: {data-files: 1}
  - delete: {where: {id: 2}}
  - read: {}
`
	for name, test := range map[string]struct {
		alter func(*World, *trial.Options, *Engine)
		// The create, the insert, two upgrades, and a delete for each distinct table that they leave.
		writes int64
	}{
		"equal metadata":     {func(*World, *trial.Options, *Engine) {}, 5},
		"another property":   {func(w *World, o *trial.Options, b *Engine) { o.Participants[1].Engine = tagger{b, w} }, 6},
		"an attached engine": {func(_ *World, o *trial.Options, _ *Engine) { o.Participants[1].Attached = true }, 6},
		"a failed upgrade":   {func(_ *World, _ *trial.Options, b *Engine) { b.Fault, b.OnV2 = SkipsUpgrade, true }, 5},
	} {
		var seen [2][]string
		for i := range seen {
			world, b := New(t), &Engine{Name: "b", Fault: ReturnsDeletedRow}
			options := world.Options(&Engine{Name: "a"}, b)
			options.NoShare, options.NoRerun, options.NoControl = i == 1, true, true
			test.alter(world, &options, b)
			seen[i] = outcomes(judge.Run(Record(t.Context(), t, options, nil, text)))
			if got := world.Writes.Load(); !options.NoShare && got != test.writes {
				t.Errorf("%s: %d writes, want %d", name, got, test.writes)
			}
		}
		if !slices.Equal(seen[0], seen[1]) {
			t.Errorf("%s: shared %q, not shared %q", name, seen[0], seen[1])
		}
	}
}
