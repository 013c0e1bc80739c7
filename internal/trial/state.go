package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/google/uuid"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/scenario"
)

// facts is all that is known of a table at one point of a case.
type facts struct {
	// name is the table in the catalog. It is empty before the create.
	name  string
	files *lake.Table
	model *model.Table
	// origin is the existing table that the case started from, if any.
	origin *lake.Table
	// home, if set, is the table's folder in place of one of its own.
	home string
	// standing is what the audit has found so far.
	standing     []audit.Finding
	counts       map[string]int
	marks        map[string]int64
	presentation scenario.Presentation
	// past holds the models of the earlier steps.
	past []*model.Table
	// event and writer are those of the last write.
	event  int
	writer string
	// upgradedAt is the snapshot that was current at the upgrade to v3.
	upgradedAt *int64
	// beforeUpgrade is the table as that upgrade found it.
	beforeUpgrade *facts
	// own is set when one case has the table to itself, and so writes in place.
	own, cached bool
	parallel    bool
}

// state is a node in the tree of cases.
type state struct {
	facts
	// next holds the steps that have been taken from here, or from an equal state.
	next *memo
}

func newState(s facts) *state { return &state{facts: s, next: &memo{}} }

func (r *Runner) location(s *facts) string { return cmp.Or(s.home, r.Site.Location(s.name)) }

func (r *Runner) table(s *facts, view *model.Table) table.Table {
	return table.Table{
		Namespace: r.Site.Namespace(), Name: s.name, Location: r.location(s),
		Columns: view.Columns, PartitionBy: view.PartitionBy, Cached: s.cached, Parallel: s.parallel,
		// A case that deletes files has its own table.
		FileCaches: !s.own,
	}
}

// root returns the state before a scenario's first step.
func (r *Runner) root(ctx context.Context, s *scenario.Scenario, tree *memo) (*state, error) {
	build := func() (*state, error) {
		root := newState(facts{model: nothing, own: tree == nil, cached: s.Cached, parallel: s.Parallel})
		if s.Origin == nil {
			return root, nil
		}
		files, err := lake.Load(ctx, r.Site.Store(), s.Origin.Location)
		if err != nil {
			return nil, err
		}
		// What the table breaks already must not be blamed on the first engine to touch it.
		report, err := audit.Commit(ctx, audit.Change{After: files})
		if err != nil {
			return nil, err
		}
		layout, err := files.Layout(ctx)
		if err != nil {
			return nil, err
		}
		root.files, root.model, root.standing, root.counts = files, s.Origin.Model, report.Standing, layout.Counts()
		root.origin, root.marks = files, s.Origin.Marks
		// The base is digested now, while its files are sure to be there.
		if _, err := r.witness(ctx, files, root.model); err != nil {
			return nil, err
		}
		// Orphans are looked for among the table's real files. The case runs alone, and they are put back after it.
		home := strings.TrimSuffix(files.Location, "/")
		if s.Does(table.RemoveOrphans) && !strings.HasPrefix(r.Site.Location("t"), home+"/") {
			root.home = home
		}
		root.facts, err = r.fork(ctx, root.facts, nil)
		return root, err
	}
	if tree == nil {
		return build()
	}
	type start struct {
		origin   *scenario.Origin
		parallel bool
	}
	return rememberBoth(tree, start{s.Origin, s.Parallel}, build)
}

// nothing is the model before any create.
var nothing = &model.Table{}

// writable returns a table that holds s and that may be written to.
func (r *Runner) writable(ctx context.Context, s facts) (facts, error) {
	switch {
	case s.files == nil:
		s.name = newTableName()
		return s, nil
	case s.own:
		return s, nil
	}
	return r.fork(ctx, s, nil)
}

// fork registers a copy of the metadata with a new uuid and location, and any changes to its properties. Without
// the log and the path properties, no engine writes into the original's folder.
func (r *Runner) fork(ctx context.Context, s facts, changes map[string]string) (facts, error) {
	s.name = newTableName()
	properties := map[string]string{}
	maps.Copy(properties, s.files.Properties)
	maps.Copy(properties, changes)
	maps.DeleteFunc(properties, func(key, value string) bool {
		_, changed := changes[key]
		return scenario.IsPathProperty(key) || changed && value == ""
	})
	metadata, err := edit(s.files.Raw, map[string]any{
		"table-uuid": uuid.NewString(), "location": r.location(&s), "metadata-log": []any{}, "properties": properties,
	})
	location := fmt.Sprintf("%s/metadata/00000-%s.metadata.json", r.location(&s), uuid.NewString())
	if err == nil {
		err = r.Site.Put(ctx, location, metadata)
	}
	if err == nil {
		err = r.Site.Register(ctx, s.name, location)
	}
	if err == nil {
		s.files, err = lake.Parse(r.Site.Store(), location, metadata)
	}
	if err != nil {
		return s, fmt.Errorf("cannot register a copy of the table: %w", err)
	}
	r.present(s)
	return s, nil
}

// edit replaces top-level keys and leaves the rest as it is, 64-bit ids included.
func edit(metadata []byte, changes map[string]any) ([]byte, error) {
	var stored map[string]json.RawMessage
	if err := json.Unmarshal(metadata, &stored); err != nil {
		return nil, err
	}
	for key, value := range stored {
		if _, changed := changes[key]; !changed {
			changes[key] = value
		}
	}
	return json.Marshal(changes)
}
