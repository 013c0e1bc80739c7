package rehearsal

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/report/publish"
	"github.com/icetrial/icetrial/internal/trial/trialtest"
	"github.com/icetrial/icetrial/internal/verdict"
)

// stageMany gives the one table several names. Only crm.people has the faulty consumer, and sales.dead cannot be read.
func stageMany(t *testing.T, names ...string) *staged {
	team := teamOf(t, "deletion-vectors", "etl good@1 read insert delete", "cleanup suspect@1 delete")
	team.Consumers[1].Tables = []string{"crm.*"}
	s := stage(t, team)
	s.suspect.Fault = trialtest.ReturnsDeletedRow
	var subjects []*Subject
	for _, name := range names {
		subject := s.survey()
		subject.Name = name
		must(t, s.surveyor.survey(t.Context(), subject))
		if name == "sales.dead" {
			subject.unreachable(lake.ErrUnreadable, errors.New("broken"))
		}
		subjects = append(subjects, subject)
	}
	s.Subjects = subjects
	return s
}

var manyTables = []string{"sales.dead", "crm.people", "sales.a", "sales.b"}

func answersOf(v *verdict.Verdict) (answers []verdict.Answer) {
	for _, t := range v.Tables {
		answers = append(answers, t.Verdict)
	}
	return answers
}

var manyAnswers = []verdict.Answer{verdict.Incomplete, verdict.NoGo, verdict.Go, verdict.Go}

func TestEachTableHasItsOwnConsumersAndItsOwnPass(t *testing.T) {
	d := stageMany(t, manyTables...).rehearse()
	if !slices.Equal(answersOf(d.Verdict), manyAnswers) || len(d.Tables[2].Consumers) != 2 {
		t.Fatalf("%v: %s", answersOf(d.Verdict), d)
	}
	cases := map[string]int{}
	for _, c := range d.history.Cases {
		name, _, _ := strings.Cut(c.Scenario, ":")
		cases[name]++
	}
	if cases["sales.b"] < 4 || 2*cases["sales.b"] > cases["sales.a"] {
		t.Errorf("a table that is like an earlier one must take only its own pass: %v", cases)
	}
	if len(d.Tables[3].Claims) != len(d.Tables[2].Claims) {
		t.Errorf("alike tables have %d and %d claims", len(d.Tables[2].Claims), len(d.Tables[3].Claims))
	}
}

func TestATableThatIsAlikeStillGetsFilteredReads(t *testing.T) {
	s := stageMany(t, "sales.a", "sales.b")
	s.Consumers = append(s.Consumers, inventory.Consumer{Name: "bi", Engine: "suspect@1", Does: []string{"read"}})
	// The fault shows only once the first table is done, as one that needs the second's values would.
	s.suspect.Fault, s.suspect.When = trialtest.PrunesFirst, func() bool { return s.Subjects[0].searched }
	d := s.rehearse()
	if d.record.Tables[1].Search.Alike != "sales.a" ||
		!slices.Equal(answersOf(d.Verdict), []verdict.Answer{verdict.Go, verdict.NoGo}) {
		t.Error(answersOf(d.Verdict))
	}
}

func TestShardsMergeToTheSameVerdicts(t *testing.T) {
	var dirs []string
	for i, shard := range []string{"1/2", "2/2"} {
		s := stageMany(t, manyTables[2*i:2*i+2]...)
		d := s.rehearse()
		d.record.All, d.record.Shard, dirs = manyTables, shard, append(dirs, t.TempDir())
		_, err := evidence.Write(dirs[i], d.record, d.history, s.orders.Columns, publish.Evidence, nil)
		must(t, err)
	}
	for want, given := range map[string][]string{"only shard 2/2": dirs[1:], "given twice": {dirs[1], dirs[1]}} {
		_, err := evidence.Merge(given, t.TempDir(), publish.Evidence, nil)
		if err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	out := t.TempDir()
	v, err := evidence.Merge([]string{dirs[1], dirs[0]}, out, publish.Evidence, nil)
	must(t, err)
	verified, err := evidence.Verify(out, nil, "", publish.Evidence)
	must(t, err)
	if !slices.Equal(answersOf(v), manyAnswers) || verified.Verdict.Verdict != verdict.NoGo || v.Shard != "" {
		t.Errorf("%v, %+v", answersOf(v), verified.Verdict.Summary)
	}
	must(t, errors.Join(os.RemoveAll(filepath.Join(out, "parts", "2")), evidence.Seal(out, nil, nil)))
	if _, err := evidence.Verify(out, nil, "", publish.Evidence); !errors.Is(err, evidence.ErrBroken) {
		t.Errorf("without the part that has the NO-GO: %v", err)
	}
}

func TestAFinishedTableKeepsItsVerdictWhenTheRestIsCutShort(t *testing.T) {
	d := stageMany(t, "sales.a", "sales.b").rehearse()
	d.history.Ended, d.record.Tables[1].Finished = false, false
	v, _ := evidence.Decide(d.record, d.history)
	if !slices.Equal(answersOf(v), []verdict.Answer{verdict.Go, verdict.Incomplete}) {
		t.Error(answersOf(v))
	}
}

func TestAnUnknownClientStandsInTheWayWhateverIsWaived(t *testing.T) {
	s := stage(t, deleter(t))
	s.Unknown = []inventory.Consumer{{Name: "mystery", Engine: inventory.UnknownEngine, Does: []string{"read"}}}
	s.Waivers = []inventory.Waiver{{For: "mystery", Expires: "9999-01-01"}}
	s.rehearse().expect(t, verdict.Incomplete, "nobody has said which engine it runs")
}

func TestTheWayBackIsRehearsed(t *testing.T) {
	d := stage(t, teamOf(t, "deletion-vectors", "etl good@1 read delete compact expire-snapshots")).rehearse()
	var runbook string
	for _, step := range d.Tables[0].Runbook {
		runbook += step.Text + "\n"
	}
	for _, want := range []string{"This was rehearsed: after", "that it needs: expire-snapshots by etl.", "manifests alone: compact."} {
		if !strings.Contains(runbook, want) {
			t.Errorf("the runbook lacks %q:\n%s", want, runbook)
		}
	}
	for _, next := range []string{
		"Turn snapshot expiry and orphan removal off", "Pause these", "Save a copy of", "Upgrade with", "Restart these",
		"Leave snapshot expiry", "went as rehearsed", "orphan removal on again", "There is no downgrade",
	} {
		_, rest, found := strings.Cut(runbook, next)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%s", next, runbook)
		}
		runbook = rest
	}
}
