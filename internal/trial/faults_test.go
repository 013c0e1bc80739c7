package trial_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/results"
	. "github.com/icetrial/icetrial/internal/trial/trialtest"
)

const head = `
columns: [{name: id, type: long}, {name: city, type: string}]
steps:
  - create: {format-version: 2}
  - insert: {rows: [[1, Oslo], [2, Lima], [3, null], [4, Pune]]}
`

const survive = "name: survive" + head + `
  - delete: {where: {id: 1}}
  - upgrade: {to: 3}
  - delete: {where: {id: 2}}
    by: writer
  - require: {deletion-vectors: 1}
  - read: {}
`

func cell(t *testing.T, r *results.Results, id string) results.Cell {
	t.Helper()
	found := r.Cell(id)
	if found == nil {
		t.Fatalf("no cell %s", id)
	}
	return *found
}

func run(t *testing.T, bad *Engine, texts ...string) *results.Results {
	t.Helper()
	bad.Name = "bad"
	options := New(t).Options(&Engine{Name: "good"}, bad)
	if bad.Fault == Hangs {
		options.Timeout = 2 * time.Second
	}
	return judge.Run(Record(t.Context(), t, options, nil, texts...))
}

func TestSoundEnginesPass(t *testing.T) {
	r := run(t, &Engine{}, survive)
	if r.Status != 0 || len(r.Cells) != 16 ||
		slices.ContainsFunc(r.Cells, func(c results.Cell) bool { return c.Outcome != results.OK }) {
		t.Fatalf("status %d, gaps %q, cells %+v", r.Status, r.Gaps, r.Cells)
	}
}

func TestEachFaultGetsItsOutcome(t *testing.T) {
	const write, read = "survive/writer=bad@1/5/bad@1", "survive/writer=good@1/7/bad@1"
	for _, test := range []struct {
		fault               Fault
		cell                string
		outcome             results.Outcome
		symptom             results.Symptom
		missing, unexpected string
		status              int
	}{
		{IgnoresVectors, read, results.Wrong, results.RowsReturned, `[]`, `[["1","Oslo"] ["2","Lima"]]`, 1},
		{DropsRow, read, results.Wrong, results.RowsLost, `[["3",null]]`, `[]`, 1},
		{RepeatsRow, read, results.Wrong, results.RowsAdded, `[]`, `[["3",null]]`, 1},
		{BendsValue, read, results.Wrong, results.RowsChanged, `[["3",null]]`, `[["3","null "]]`, 1},
		{Miscounts, read, results.Wrong, results.WrongCount, `[]`, `[]`, 1},
		{RefusesReads, read, results.Refused, results.Error, `[]`, `[]`, 1},
		{ReturnsDeletedRow, write, results.Corrupt, results.RowsReturned, `[]`, `[["1","Oslo"]]`, 1},
		{DeletesTooMuch, write, results.Corrupt, results.RowsLost, `[["4","Pune"]]`, `[]`, 1},
		{DoesNothing, write, results.Corrupt, results.NoEffect, `[]`, `[["2","Lima"]]`, 1},
		{FailsButCommits, write, results.Corrupt, results.FailedButChanged, `[]`, `[]`, 1},
		{LosesFile, write, results.Corrupt, results.Unreadable, `[]`, `[]`, 1},
		{BreaksRule, write, results.Nonconforming, results.BrokenRule, `[]`, `[]`, 1},
		{Refuses, write, results.Refused, results.Error, `[]`, `[]`, 1},
		{Hangs, write, results.Crashed, results.TimedOut, `[]`, `[]`, 1},
		{Dies, write, results.Crashed, results.Died, `[]`, `[]`, 1},
		{DiesAfterCommit, write, results.Crashed, results.Died, `[]`, `[]`, 1},
		{DriverFails, write, results.Inconclusive, "", `[]`, `[]`, 3},
		{Throttled, write, results.Inconclusive, "", `[]`, `[]`, 3},
		{CannotSay, write, results.Unsupported, "", `[]`, `[]`, 0},
	} {
		t.Run(string(test.fault), func(t *testing.T) {
			t.Parallel()
			bad := &Engine{Fault: test.fault}
			r := run(t, bad, survive)
			got := cell(t, r, test.cell)
			if got.Outcome != test.outcome || got.Symptom != test.symptom || r.Status != test.status ||
				fmt.Sprint(got.Missing) != test.missing || fmt.Sprint(got.Unexpected) != test.unexpected {
				t.Errorf("status %d with cell %+v", r.Status, got)
			}
			if got.Kept != (test.fault == DoesNothing) {
				t.Errorf("kept is %t", got.Kept)
			}
			if test.outcome.Fails() &&
				(got.OnV2 != results.OK || got.Flaky || got.Rerun != test.outcome || len(r.Findings) != 1) {
				t.Errorf("want one steady finding that works on v2, got cell %+v and findings %+v", got, r.Findings)
			}
			if (bad.Restarts.Load() > 0) != (test.outcome == results.Crashed) {
				t.Errorf("the engine was restarted %d times", bad.Restarts.Load())
			}
			for _, other := range r.Cells {
				if other.Engine == "good@1" && other.Outcome.Fails() {
					t.Errorf("the sound engine is blamed: %+v", other)
				}
			}
		})
	}
}

func TestReadersAreAskedButNotBlamedAfterACorruptWrite(t *testing.T) {
	r := run(t, &Engine{Fault: ReturnsDeletedRow}, survive)
	write, read := cell(t, r, "survive/writer=bad@1/5/bad@1"), cell(t, r, "survive/writer=bad@1/7/good@1")
	if read.Outcome != results.Blocked || read.CausedBy != write.ID || write.Readers["good@1"] != results.SeesDamage {
		t.Errorf("write %+v\nread %+v", write, read)
	}
	if !slices.Equal(write.Rules, []string{"dv-merges-position-deletes"}) {
		t.Errorf("rules %q", write.Rules)
	}
}

func TestAFaultThatV2SharesSaysSo(t *testing.T) {
	r := run(t, &Engine{Fault: DropsRow, OnV2: true}, survive)
	if got := cell(t, r, "survive/writer=good@1/7/bad@1"); got.OnV2 != results.Wrong || got.V2Differs {
		t.Errorf("%+v", got)
	}
}

func TestAControlThatFailsOtherwiseSaysSo(t *testing.T) {
	r := run(t, &Engine{Fault: RefusesByVersion, OnV2: true}, survive)
	got := cell(t, r, "survive/writer=bad@1/5/bad@1")
	if got.Outcome != results.Refused || got.OnV2 != results.Refused ||
		!got.V2Differs {
		t.Errorf("%+v", got)
	}
}

func TestUpgradesAndDowngrades(t *testing.T) {
	const text = "name: version" + head + "  - upgrade: {to: 3}\n    by: up\n  - upgrade: {to: 2}\n    by: down\n"
	skipped := cell(t, run(t, &Engine{Fault: SkipsUpgrade}, text), "version/down=good@1,up=bad@1/3/bad@1")
	if skipped.Outcome != results.Corrupt || skipped.Symptom != results.NoEffect ||
		skipped.OnV2 != results.NotApplicable {
		t.Errorf("an upgrade with no effect: %+v", skipped)
	}
	r := run(t, &Engine{Fault: Downgrades}, text)
	if got := cell(t, r, "version/down=good@1,up=good@1/4/good@1"); got.Outcome != results.OK {
		t.Errorf("a refused downgrade: %+v", got)
	}
	got := cell(t, r, "version/down=bad@1,up=good@1/4/bad@1")
	if !got.Outcome.Fails() ||
		got.Symptom != results.Accepted {
		t.Errorf("an accepted downgrade: %+v", got)
	}
}

func TestRaces(t *testing.T) {
	const text = "name: race" + head + `
  - upgrade: {to: 3}
  - race:
      hold: {delete: {where: {id: 1}}, by: held}
      meanwhile: [{delete: {where: {id: 2}}}]
  - read: {}
`
	r := run(t, &Engine{Fault: CommitsBlindly}, text)
	for id, want := range map[string]results.Outcome{
		"race/held=good@1/4.1/good@1": results.OK,
		"race/held=good@1/4/good@1":   results.OK,
		"race/held=good@1/5/bad@1":    results.OK,
		"race/held=bad@1/4.1/good@1":  results.OK,
		"race/held=bad@1/4/bad@1":     results.Corrupt,
		"race/held=bad@1/5/good@1":    results.Blocked,
	} {
		if got := cell(t, r, id); got.Outcome != want {
			t.Errorf("want %s, got %+v", want, got)
		}
	}
	if got := cell(t, r, "race/held=good@1/4/good@1"); got.Error == "" {
		t.Errorf("the held commit should have met a conflict: %+v", got)
	}
}

// frail dies of any delete of id 2, and takes with it the reads that it has under way.
type frail struct {
	harness.Engine
	deaths atomic.Int64
}

func (f *frail) Write(ctx context.Context, t table.Table, op table.Op) (string, error) {
	if op.Kind == table.Delete && op.Where[0].Values[0].String() == "2" {
		time.Sleep(300 * time.Millisecond)
		f.deaths.Add(1)
		return "", harness.ErrGone
	}
	return f.Engine.Write(ctx, t, op)
}

func (f *frail) Read(ctx context.Context, t table.Table, q table.Query) ([]table.Row, string, error) {
	before := f.deaths.Load()
	for range 60 {
		if time.Sleep(10 * time.Millisecond); f.deaths.Load() != before {
			return nil, "", harness.ErrGone
		}
	}
	return f.Engine.Read(ctx, t, q)
}

func TestAStatementThatDiedWithAnotherIsTriedAlone(t *testing.T) {
	t.Parallel()
	options := New(t).Options(&Engine{Name: "a"})
	options.Participants[0].Engine, options.NoRerun = &frail{Engine: options.Participants[0].Engine}, true
	h := Record(t.Context(), t, options, nil, "name: killer"+head+"  - delete: {where: {id: 2}}\n",
		"name: bystander"+head+"  - read: {}\n")
	r := judge.Run(h)
	for _, c := range r.Cells {
		want := results.OK
		if c.Operation == "delete" {
			want = results.Crashed
			if request := h.Events[c.Event].Write.Request; !strings.Contains(request, `"delete"`) {
				t.Errorf("it gave no statement, and its request is %q", request)
			}
		}
		if c.Outcome != want {
			t.Errorf("%s is %s, and should be %s", c.ID, c.Outcome, want)
		}
	}
	if !slices.ContainsFunc(r.Cells, func(c results.Cell) bool { return c.Operation == "read" && c.Flaky }) {
		t.Error("no read was under way at the death, or none is marked for it")
	}
}

func TestAConflictGetsWorseOnlyIfBothCommitsLandOnV2(t *testing.T) {
	const text = "name: race" + head + `
  - upgrade: {to: 3}
  - race:
      hold: {delete: {where: {id: 1}}, by: held}
      meanwhile: [{delete: {where: {id: 2}}}]
`
	r := run(t, &Engine{Fault: CommitsBlindly, Stage: BeforeUpgrade}, text)
	for engine, want := range map[string]bool{"bad@1": true, "good@1": false} {
		got := cell(t, r, "race/held="+engine+"/4/"+engine)
		if got.Outcome != results.OK || got.GetsWorse != want {
			t.Errorf("%s: %+v", engine, got)
		}
	}
	if len(r.GetsWorse) != 1 || !strings.HasPrefix(r.GetsWorse[0], "bad@1's delete is refused on v3") || r.Status != 0 {
		t.Errorf("status %d, and %q", r.Status, r.GetsWorse)
	}
}

func TestASetUpStepInARaceGoesToAnEngineThatCanSayIt(t *testing.T) {
	const text = "name: race" + head + `
  - upgrade: {to: 3}
  - race:
      hold: {delete: {where: {id: 1}}}
      meanwhile: [{delete: {where: {id: 2}}}]
`
	options := New(t).Options(&Engine{Name: "bad", Fault: CannotSay}, &Engine{Name: "good"})
	r := judge.Run(Record(t.Context(), t, options, nil, text))
	for _, id := range []string{"race//4.1/good@1", "race//4/good@1"} {
		if got := cell(t, r, id); got.Outcome != results.OK {
			t.Errorf("%+v", got)
		}
	}
}
