// Package example builds the tables of the worked example, with real engines.
package example

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/icetrial/icetrial/fixtures"
	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/stack"
)

const (
	namespace     = "sales"
	inventoryFile = "inventory.yaml"
)

// Build makes a table for each scenario among files, in a stack of our own. The first engine
// takes the set-up steps, and the last those with a role.
func Build(ctx context.Context, s *stack.Stack, engines []harness.Participant, files fs.FS) error {
	sales, err := s.Catalog.Namespace(ctx, namespace)
	if err == nil {
		err = sales.Create(ctx, s.Store.Location()+"/"+namespace)
	}
	if err != nil {
		return err
	}
	names, _ := fs.Glob(files, "*.yaml")
	for _, file := range slices.DeleteFunc(names, func(name string) bool { return name == inventoryFile }) {
		data, readErr := fs.ReadFile(files, file)
		steps, err := scenario.Parse(file, data)
		err = cmp.Or(readErr, err)
		if err == nil {
			err = build(ctx, s, engines, steps)
		}
		if err != nil {
			return fmt.Errorf("cannot build the example's %s: %w", file, err)
		}
	}
	return nil
}

func build(ctx context.Context, s *stack.Stack, engines []harness.Participant, steps *scenario.Scenario) error {
	state := &model.Table{}
	for _, step := range steps.Steps {
		next, err := state.Apply(step.Op)
		if err != nil {
			return err
		}
		op, engine := step.Op, engines[0]
		if step.Role != "" {
			engine = engines[len(engines)-1]
		}
		t := table.Table{
			Namespace:   []string{namespace},
			Name:        steps.Name,
			Columns:     state.Columns,
			PartitionBy: state.PartitionBy,
		}
		switch op.Kind {
		case table.Create:
			t.Columns, t.PartitionBy, op.Columns, op.PartitionBy = op.Columns, op.PartitionBy, nil, nil
		case table.Branch:
			if op.Snapshot, err = tag(ctx, s, steps.Name); err != nil {
				return err
			}
		}
		if _, err := engine.Engine.Write(ctx, t, op); err != nil {
			return fmt.Errorf("%s by %s: %w", op.Kind, engine.ID(), err)
		}
		state = next
	}
	return nil
}

// tag names the current snapshot and returns it. It asks the catalog, since no operation makes a tag.
func tag(ctx context.Context, s *stack.Stack, name string) (int64, error) {
	sales, err := s.Catalog.Namespace(ctx, namespace)
	if err != nil {
		return 0, err
	}
	location, err := sales.Metadata(ctx, name)
	if err != nil {
		return 0, err
	}
	t, err := lake.Load(ctx, s.Store.Client, location)
	if err != nil {
		return 0, err
	}
	return t.CurrentSnapshotID, sales.Tag(ctx, name, "january-close", t.CurrentSnapshotID)
}

// Inventory returns the example's inventory for a stack. It holds that stack's secrets.
// With no stack, its source is a placeholder.
func Inventory(s *stack.Stack) []byte {
	template, _ := fixtures.Files().ReadFile(inventoryFile) // embedded
	if s == nil {
		return []byte(os.Expand(string(template), func(string) string { return "http://localhost" }))
	}
	values := map[string]string{
		"CATALOG_URI": s.Catalog.URL, "CATALOG_TOKEN": s.Catalog.Token(),
		"S3_ENDPOINT": s.Store.Endpoint, "S3_ACCESS_KEY": s.Store.AccessKey, "S3_SECRET_KEY": s.Store.SecretKey,
	}
	return []byte(os.Expand(string(template), func(name string) string { return values[name] }))
}

// WithoutJobs returns an inventory without the consumers that have jobs, which need a sandbox.
func WithoutJobs(inventory []byte) []byte {
	return regexp.MustCompile(`(?m)^.*jobs/.*\n`).ReplaceAll(inventory, nil)
}

// WriteJobs puts the example's jobs in the folder of its inventory. A file that is there already may have been edited,
// and stays.
func WriteJobs(dir string) error {
	return fs.WalkDir(fixtures.Files(), "jobs", func(name string, entry fs.DirEntry, err error) error {
		file := filepath.Join(dir, name)
		if _, missing := os.Stat(file); err != nil || missing == nil {
			return err
		} else if entry.IsDir() {
			return os.MkdirAll(file, 0o755)
		}
		content, _ := fixtures.Files().ReadFile(name) // embedded
		return os.WriteFile(file, content, 0o644)
	})
}
