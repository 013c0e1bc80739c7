package diff

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/report/reporttest"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

var update = flag.Bool("update", false, "write the stored sample again")

// cell reads "OUTCOME[:DETAIL]", where the detail is an error, a symptom or rules, as suits the outcome.
func cell(roles vocab.Roles, step int, operation, engine, spec string) results.Cell {
	outcome, detail, _ := strings.Cut(spec, ":")
	c := results.Cell{
		Scenario:      "s",
		Roles:         roles,
		Step:          step,
		Operation:     operation,
		Engine:        engine,
		Outcome:       results.Outcome(outcome),
		FormatVersion: 3,
	}
	c.ID = fmt.Sprintf("%s/%d/%s", c.Case(), step, engine)
	switch c.Outcome {
	case results.Refused:
		c.Symptom, c.Error = results.Error, detail
	case results.Nonconforming:
		c.Symptom, c.Rules = results.BrokenRule, strings.Split(detail, ",")
	default:
		c.Symptom = results.Symptom(detail)
	}
	if operation != "read" {
		c.Role = "writer"
	}
	return c
}

// run has one passing cell and, unless spec is empty, the cell under test.
func run(engine, spec string) *results.Results {
	roles := vocab.Roles{"writer": engine}
	r := &results.Results{Engines: []history.Engine{{ID: engine, Name: vocab.EngineName(engine)}}}
	if r.Cells = []results.Cell{cell(roles, 1, "insert", engine, "ok")}; spec != "" {
		r.Cells = append(r.Cells, cell(roles, 2, "delete", engine, spec))
	}
	return r
}

func TestEachShiftAcrossVersions(t *testing.T) {
	for _, c := range []struct {
		before, after string
		kind          Kind
		status        int
	}{
		{"ok", "ok", "", 0},
		{"ok", "refused:no", Broke, 1},
		{"ok", "corrupt:rows-lost", Broke, 1},
		{"ok", "unsupported", Broke, 1},
		{"corrupt:rows-lost", "ok", Fixed, 0},
		{"corrupt:rows-lost", "blocked", NotRun, 3},
		{"corrupt:rows-lost", "inconclusive", NotRun, 3},
		{"corrupt:rows-lost", "not-exercised", NotRun, 3},
		{"corrupt:rows-lost", "unsupported", NotRun, 3},
		{"corrupt:rows-lost", "", NotRun, 3},
		{"ok", "blocked", NotRun, 3},
		{"corrupt:rows-lost", "refused:no", Changed, 0},
		{"refused:no", "corrupt:rows-lost", Changed, 1},
		{"corrupt:rows-lost", "corrupt:unreadable", Changed, 1},
		{"refused:bad s3://b/one at 12", "refused:bad s3://b/two at 345", "", 0},
		{"refused:one cause", "refused:another", Changed, 0},
		{"nonconforming:a", "nonconforming:a,b", Changed, 1},
		{"nonconforming:a,b", "nonconforming:a", Changed, 0},
		{"unsupported", "refused:no", Changed, 0},
		{"unsupported", "nonconforming:a", Appeared, 1},
		{"blocked", "wrong:rows-lost", Appeared, 1},
		{"inconclusive", "refused:no", Appeared, 3},
		{"", "corrupt:rows-lost", Appeared, 3},
		{"", "ok", "", 0},
		{"unsupported", "ok", "", 0},
	} {
		d := Runs("a", run("e@1", c.before), "b", run("e@2", c.after))
		var kind Kind
		if len(d.Changes) > 0 {
			kind = d.Changes[0].Kind
		}
		if kind != c.kind || d.Status != c.status || len(d.Changes) > 1 {
			t.Errorf("%q to %q: got %q and status %d, want %q and %d",
				c.before, c.after, kind, d.Status, c.kind, c.status)
		}
	}
}

func TestAKnownRefusalWithAnotherMessageIsNoNews(t *testing.T) {
	for known, changes := range map[string]int{"one": 0, "other": 1, "": 1} {
		before, after := run("e@1", "refused:a data file"), run("e@1", "refused:a delete file")
		before.Cells[1].Known, after.Cells[1].Known = "one", known
		if d := Runs("a", before, "b", after); len(d.Changes) != changes {
			t.Errorf("known as %q: %+v", known, d.Changes)
		}
	}
}

func TestWhatCannotBeTold(t *testing.T) {
	if d := Runs("a", run("e@1", "ok"), "b", run("other@1", "ok")); d.Status != results.StatusCannotSay ||
		d.Compared != 0 {
		t.Errorf("runs with nothing in common: %+v", d)
	}
	cut := run("e@1", "ok")
	cut.Gaps = []string{"The run was cut short."}
	if d := Runs("a", run("e@1", "ok"), "b", cut); d.Status != results.StatusCannotSay {
		t.Errorf("a run that was cut short has status %d", d.Status)
	}
	if cut.Cells[1].Outcome = results.Crashed; Runs("a", run("e@1", "ok"), "b", cut).Status != results.StatusFindings {
		t.Error("a regression does not outrank a gap")
	}
	before := run("e@1", "ok")
	if before.Cells[1].StandIn = true; Runs("a", before, "b", run("e@1", "")).Status != results.StatusOK {
		t.Error("a stand-in case that is no longer needed counts as a gap")
	}
}

func TestAnEngineIsMatchedWithItselfFirst(t *testing.T) {
	engines := func(ids ...string) (list []history.Engine) {
		for _, id := range ids {
			list = append(list, history.Engine{ID: id, Name: vocab.EngineName(id)})
		}
		return list
	}
	got := fmt.Sprint(match(engines("e@1", "e@2", "gone@1"), engines("e@2", "e@3", "new@1")))
	if want := "[{e@1 e@3} {e@2 e@2} {gone@1 } { new@1}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestARealRunAgainstItsOtherVersions(t *testing.T) {
	before, _ := reporttest.Run(t)
	after, _ := reporttest.Run(t, "1.5.5", "1.6.0", "icetrial_2wklxpixxi", "icetrial_0123456789")
	d := Runs("a", before, "b", after)
	if len(d.Changes) > 0 || d.Compared < 400 || d.StillFailing == 0 ||
		len(d.Engines) != 1 {
		t.Errorf("only names differ, and yet: %+v", d)
	}
}

// versions is a run of two versions in which each writes and both read. Each spec is a write, then the old and the new
// version's read.
func versions(oldWrites, newWrites [3]string) *results.Results {
	r := &results.Results{}
	for i, specs := range [][3]string{oldWrites, newWrites} {
		writer := []string{"e@1", "e@2"}[i]
		roles := vocab.Roles{"writer": writer}
		setUp := cell(roles, 1, "create", "e@1", "ok")
		setUp.Role = ""
		r.Cells = append(r.Cells, setUp, cell(roles, 2, "delete", writer, specs[0]),
			cell(roles, 3, "read", "e@1", specs[1]), cell(roles, 3, "read", "e@2", specs[2]))
	}
	return r
}

func TestVersions(t *testing.T) {
	fine := [3]string{"ok", "ok", "ok"}
	for name, c := range map[string]struct {
		old, new [3]string
		want     string
	}{
		"alike":                {fine, fine, "0"},
		"new refuses old":      {[3]string{"ok", "ok", "refused:no"}, fine, "1 broke/old-then-new"},
		"new refuses all":      {[3]string{"ok", "ok", "refused:no"}, [3]string{"ok", "ok", "refused:no"}, "1 broke/"},
		"old misreads new":     {fine, [3]string{"ok", "wrong:rows-added", "ok"}, "1 broke/new-then-old"},
		"new breaks":           {fine, [3]string{"refused:no", "blocked", "blocked"}, "1 broke/ not-run/"},
		"new mends":            {[3]string{"nonconforming:a", "ok", "ok"}, fine, "0 fixed/"},
		"both refuse to read":  {[3]string{"ok", "refused:no", "refused:no"}, [3]string{"ok", "refused:no", "refused:no"}, "0"},
		"new was never judged": {fine, [3]string{"inconclusive", "blocked", "blocked"}, "3 not-run/ not-run/"},
	} {
		d := Versions(versions(c.old, c.new), "e@1", "e@2")
		got := fmt.Sprint(d.Status)
		for _, change := range d.Changes {
			got += fmt.Sprintf(" %s/%s", change.Kind, change.Mix)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
	half := versions(fine, fine)
	if half.Cells = half.Cells[:4]; Versions(half, "e@1", "e@2").Status != results.StatusCannotSay {
		t.Error("a case with no twin is not a gap")
	}
}

func TestStoredSample(t *testing.T) {
	const sample = "testdata/diff-1.json"
	var text bytes.Buffer
	if err := Versions(
		versions([3]string{"nonconforming:a", "ok", "refused:no"}, [3]string{"ok", "ok", "ok"}), "e@1", "e@2",
	).Encode(&text); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(sample, text.Bytes(), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	stored, err := Read(sample)
	if err != nil {
		t.Fatal(err)
	}
	var again bytes.Buffer
	if err := stored.Encode(&again); err != nil || again.String() != text.String() {
		t.Errorf("format 1 has changed (%v):\n%s", err, text.String())
	}
}

func TestNothingPassedIsNoAnswer(t *testing.T) {
	refusing := [3]string{"refused:no", "blocked", "blocked"}
	r := versions(refusing, refusing)
	if d := Versions(r, "e@1", "e@2"); d.Status != results.StatusCannotSay {
		t.Errorf("two versions that refuse everything give status %d", d.Status)
	}
	for i, engine := range []string{"e@1", "e@2"} {
		onV2 := cell(vocab.Roles{"writer": engine}, 0, "insert", engine, "ok")
		onV2.FormatVersion = 2
		r.Cells = slices.Insert(r.Cells, i*5, onV2)
	}
	if d := Versions(r, "e@1", "e@2"); d.Status != results.StatusCannotSay {
		t.Errorf("two versions that pass only on v2 give status %d", d.Status)
	}
	side := func(version, other string) *results.Results {
		return &results.Results{
			Engines: []history.Engine{{ID: version, Name: "e"}, {ID: "other@1", Name: "other"}},
			Cells: []results.Cell{
				cell(nil, 1, "read", version, "refused:no"),
				cell(nil, 1, "read", "other@1", other),
			},
		}
	}
	for _, c := range []struct {
		after, other string
		want         int
	}{{"e@1", "refused:no", 3}, {"e@2", "ok", 3}, {"e@1", "ok", 0}} {
		if d := Runs("a", side("e@1", c.other), "b", side(c.after, c.other)); d.Status != c.want {
			t.Errorf("%+v: status %d, %v", c, d.Status, d.Gaps)
		}
	}
}
