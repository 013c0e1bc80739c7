package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/hosted/platform"
	"github.com/icetrial/icetrial/internal/hosted/probe"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/mirror"
	"github.com/icetrial/icetrial/internal/rehearsal/source"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/stack/service"
	"github.com/icetrial/icetrial/internal/state"
)

// Subject is a source table that has been audited.
type Subject struct {
	*record.Facts
	// Trouble says why the table cannot be copied. It may name files, so the record leaves it out.
	Trouble error

	// load reads the table as the source has it now.
	load  func(context.Context) (*lake.Table, lake.Store, error)
	table *lake.Table
	store lake.Store
	// writers gives the engine of each snapshot, and past the operations that each engine has made.
	writers state.Writers
	past    map[string][]string
	plan    *mirror.Plan
	// keys holds values of the tables that jobs open beside it, which a sample should have too.
	keys []mirror.Keys
	// searched is set once at most the pass on the team's type of catalog is left. reached is what a full search found.
	searched bool
	reached  state.Set
	// shape is its shapeKey, kept for the later tables to compare with.
	shape string
}

// surveyor audits the tables of one inventory.
type surveyor struct {
	inventory *inventory.Inventory
	// engines are those that icetrial can start, by which it knows a table's writers.
	engines []*service.Service
	// work, if set, is the folder that keeps the files of the copies.
	work string
}

// triesOnMovingSource is how often a table is read whose files go missing because its jobs commit and clean up.
const triesOnMovingSource = 3

// survey audits all of a table's metadata. It reads no rows.
func (v surveyor) survey(ctx context.Context, s *Subject) error {
	for try := 1; ; try++ {
		if err := v.surveyOnce(ctx, s); err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		lacksFiles := slices.ContainsFunc(s.Broken, func(b record.Broken) bool { return b.Rule == "file-exists" })
		if !lacksFiles || !s.hasMoved(ctx) {
			return nil
		}
		if try == triesOnMovingSource {
			s.Broken = nil
			s.giveUp(errMoving, errMoving.Error())
			return nil
		}
	}
}

var errMoving = errors.New("its jobs kept removing files while it was read; rehearse when no maintenance runs")

// hasMoved reports whether the source has another metadata file by now.
func (s *Subject) hasMoved(ctx context.Context) bool {
	now, _, err := s.load(ctx)
	return err == nil && now.MetadataLocation != s.Metadata
}

func (v surveyor) surveyOnce(ctx context.Context, s *Subject) (err error) {
	if s.table, s.store, err = s.load(ctx); err != nil {
		return err
	}
	// The features are measured in the manifests that the audit has just read.
	ctx = lake.WithStatCache(ctx)
	defer takeTurn(ctx, s.table)()
	result, err := audit.Table(ctx, s.table, false)
	if err != nil {
		return err
	}
	return v.describe(ctx, s, result)
}

// describe gives an audited table its facts.
func (v surveyor) describe(ctx context.Context, s *Subject, result audit.Result) error {
	t := s.table
	s.writers, s.past = PastWork(v.engines, result.Profile.Writers)
	features, err := state.Measure(ctx, t, s.writers)
	if err != nil {
		return err
	}
	p := result.Profile
	*s.Facts = record.Facts{
		Name: s.Name, Metadata: t.MetadataLocation, Profile: p, Shape: shapeOf(t, p), Broken: brokenRules(result),
		Traits: platform.TraitsOf(t, p), Columns: probe.Columns(t),
		Features: features, Properties: carriedProperties(t),
	}
	s.Commits = CommitsOf(v.engines, p.Writers)
	s.Jobs = v.inventory.ExpectedFrom(s.Name, s.Commits)
	if !result.Complete {
		s.addGap("audit", "The audit could not read all of the source's metadata.")
	}
	return nil
}

// Folders returns those in which the table keeps its files.
func (s *Subject) Folders() []string {
	folders := []string{s.table.Location}
	for key, value := range s.table.Properties {
		if scenario.IsPathProperty(key) {
			folders = append(folders, value)
		}
	}
	return folders
}

func (s *Subject) addGap(id, summary string) {
	if gap := (record.Gap{ID: id, Summary: summary}); !slices.Contains(s.Gaps, gap) {
		s.Gaps = append(s.Gaps, gap)
	}
}

// brokenRules counts an audit's failing findings by rule.
func brokenRules(result audit.Result) (broken []record.Broken) {
	for _, f := range result.Findings {
		i := slices.IndexFunc(
			broken,
			func(b record.Broken) bool { return b.Rule == f.Rule && b.Severity == f.Severity },
		)
		if i >= 0 {
			broken[i].Count++
		} else if f.Severity.Fails() {
			broken = append(broken, record.Broken{Rule: f.Rule, Severity: f.Severity, Count: 1})
		}
	}
	return broken
}

func shapeOf(t *lake.Table, p *audit.Profile) record.Shape {
	shape := record.Shape{PartitionBy: append([]string{}, p.PartitionBy...)}
	for f := range t.CurrentSchema().All() {
		kind := string(f.Type.Kind)
		if !f.Type.Nested() {
			kind = f.Type.String()
		}
		text := fmt.Sprintf("%d: %s %s", f.ID, f.Path, kind)
		if f.Required {
			text += " required"
		}
		if f.InitialDefault != nil || f.WriteDefault != nil {
			text += " with a default"
		}
		shape.Schema = append(shape.Schema, text)
	}
	return shape
}

// carriedProperties returns the properties that change how engines write and read, and that suit any table.
func carriedProperties(t *lake.Table) map[string]string {
	carried := maps.Clone(t.Properties)
	maps.DeleteFunc(carried, func(key, value string) bool {
		group, _, _ := strings.Cut(key, ".")
		return !slices.Contains([]string{"write", "read", "commit", "history", "gc"}, group) ||
			strings.Contains(key, ".column.") || scenario.IsPathProperty(key) || source.Connects(key, value)
	})
	return carried
}
