package trial

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/fingerprint"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/scenario"
)

// maxWholeValues is the most values that an engine with no fingerprint is asked for.
const maxWholeValues = 2_000_000

// scanFor returns how the reference reader answers a read.
func (s *facts) scanFor(step scenario.Step) (lake.ScanOptions, error) {
	q := s.query(step)
	options := lake.ScanOptions{Snapshot: q.Snapshot, Ref: q.Branch, Lineage: step.Lineage()}
	if step.At != "" && q.Branch == "" && q.Snapshot == 0 {
		return options, errors.New("the table had no snapshot at that mark")
	}
	if s.model.Base == nil {
		return options, nil
	}
	plain, _ := step.WithoutLineage()
	options.Columns = plain.Query.Columns
	if len(q.Where) > 0 {
		// The lists of values narrow the table to a few rows, to which the caller applies the whole filter.
		options.Where = lake.Among(slices.DeleteFunc(slices.Clone(q.Where), func(c table.Condition) bool {
			return c.Is != table.Eq && c.Is != table.In || len(c.Field.Path) > 1
		}))
	}
	return options, nil
}

// checkLarge returns the number of rows that a read of a large table meets. It fails unless they are the model's.
func (r *Runner) checkLarge(ctx context.Context, s *state, step scenario.Step, damaged bool) (int64, error) {
	return rememberBoth(s.next, keyOf("rows", step.At, damaged), func() (int64, error) {
		options, err := s.scanFor(step)
		if err != nil {
			return 0, err
		}
		stored, err := s.files.Digest(ctx, lake.ScanOptions{Snapshot: options.Snapshot, Ref: options.Ref})
		if err != nil || damaged {
			return stored.Count, err
		}
		view, _ := s.model.At(step.At) // the caller has made sure of it
		want, err := r.modelDigest(ctx, s.origin, view)
		if err == nil && want != stored {
			err = errors.New("the files no longer hold the expected rows, and no write was seen to change them")
		}
		return stored.Count, err
	})
}

// readLarge asks for a fingerprint where it can, and for whole rows where they are few.
func (r *Runner) readLarge(
	ctx context.Context, s *state, step scenario.Step, e *engine, t table.Table, event *history.Event, damaged bool,
) error {
	rows, err := r.checkLarge(ctx, s, step, damaged)
	q, hash := s.query(step), fingerprint.Of(e.Engine)
	switch {
	case err != nil:
		return err
	case len(q.Where) > 0, hash == nil && rows*int64(len(q.Columns)) <= maxWholeValues:
		return r.readRows(ctx, s, step, e, t, event, damaged)
	case hash == nil:
		return fmt.Errorf("the engine gives no fingerprints, and %d rows are too many to fetch", rows)
	}
	q.Buckets = bucketsFor(rows, len(t.Columns))
	return fingerprinter{r, s, step, e, t, q, slices.Index(r.hashes, hash)}.read(ctx, event.Read)
}

// fingerprinter reads a large table with one engine.
type fingerprinter struct {
	*Runner
	state  *state
	step   scenario.Step
	engine *engine
	table  table.Table
	query  table.Query
	// lane is the place of the engine's hash in the runner's.
	lane int
}

// expected returns the files' fingerprint under the hash of every engine, which one pass over the files gives.
func (f fingerprinter) expected(ctx context.Context) ([]fingerprint.Buckets, error) {
	return rememberBoth(f.state.next, keyOf("fingerprints", f.step), func() ([]fingerprint.Buckets, error) {
		all := make([]fingerprint.Buckets, len(f.hashes))
		for lane := range all {
			all[lane] = make(fingerprint.Buckets, f.query.Buckets)
		}
		options, _ := f.state.scanFor(f.step) // checkLarge has made sure of it
		return all, f.state.files.Sums(ctx, options, f.hashes, func(r *lake.Record) {
			for lane, sum := range r.Sums {
				all[lane].Add(fingerprint.Finish(sum))
			}
		})
	})
}

// read fills in the files' fingerprint and the engine's, and how their rows differ.
func (f fingerprinter) read(ctx context.Context, read *history.Read) error {
	all, err := f.expected(ctx)
	if err != nil {
		return err
	}
	want := all[f.lane]
	read.Files = &history.Witness{Count: want.Count(), Digest: want.Hex(f.Salt)}
	var answer []table.Row
	if read.Rows.Call, answer = f.ask(ctx, f.engine, f.table, f.query); read.Rows.Failure != nil {
		return f.confirmRefusal(ctx, &read.Rows.Call)
	}
	got, err := fingerprint.ParseBuckets(len(want), answer)
	if err != nil {
		return err
	}
	read.Rows.Witness = &history.Witness{Count: got.Count(), Digest: got.Hex(f.Salt)}
	if !slices.Equal(want, got) {
		read.Diff, err = f.narrow(ctx, want, got)
	}
	return err
}

// confirmRefusal keeps an engine from being blamed for our hashing. The refusal stands only if a plain read,
// of the same columns in a window or else of the count, is refused too.
func (f fingerprinter) confirmRefusal(ctx context.Context, call *history.Call) error {
	if call.Failure.Kind != history.Refusal {
		return nil
	}
	plain := f.query
	plain.Buckets, plain.Where = 0, f.state.model.Window()
	if len(plain.Where) == 0 {
		plain.Count, plain.Columns = true, nil
	}
	again, _ := f.ask(ctx, f.engine, f.table, plain)
	if again.Failure == nil || again.Failure.Kind != history.Refusal {
		return fmt.Errorf("it refused the fingerprint but not a plainer read, so the statement may be at fault: %s",
			call.Failure.Message)
	}
	*call = again
	return nil
}

var errNotNamed = errors.New("its fingerprint differs from the files', but no row could be shown to differ")

// narrow names the rows that differ. A fingerprint alone blames nobody, as its twin could be wrong, unless it
// counts another number of rows.
func (f fingerprinter) narrow(ctx context.Context, want, got fingerprint.Buckets) (*history.Diff, error) {
	q := f.query
	var partial bool
	q.InBuckets, partial = differing(want, got, len(q.Columns))
	diff, err := f.compareBuckets(ctx, q, got)
	surplus := got.Count() - want.Count()
	if err != nil && surplus != 0 {
		diff, partial, err = &history.Diff{}, true, nil
	}
	if err == nil && partial {
		diff.InPart(surplus)
	}
	return diff, err
}

func (f fingerprinter) compareBuckets(
	ctx context.Context, q table.Query, got fingerprint.Buckets,
) (*history.Diff, error) {
	if len(q.InBuckets) == 0 {
		return nil, errNotNamed
	}
	call, answer := f.ask(ctx, f.engine, f.table, q)
	if call.Failure != nil {
		return nil, fmt.Errorf("%w: %s", errNotNamed, call.Failure.Message)
	}
	fingerprint.ClearSequence(q.Columns, answer)
	// The twin must agree with the engine on the engine's own rows. A value that fits no type is wrong anyhow.
	if sums, err := f.hashes[f.lane].Sums(q.Columns, answer); err == nil {
		twin := make(fingerprint.Buckets, len(got))
		for _, sum := range sums {
			twin.Add(fingerprint.Finish(sum))
		}
		for i := range twin {
			if chosen := slices.Contains(q.InBuckets, i); chosen && twin[i] != got[i] || !chosen && twin[i].Count > 0 {
				return nil, errNotNamed
			}
		}
	}
	options, _ := f.state.scanFor(f.step) // checkLarge has made sure of it
	options.Where = lake.Hashing(f.hashes, func(r *lake.Record) bool {
		return slices.Contains(q.InBuckets, int(fingerprint.Finish(r.Sums[f.lane]))%q.Buckets)
	})
	_, stored, err := scan(ctx, f.state.files, options)
	if err != nil {
		return nil, err
	}
	diff := history.Compare(stored, answer, f.state.pastAnswers(f.step)...)
	if diff.MissingCount+diff.UnexpectedCount == 0 {
		return nil, errNotNamed
	}
	return diff, nil
}
