package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/fingerprint"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/mirror"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/team"
)

// planCopy chooses what to copy. A table whose files cannot be read gets a gap, not an error.
func (v surveyor) planCopy(ctx context.Context, s *Subject) error {
	return v.untilStill(ctx, s, func() error { return nil })
}

// untilStill plans the copy and calls use. If a file is gone because the source has moved on, it starts again from
// the source's new state, as that is no damage.
func (v surveyor) untilStill(ctx context.Context, s *Subject, use func() error) (err error) {
	for try := 1; s.Trouble == nil; try++ {
		if s.plan == nil {
			err = s.choose(ctx, v)
		}
		if err == nil {
			err = use()
		}
		switch {
		case !errors.Is(err, lake.ErrUnreadable) || !s.hasMoved(ctx):
			return s.uncopied(err)
		case try == triesOnMovingSource:
			s.giveUp(errMoving, errMoving.Error())
		default:
			s.plan = nil
			if err := v.survey(ctx, s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Subject) choose(ctx context.Context, v surveyor) (err error) {
	ctx = lake.WithStatCache(ctx)
	defer takeTurn(ctx, s.table)()
	if s.plan, err = mirror.NewPlan(ctx, s.table, s.store, v.inventory.Budget, s.keys...); err != nil {
		return err
	}
	s.Copy, s.Withheld, s.Budget = &s.plan.Summary, s.plan.Withheld, s.plan.Needs
	if v.work != "" {
		s.plan.KeepIn(v.work)
	}
	s.Gaps = slices.DeleteFunc(s.Gaps, func(gap record.Gap) bool { return gap.ID == "sample" })
	if s.Budget != nil {
		s.addGap("sample", "The sample has no room for "+strings.Join(s.plan.Uncovered, "; ")+".")
	}
	s.checkHistory(v.inventory)
	return nil
}

func (s *Subject) checkHistory(inv *inventory.Inventory) {
	if s.plan.HistoryLeftOut && len(inv.ForUses(s.Name, s.Jobs).Who(string(table.ExpireSnapshots))) > 0 {
		s.addGap("history", "The sample lacks earlier snapshots that an expiry would meet.")
	}
}

// uncopied turns an error that is about the table into a gap, and returns any other.
func (s *Subject) uncopied(err error) error {
	switch {
	case errors.Is(err, lake.ErrRowsNotChecked):
		s.giveUp(err, "it has files that the reference reader cannot read, such as encrypted ones")
	case errors.Is(err, lake.ErrUnreadable):
		s.giveUp(err, "some of its files are missing or broken; `icetrial audit` names them")
	case errors.Is(err, mirror.ErrDiffers):
		s.giveUp(err, "the copy could not be shown to equal the source")
	case err != nil:
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	return nil
}

func (s *Subject) giveUp(cause error, why string) {
	s.Trouble, s.plan = cause, nil
	s.Gaps = append(s.Gaps, record.Gap{ID: "copy", Summary: "The table was not rehearsed: " + why + ".", Final: true})
}

// auditCopy adds the rules that only the content of the copied files shows to be broken. The source's metadata has
// been audited whole, and a sample's metadata is our own, so findings in the copy's metadata do not count.
func (s *Subject) auditCopy(ctx context.Context, copied *lake.Table) error {
	shallow, err := audit.Table(ctx, copied, false)
	if err != nil {
		return err
	}
	deep, err := audit.Table(ctx, copied, true)
	if err != nil {
		return err
	}
	deep.Findings = slices.DeleteFunc(
		deep.Findings,
		func(f audit.Finding) bool { return slices.Contains(shallow.Findings, f) },
	)
	for _, found := range brokenRules(deep) {
		i := slices.IndexFunc(
			s.Broken,
			func(b record.Broken) bool { return b.Rule == found.Rule && b.Severity == found.Severity },
		)
		if i < 0 {
			s.Broken = append(s.Broken, found)
		}
	}
	if !deep.Complete {
		s.addGap("deep-audit", "The audit could not read all of the copied files.")
	}
	return nil
}

// open measures a copy or its miniature, for a search to start from.
func (r *Rehearsal) open(ctx context.Context, s *Subject, copied *mirror.Copy) (*team.Table, *scenario.Origin, error) {
	c := team.Copy{Table: copied.Table, Writers: s.writers}
	for _, file := range copied.Files {
		c.Rows = append(c.Rows, file.Rows...)
	}
	if copied.Large {
		c.Matching = func(where table.Predicate) ([]table.Row, bool, error) { return copied.Matching(ctx, where) }
	}
	for _, name := range slices.Sorted(maps.Keys(copied.Table.Refs)) {
		if name == "main" {
			continue
		}
		ref, options := team.Ref{Name: name}, lake.ScanOptions{Ref: name}
		if copied.Large {
			// The trial needs only a digest of the rows, but must not start on files that it cannot read.
			options.Where = lake.Hashing(fingerprint.Exact, func(*lake.Record) bool { return false })
		}
		var err error
		ref.Columns, err = copied.Table.Scan(ctx, options, func(row table.Row) error {
			ref.Rows = append(ref.Rows, row)
			return nil
		})
		switch {
		case err == nil:
			c.Refs = append(c.Refs, ref)
		case !errors.Is(err, lake.ErrUnreadable) && !errors.Is(err, lake.ErrRowsNotChecked):
			return nil, nil, err
		}
	}
	return team.Open(ctx, c)
}

// Outline says what would be copied, as pairs of a label and a text.
func (s *Subject) Outline() (lines [][2]string) {
	if s.plan == nil {
		return nil
	}
	lines = [][2]string{{"copy", s.plan.String()}}
	if s.plan.Copied != s.plan.Source {
		lines = append(lines, [2]string{"source", s.plan.Source.String()})
	}
	return lines
}
