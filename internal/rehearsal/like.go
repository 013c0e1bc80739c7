package rehearsal

import (
	"context"
	"io"
	"slices"

	"github.com/icetrial/icetrial/internal/fuzz"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Like reads an inventory's engines and work, and the shapes of its tables, for the fuzzer to keep to.
// It reads no rows, and returns the choice of services with the team's engines.
func Like(
	ctx context.Context, status io.Writer, file string, choice pipeline.ServiceChoice,
) (*fuzz.Like, pipeline.ServiceChoice, error) {
	inv, err := inventory.Load(file)
	if err != nil {
		return nil, choice, pipeline.BadInput(err)
	}
	resolved, err := Resolve(inv, choice)
	if err != nil {
		return nil, choice, err
	}
	src, err := resolved.surveyor().list(ctx)
	if err != nil {
		return nil, choice, err
	}
	defer src.Close()
	if err := src.audit(ctx, status); err != nil {
		return nil, choice, err
	}
	for _, s := range src.subjects {
		if s.Unreachable != "" {
			return nil, choice, s.Trouble
		}
	}
	// The upgrader comes first, and so does the set-up.
	choice.Engines = []string{inv.Upgrader().Engine}
	for _, c := range inv.Consumers {
		choice.Engines = lists.Union(choice.Engines, c.Engine)
	}
	return resolved.like(src.subjects), choice, nil
}

func (t *Team) like(subjects []*Subject) *fuzz.Like {
	like := &fuzz.Like{Defaults: slices.Contains(t.Needs, vocab.DefaultValues), Lineage: t.NeedsLineage()}
	for _, c := range t.Consumers {
		like.Consumers = append(
			like.Consumers,
			fuzz.LikeConsumer{Engine: vocab.EngineName(c.Engine), Does: team.Does(t.Inventory, c)},
		)
	}
	for _, s := range subjects {
		shape := fuzz.LikeTable{
			Columns:     s.table.Columns(),
			PartitionBy: s.table.PartitionBy(),
			Properties:  s.Properties,
		}
		for _, step := range t.on(s).Steps() {
			shape.Runbook = append(shape.Runbook, fuzz.LikeStep{
				Engine: vocab.EngineName(step.By.Engine), Operation: step.Op.Kind, Properties: step.Op.Properties,
			})
		}
		like.Tables = append(like.Tables, shape)
	}
	return like
}
