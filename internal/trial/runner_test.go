package trial_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/trial"
	. "github.com/icetrial/icetrial/internal/trial/trialtest"
)

func outcomes(r *results.Results) []string {
	var all []string
	for _, c := range r.Cells {
		all = append(all, c.ID+" "+string(c.Outcome)+" "+string(c.OnV2))
	}
	return all
}

func TestSharingChangesOnlyTheWork(t *testing.T) {
	var seen [2][]string
	var writes [2]int64
	for i := range seen {
		world := New(t)
		options := world.Options(&Engine{Name: "a"}, &Engine{Name: "b"}, &Engine{Name: "c", Fault: ReturnsDeletedRow})
		options.NoShare, options.NoRerun = i == 1, true
		seen[i], writes[i] = outcomes(judge.Run(Record(t.Context(), t, options, nil, survive))), world.Writes.Load()
	}
	if !slices.Equal(seen[0], seen[1]) {
		t.Errorf("shared:\n%s\nnot shared:\n%s", strings.Join(seen[0], "\n"), strings.Join(seen[1], "\n"))
	}
	// Four steps of set-up, three writers, and the control's one step; or three cases of five writes and a control of
	// four.
	if writes != [2]int64{8, 19} {
		t.Errorf("writes sent: %v", writes)
	}
}

func TestNothingPassesAfterAStepThatWasNotExercised(t *testing.T) {
	for name, step := range map[string]string{"require": "require: {deletion-vectors: 1}", "maintenance": "compact: {}"} {
		r := run(t, &Engine{}, "name: idle"+head+"  - "+step+"\n  - read: {}\n")
		if cell(t, r, "idle//3/good@1").Outcome != results.NotExercised ||
			cell(t, r, "idle//4/bad@1").Outcome != results.NotExercised ||
			r.Status != results.StatusCannotSay {
			t.Errorf("%s: status %d with %q", name, r.Status, outcomes(r))
		}
	}
}

func TestAReadThatNoEngineCanSayIsNoPass(t *testing.T) {
	r := run(t, &Engine{Fault: CannotRead}, "name: mute"+head+"  - upgrade: {to: 3}\n  - read: {lineage: true}\n")
	if cell(t, r, "mute//4/bad@1").Outcome != results.Unsupported || r.Status != results.StatusCannotSay {
		t.Errorf("status %d with %q", r.Status, outcomes(r))
	}
}

func TestSetUpGoesToTheFirstEngineThatCan(t *testing.T) {
	const text = "name: setup" + head + "  - delete: {where: {id: 1}}\n  - read: {}\n"
	options := New(
		t,
	).Options(&Engine{Name: "mute", Fault: CannotSay, OnV2: true}, &Engine{Name: "loud", Fault: Refuses, OnV2: true}, &Engine{Name: "good"})
	r := judge.Run(Record(t.Context(), t, options, nil, text))
	if r.Cell("setup//3/mute@1") != nil || cell(t, r, "setup//3/loud@1").Outcome != results.Refused ||
		cell(t, r, "setup//3/good@1").Outcome != results.OK || cell(t, r, "setup//4/mute@1").Outcome != results.OK {
		t.Errorf("%q", outcomes(r))
	}
}

func TestCatalogFailures(t *testing.T) {
	for name, test := range map[string]struct {
		status, times int
		want          results.Outcome
	}{
		"an outage":                      {503, 99, results.Inconclusive},
		"an error that passes":           {500, 1, results.Inconclusive},
		"a request that it cannot parse": {500, 99, results.Refused},
	} {
		world := New(t)
		var deleting atomic.Bool
		fail := func() int {
			if deleting.Swap(false) && test.times > 0 {
				test.times--
				return test.status
			}
			return 0
		}
		world.Fail.Store(&fail)
		r := judge.Run(
			Record(
				t.Context(),
				t,
				world.Options(&Engine{Name: "e", When: func() bool { deleting.Store(true); return false }}),
				nil,
				survive,
			),
		)
		if got := cell(t, r, "survive/writer=e@1/5/e@1"); got.Outcome != test.want || r.Status == results.StatusOK {
			t.Errorf("%s: status %d with %+v", name, r.Status, got)
		}
	}
}

// bucketless is a site that is found to be down just as the harness looks at a write.
type bucketless struct {
	trial.Site
	armed atomic.Bool
	// probes counts those that will still fail. It starts above one, as the run's monitor probes too.
	probes atomic.Int64
}

func (b *bucketless) Pointer(ctx context.Context, name string) (string, error) {
	if b.armed.Swap(false) {
		b.probes.Store(4)
	}
	return b.Site.Pointer(ctx, name)
}

func (b *bucketless) Healthy(context.Context) error {
	if b.probes.Add(-1) >= 0 {
		return errors.New("the bucket is gone")
	}
	return nil
}

func TestAFileMissingFromAStoreThatIsDownIsNotTheWritersFault(t *testing.T) {
	t.Parallel()
	world := New(t)
	site := &bucketless{Site: world}
	options := world.Options(
		&Engine{Name: "e", Fault: LosesFile, When: func() bool { site.armed.Store(true); return true }},
	)
	options.Site, options.NoControl = site, true
	r := judge.Run(Record(t.Context(), t, options, nil, survive))
	got := cell(t, r, "survive/writer=e@1/5/e@1")
	if got.Outcome != results.Inconclusive || !strings.Contains(fmt.Sprint(got), "the bucket is gone") ||
		len(r.Findings) > 0 ||
		r.Status == results.StatusOK {
		t.Errorf("status %d with %+v", r.Status, got)
	}
}

func TestAFailureThatDoesNotRepeatIsFlakyAndStillFails(t *testing.T) {
	var met atomic.Bool
	options := New(
		t,
	).Options(&Engine{Name: "bad", Fault: ReturnsDeletedRow, When: func() bool { return !met.Swap(true) }})
	r := judge.Run(Record(t.Context(), t, options, nil, survive))
	got := cell(t, r, "survive/writer=bad@1/5/bad@1")
	if got.Outcome != results.Corrupt || !got.Flaky || got.Rerun != results.OK || r.Status != results.StatusFindings ||
		!r.Findings[0].Flaky {
		t.Errorf("status %d with %+v", r.Status, got)
	}
}

func TestAnInterruptedRunKeepsItsResultsAndIsNoPass(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	options := New(t).Options(&Engine{Name: "only", When: func() bool { interrupt(); return false }})
	h := Record(ctx, t, options, nil, survive)
	r := judge.Run(h)
	if len(r.Cells) != 4 || r.Status != results.StatusCannotSay || len(judge.Finished(h)) != 0 {
		t.Errorf("status %d with %q", r.Status, outcomes(r))
	}
}

func TestKnownFailures(t *testing.T) {
	entry := known.Entry{
		Engine:   "bad",
		ID:       "forgets",
		Versions: []string{"1"},
		Outcome:  results.Corrupt,
		Symptoms: []results.Symptom{results.RowsReturned},
		Rules:    []string{"dv-merges-position-deletes"},
		Seen:     known.Seen{Scenario: "survive", Step: 5},
	}
	intermittent, otherVersion := entry, entry
	intermittent.Intermittent, otherVersion.Versions = true, []string{"2"}
	for name, test := range map[string]struct {
		fault         Fault
		entry         known.Entry
		strict        bool
		known         string
		stale, status int
	}{
		"excused":             {fault: ReturnsDeletedRow, entry: entry, known: "forgets"},
		"strict":              {fault: ReturnsDeletedRow, entry: entry, known: "forgets", strict: true, status: 1},
		"a different failure": {fault: DeletesTooMuch, entry: entry, status: 1},
		"another version":     {fault: ReturnsDeletedRow, entry: otherVersion, status: 1},
		"stale":               {entry: entry, stale: 1, status: 1},
		"intermittent":        {entry: intermittent},
	} {
		h := Record(t.Context(), t, New(t).Options(&Engine{Name: "good"}, &Engine{Name: "bad", Fault: test.fault}),
			[]known.Entry{test.entry}, survive)
		h.Header.Run.Strict = test.strict
		r := judge.Run(h)
		got := cell(t, r, "survive/writer=bad@1/5/bad@1")
		if got.Known != test.known || len(r.Stale) != test.stale ||
			r.Status != test.status {
			t.Errorf("%s: status %d, stale %v, cell %+v", name, r.Status, r.Stale, got)
		}
	}
}

func TestARefusalThatFollowsAViolation(t *testing.T) {
	harmless := known.Entry{
		Engine: "sloppy", ID: "sloppy", Versions: []string{"1"}, Outcome: results.Nonconforming,
		Symptoms: []results.Symptom{results.BrokenRule}, Rules: []string{"dv-blob-metadata"},
	}
	trips := harmless
	trips.TripsOthers = true
	for name, test := range map[string]struct {
		entries          []known.Entry
		cause            string
		findings, status int
	}{
		"a new violation":          {nil, "survive//5/sloppy@1", 1, 1},
		"one known to trip others": {[]known.Entry{trips}, "survive//5/sloppy@1", 1, 0},
		"one that trips nobody":    {[]known.Entry{harmless}, "", 2, 1},
	} {
		var broken atomic.Bool
		writer := &Engine{Name: "sloppy", Fault: BreaksRule, When: func() bool { broken.Store(true); return true }}
		options := New(t).Options(writer, &Engine{Name: "picky", Fault: RefusesReads, When: broken.Load})
		r := judge.Run(
			Record(t.Context(), t, options, test.entries, strings.Replace(survive, "    by: writer\n", "", 1)),
		)
		got := cell(t, r, "survive//7/picky@1")
		if got.Outcome != results.Refused || got.CausedBy != test.cause || len(r.Findings) != test.findings ||
			r.Status != test.status {
			t.Errorf("%s: status %d with %+v and %+v", name, r.Status, got, r.Findings)
		}
	}
}

func TestOnlyMeasuredRemediesAreReported(t *testing.T) {
	entry := known.Entry{
		Engine:   "bad",
		ID:       "forgets",
		Versions: []string{"*"},
		Outcome:  results.Corrupt,
		Symptoms: []results.Symptom{results.RowsReturned},
		Rules:    []string{"dv-merges-position-deletes"},
	}
	remedy := func(name, steps string) string {
		return "name: " + name + "\nremedy: {for: forgets, role: writer, advice: Try it.}" + head + steps + "  - delete: {where: {id: 2}}\n    by: writer\n"
	}
	options := New(t).Options(&Engine{Name: "good"}, &Engine{Name: "bad", Fault: ReturnsDeletedRow})
	r := judge.Run(Record(t.Context(), t, options, []known.Entry{entry}, survive,
		remedy("helps", "  - upgrade: {to: 3}\n"),
		remedy("useless", "  - delete: {where: {id: 1}}\n  - upgrade: {to: 3}\n"),
		remedy("not-applied", "  - delete: {where: {id: 1}}\n  - upgrade: {to: 3}\n  - compact: {}\n"),
		remedy("unmeasured", "  - upgrade: {to: 3}\n  - rewrite-deletes: {}\n")))
	want := []results.MeasuredRemedy{
		{Scenario: "helps", Advice: "Try it.", Helps: true},
		{Scenario: "useless", Advice: "Try it."},
	}
	if len(r.Findings) != 1 || !slices.Equal(r.Findings[0].Remedies, want) {
		t.Errorf("%+v", r.Findings)
	}
}

func TestSecretsAreKeptOutOfTheHistory(t *testing.T) {
	options := New(t).Options(&Engine{Name: "bad", Fault: Refuses})
	options.Redact = func(text string) string { return strings.ReplaceAll(text, "delete", "[secret]") }
	h := Record(t.Context(), t, options, nil, survive)
	got := cell(t, judge.Run(h), "survive/writer=bad@1/5/bad@1")
	if statement := h.Events[got.Event].Write.Statement; !strings.Contains(got.Error, "cannot [secret]") ||
		!strings.HasPrefix(statement, "[secret]") {
		t.Errorf("error %q, statement %q", got.Error, statement)
	}
}

// once reports true the first time that it is called.
func once() func() bool {
	var used atomic.Bool
	return func() bool { return !used.Swap(true) }
}

func TestAnInconclusiveStepIsNotReusedByLaterCases(t *testing.T) {
	options := New(t).Options(&Engine{Name: "bad", Fault: DriverFails, When: once()})
	options.Jobs = 1
	r := judge.Run(Record(t.Context(), t, options, nil, survive, strings.Replace(survive, "survive", "later", 1)))
	first, later := cell(t, r, "survive/writer=bad@1/5/bad@1"), cell(t, r, "later/writer=bad@1/5/bad@1")
	if first.Outcome != results.Inconclusive || later.Outcome != results.OK {
		t.Errorf("the first is %s, and the later one %s", first.Outcome, later.Outcome)
	}
}

func TestARetryFinishesACaseWhoseEngineDiedOnce(t *testing.T) {
	for want, when := range map[results.Outcome]func() bool{results.OK: once(), results.Crashed: nil} {
		options := New(t).Options(&Engine{Name: "bad", Fault: Dies, When: when})
		options.Retry = true
		r := judge.Run(Record(t.Context(), t, options, nil, survive))
		write, read := cell(t, r, "survive/writer=bad@1/5/bad@1"), cell(t, r, "survive/writer=bad@1/7/bad@1")
		if passes := want == results.OK; write.Outcome != want || write.Flaky != passes ||
			(read.Outcome == results.OK) != passes {
			t.Errorf("want %s, got %+v, and then %s", want, write, read.Outcome)
		}
	}
}
