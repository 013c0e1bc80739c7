package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/catalog"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/progress"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/source"
	"github.com/icetrial/icetrial/internal/stack/service"
	"github.com/icetrial/icetrial/internal/store"
)

// surveyed is a source whose tables have been listed, and perhaps audited.
type surveyed struct {
	*source.Source
	surveyor surveyor
	matches  []source.Match
	subjects []*Subject
	// aliases gives, for the uuid of a table that only a consumer lists, that consumer's name.
	aliases map[string]string
}

func (t *Team) surveyor() surveyor {
	return surveyor{inventory: t.Inventory, engines: t.Engines()}
}

// list connects to the source, and lists the inventory's tables. Close must follow.
func (v surveyor) list(ctx context.Context) (*surveyed, error) {
	opened, err := source.Open(v.inventory.Source)
	if err != nil {
		return nil, pipeline.BadInput(err)
	}
	src := &surveyed{Source: opened, surveyor: v, matches: opened.Matches(ctx, v.inventory.Tables)}
	if err := src.checkConsumersTables(ctx); err != nil {
		src.Close()
		return nil, err
	}
	return src, nil
}

func (s *surveyed) names() (names []string) {
	for _, match := range s.matches {
		names = append(names, match.Name)
	}
	return names
}

// keep leaves only the named tables.
func (s *surveyed) keep(names []string) {
	s.matches = slices.DeleteFunc(s.matches, func(m source.Match) bool { return !slices.Contains(names, m.Name) })
}

// each audits the tables, and shows its progress on status. A table that cannot be read is visited too, as
// unreachable. Visits come one at a time, in any order.
func (s *surveyed) each(ctx context.Context, status io.Writer, visit func(int, *Subject)) error {
	board, done := progress.New(status), 0
	defer board.Close()
	var turn sync.Mutex
	var group errgroup.Group
	group.SetLimit(smallTablesAtOnce)
	board.Set("source", "auditing "+prose.Count(len(s.matches), "table"), false)
	for i, match := range s.matches {
		group.Go(func() error {
			subject, err := &Subject{Facts: &record.Facts{Name: match.Name}}, match.Err
			subject.load = func(ctx context.Context) (*lake.Table, lake.Store, error) { return s.Load(ctx, match.Name) }
			if err == nil {
				err = s.surveyor.survey(ctx, subject)
			}
			if err != nil {
				subject.unreachable(err, s.failure(err))
			}
			s.checkAliases(subject)
			turn.Lock()
			defer turn.Unlock()
			done++
			visit(i, subject)
			board.Update("source", fmt.Sprintf("audited %d of %s", done, prose.Count(len(s.matches), "table")),
				done == len(s.matches))
			return ctx.Err()
		})
	}
	return group.Wait()
}

// eachOnce is each for a caller that reads no table again.
func (s *surveyed) eachOnce(ctx context.Context, status io.Writer, visit func(*Subject)) error {
	return s.each(ctx, status, func(_ int, subject *Subject) {
		visit(subject)
		if subject.table != nil {
			subject.table.Forget()
		}
	})
}

// planCopies chooses what to copy of each subject. A table among several that fails here becomes unreachable.
func (s *surveyed) planCopies(ctx context.Context, status io.Writer) error {
	board := progress.New(status)
	defer board.Close()
	board.Set("copies", "choosing the files of "+prose.Count(len(s.subjects), "table"), false)
	var group errgroup.Group
	group.SetLimit(smallTablesAtOnce)
	for _, subject := range s.subjects {
		group.Go(func() error {
			err := s.surveyor.planCopy(ctx, subject)
			if err != nil && len(s.subjects) > 1 && ctx.Err() == nil {
				subject.unreachable(err, s.failure(err))
				return nil
			}
			return s.failure(err)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	board.Set("copies", "planned", true)
	return nil
}

// audit fills subjects. It fails if no table at all can be read, as the cause is then hardly the tables'.
func (s *surveyed) audit(ctx context.Context, status io.Writer) error {
	s.subjects = make([]*Subject, len(s.matches))
	err := s.each(ctx, status, func(i int, subject *Subject) { s.subjects[i] = subject })
	reached := slices.ContainsFunc(s.subjects, func(subject *Subject) bool { return subject.Unreachable == "" })
	if err == nil && len(s.subjects) > 0 && !reached {
		return s.subjects[0].Trouble
	}
	return err
}

// unreachable records why a table could not be audited, in words that name no file. shown is the error for the user.
func (s *Subject) unreachable(cause, shown error) {
	why := "the catalog or the store did not give it"
	switch {
	case errors.Is(cause, catalog.ErrNoTable):
		why = "the source has no such table"
	case errors.Is(cause, lake.ErrUnreadable):
		why = "its metadata file is missing or broken"
	case errors.Is(cause, lake.ErrRowsNotChecked):
		why = "its metadata is in a form that icetrial cannot read"
	case errors.Is(cause, store.ErrNoStore):
		why = "its files are not where the inventory can reach them"
	case store.IsRefusal(cause):
		why = "access to it was refused"
	}
	*s = Subject{Facts: &record.Facts{Name: s.Name, Profile: &audit.Profile{}, Unreachable: why}}
	s.giveUp(shown, why)
}

// failure hides the source's secrets, and tells what the user can mend from an outage.
func (s *surveyed) failure(err error) error {
	if err == nil {
		return nil
	}
	hidden := errors.New(lake.HidePartitions(s.Redact(err.Error())))
	if errors.Is(err, catalog.ErrNoTable) || errors.Is(err, store.ErrNoStore) {
		return pipeline.BadInput(hidden)
	}
	return hidden
}

// record gathers what is known before any engine runs.
func (s *surveyed) record(t *Team) (*record.Record, error) {
	rec := t.record(s.subjects)
	return rec, s.complete(rec, t)
}

// complete adds the catalog, and the probes and runs that the inventory names.
func (s *surveyed) complete(rec *record.Record, t *Team) (err error) {
	identity, ownVersion := s.Catalog()
	if rec.Catalog, err = record.DescribeCatalog(t.Source, identity, ownVersion); err == nil {
		err = errors.Join(rec.ReadProbes(), rec.ReadRuns(t.Known))
	}
	return pipeline.BadInput(err)
}

// Survey audits each of the inventory's tables. It keeps none, so that its memory does not grow with their number.
func Survey(
	ctx context.Context, status io.Writer, inv *inventory.Inventory, engines []*service.Service, visit func(*Subject),
) error {
	src, err := surveyor{inventory: inv, engines: engines}.list(ctx)
	if err != nil {
		return err
	}
	defer src.Close()
	return src.eachOnce(ctx, status, visit)
}

// Today reads an inventory file and its tables as they are now, to compare with the record of a rehearsal.
func Today(
	ctx context.Context, status io.Writer, file string, choice pipeline.ServiceChoice, then *record.Record,
) (*record.Record, error) {
	team, err := Load(file, choice)
	if err != nil {
		return nil, err
	}
	team.Source.Run = "" // the approver need not have that folder
	team.takeReported(then)
	src, err := team.surveyor().list(ctx)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	if then.IsPart() {
		src.keep(then.TableNames())
	}
	if err := src.audit(ctx, status); err != nil {
		return nil, err
	}
	return src.record(team)
}
