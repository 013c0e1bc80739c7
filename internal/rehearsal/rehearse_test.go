package rehearsal

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/report/publish"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/trial/trialtest"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

func deleter(tb testing.TB) *Team {
	return teamOf(tb, "deletion-vectors", "etl good@1 read insert", "cleanup suspect@1 delete")
}

func (d decided) claim(id string) verdict.Claim {
	claims := d.Tables[0].Claims
	if i := slices.IndexFunc(claims, func(c verdict.Claim) bool { return c.ID == id }); i >= 0 {
		return claims[i]
	}
	return verdict.Claim{}
}

func TestANoGoSaysWhatHappensToWhoseRows(t *testing.T) {
	s := stage(t, deleter(t))
	s.suspect.Fault = trialtest.ReturnsDeletedRow
	s.rehearse().
		expect(t, verdict.NoGo, "sales.orders: the cleanup job's delete brings deleted rows back. See action 1 of 1: Stop")
}

func TestAReasonForNoGoIsToldWhenFoundAndCanEndTheSearch(t *testing.T) {
	moves := map[bool]int{}
	for _, fast := range []bool{false, true} {
		s := stage(t, deleter(t))
		s.suspect.Fault, s.FailFast = trialtest.ReturnsDeletedRow, fast
		d := s.rehearse()
		d.expect(t, verdict.NoGo, "brings deleted rows back")
		moves[fast] = d.Tables[0].Moves
		if s.found[0] != "sales.orders is NO-GO: the cleanup job's delete brings deleted rows back." ||
			s.Subjects[0].Finished == fast {
			t.Errorf("finished: %t, after %q", s.Subjects[0].Finished, s.found)
		}
	}
	if 2*moves[true] > moves[false] {
		t.Errorf("moves: %v", moves)
	}

	s := stage(t, teamOf(t, "deletion-vectors", "etl good@1 read delete", "job suspect@1 read"))
	s.suspect.Fault, s.suspect.OnV2, s.FailFast = trialtest.PrunesFirst, true, true
	if s.rehearse().expect(t, verdict.Go, "existing-risk"); len(s.found) > 0 {
		t.Errorf("a risk of today was told as %q", s.found)
	}
}

func TestAPassDoesNotRuleOutAFaultThatShowsOnlyNowAndThen(t *testing.T) {
	for state, want := range map[string]verdict.Answer{vocab.DeletionVectors: verdict.Incomplete, vocab.Branches: verdict.Go} {
		s := stage(t, teamOf(t, "deletion-vectors", "etl good@1 delete", "job suspect@1 read"))
		s.Known = []known.Entry{{
			Engine: "suspect", ID: "rare", Versions: []string{"1"}, Outcome: results.Wrong, Intermittent: true,
			Operations: []string{vocab.Read}, Trigger: known.Trigger{States: []string{state}},
		}}
		s.rehearse().expect(t, want, map[verdict.Answer]string{verdict.Incomplete: "untested:by-chance:rare"}[want])
	}
	for does, want := range map[string]verdict.Answer{"compact": verdict.Incomplete, "insert": verdict.Go} {
		s := stage(t, teamOf(t, "deletion-vectors", "etl good@1 delete "+does, "job suspect@1 read"))
		s.Known = []known.Entry{{
			Engine: "suspect", ID: "rare", Versions: []string{"1"}, Outcome: results.Wrong, Intermittent: true,
			Operations: []string{vocab.Read},
			Trigger:    known.Trigger{WrittenBy: map[string][]string{"good": {"compact"}}},
		}}
		s.rehearse().expect(t, want)
	}
}

func TestAFailureThatV2SharesIsARiskOfTodayUnlessTheWorkNeverPasses(t *testing.T) {
	s := stage(t, teamOf(t, "deletion-vectors", "etl good@1 read delete", "job suspect@1 read"))
	s.suspect.Fault, s.suspect.OnV2 = trialtest.PrunesFirst, true
	s.rehearse().expect(t, verdict.Go, "existing-risk today:suspect@1", "does not remove")

	s = stage(t, teamOf(t, "deletion-vectors", "etl good@1 read delete", "job suspect@1 read"))
	s.suspect.Fault, s.suspect.OnV2 = trialtest.RefusesReads, true
	s.rehearse().expect(t, verdict.Incomplete, "already-broken v2:suspect@1:read")
}

func TestTheControlHasNoneOfTheRunbook(t *testing.T) {
	s := stage(t, teamOf(t, "deletion-vectors", "job suspect@1 delete"))
	s.write(table.Op{Kind: table.SetProperties, Properties: scenario.ModeProperties("copy-on-write")})
	// This fault needs merge-on-read, on either version, so the team meets it only through the runbook.
	s.suspect.Fault, s.suspect.OnV2 = trialtest.ReturnsDeletedRow, true
	s.rehearse().expect(t, verdict.NoGo)
}

func TestVectorsThatNobodyMakesAreNotSearched(t *testing.T) {
	for needs, want := range map[string]verdict.Answer{"row-lineage": verdict.Go, "deletion-vectors": verdict.NoGo} {
		s := stage(t, teamOf(t, needs, "etl good@1 delete", "job suspect@1 expire-snapshots"))
		s.write(table.Op{Kind: table.SetProperties, Properties: scenario.ModeProperties("copy-on-write")})
		s.suspect.Fault = trialtest.ExpiresPuffin
		s.rehearse().expect(t, want)
	}
}

func TestAJobDoesNotRaceItself(t *testing.T) {
	for other, want := range map[string]verdict.Answer{"etl good@1 read": verdict.Go, "etl good@1 delete": verdict.NoGo} {
		s := stage(t, teamOf(t, "deletion-vectors", "job suspect@1 delete", other))
		s.suspect.Fault = trialtest.CommitsBlindly
		s.rehearse().expect(t, want)
	}
}

func TestWhatTheAdapterCannotSayIsUntested(t *testing.T) {
	s := stage(t, teamOf(t, "deletion-vectors", "etl good@1 read delete", "job suspect@1 read merge"))
	s.rehearse().expect(t, verdict.Incomplete, "not-tested untested:")
}

func TestARemedysOwnStepCanFailTheVerdict(t *testing.T) {
	team := teamOf(t, "row-lineage", "etl good@1 read", "loader suspect@1 insert")
	team.Remedies = []inventory.Remedy{{Name: otherFirst, By: "loader", Errorf: fmt.Errorf}}
	s := stage(t, team)
	s.suspect.Fault, s.suspect.Stage = trialtest.CountsOwnRows, trialtest.JustUpgraded
	if d := s.rehearse(); d.Verdict.Verdict != verdict.NoGo ||
		d.claim("condition:"+otherFirst).Status != verdict.Failed {
		t.Error(d)
	}
}

func TestRowIDsLostInACopyOnWriteAreDamageOnlyToThoseWhoNeedThem(t *testing.T) {
	for needs, want := range map[string]verdict.Answer{"row-lineage": verdict.NoGo, "": verdict.Go} {
		s := stage(t, teamOf(t, needs, "etl good@1 read insert", "cleanup suspect@1 delete"))
		s.write(table.Op{Kind: table.SetProperties, Properties: scenario.ModeProperties("copy-on-write")})
		s.suspect.Fault = trialtest.RenumbersRows
		s.rehearse().expect(t, want)
	}
}

func TestWhatOnlyTheCopiedFilesShowIsNotDiscarded(t *testing.T) {
	s := stage(t, deleter(t))
	s.world.Edit(s.orders.Name, func(t *laketest.Table) {
		t.Append(t.Data(`{"id": 1}`, `{"id": 2}`).With("record_count", int64(1)))
	})
	s.write(table.Op{Kind: table.SetProperties})
	if subject := s.survey(); len(subject.Broken) > 0 {
		t.Fatalf("the metadata shows %v", subject.Broken)
	}
	if d := s.rehearse(); d.claim("source:sound").Status != verdict.Failed || d.Verdict.Verdict == verdict.Go {
		t.Error(d)
	}
}

func TestBranchesAndTagsArePutToThoseWhoTravel(t *testing.T) {
	for fault, want := range map[trialtest.Fault]verdict.Status{"": verdict.Shown, trialtest.IgnoresTravel: verdict.Failed} {
		s := stage(t, teamOf(t, "deletion-vectors", "etl good@1 read delete", "audit suspect@1 time-travel"))
		s.world.Edit(s.orders.Name, func(t *laketest.Table) { t.SetRef("january", "tag", 1001) })
		s.write(table.Op{Kind: table.SetProperties})
		s.suspect.Fault = fault
		if d := s.rehearse(); d.claim("audit:ref:january").Status != want {
			t.Errorf("want %s, got %+v: %s", want, d.claim("audit:ref:january"), d)
		}
	}
}

func TestAppendsChangesAndMetadataArePutToThoseWhoReadThem(t *testing.T) {
	for _, work := range []string{"read-incremental", "read-changelog", "read-metadata"} {
		for fault, want := range map[trialtest.Fault]verdict.Status{
			"": verdict.Shown, trialtest.DropsRow: verdict.Failed,
		} {
			t.Run(work+" "+string(fault), func(t *testing.T) {
				t.Parallel()
				s := stage(t, teamOf(t, "deletion-vectors", "etl good@1 read insert delete", "job suspect@1 "+work))
				s.suspect.Fault, s.suspect.Stage = fault, trialtest.WithVectors
				d := s.rehearse()
				if d.claim("job:"+work).Status != want || (d.Verdict.Verdict == verdict.Go) != (fault == "") {
					t.Errorf("want %s, got %+v: %s", want, d.claim("job:"+work), d)
				}
			})
		}
	}
}

func TestAnEngineThatIsKilledOnceIsFlakyAndNoMore(t *testing.T) {
	s := stage(t, deleter(t))
	var killed atomic.Bool
	s.suspect.Fault, s.suspect.When = trialtest.Dies, func() bool { return !killed.Swap(true) }
	s.rehearse().expect(t, verdict.Go, "suspect@1's delete is flaky")

	s = stage(t, deleter(t))
	s.suspect.Fault = trialtest.Dies
	s.rehearse().expect(t, verdict.NoGo, "crashes the engine")
}

func TestASourceThatMovesDuringTheCopyIsNotDamaged(t *testing.T) {
	for _, moves := range []bool{true, false} {
		s := stage(t, deleter(t))
		subject := s.survey()
		if moves {
			s.write(table.Op{Kind: table.Compact})
			s.write(table.Op{Kind: table.ExpireSnapshots})
		}
		current, _ := subject.table.Current()
		contents, err := subject.table.Reader().Contents(t.Context(), current)
		must(t, err)
		for f := range contents.Live() {
			if f.Content == lake.Data {
				s.source.Remove(f.Path)
			}
		}
		if d := s.rehearse(); moves {
			d.expect(t, verdict.Go)
		} else {
			d.expect(t, verdict.Incomplete, "files are missing or broken")
		}
	}
}

// faultyLoader has a known fault in the first commit after an upgrade, for which a built-in remedy exists.
func faultyLoader(t *testing.T, remedies ...string) *staged {
	team := teamOf(t, "row-lineage", "etl good@1 read insert", "loader suspect@1 insert")
	team.Known = []known.Entry{
		{
			Engine:     "suspect",
			ID:         "repeated-row-ids",
			Versions:   []string{"1"},
			Outcome:    results.Corrupt,
			Symptoms:   []results.Symptom{results.BrokenRule},
			Operations: []string{"insert"},
			Rules:      []string{"next-row-id-above-all", "next-row-id-advances"},
			Trigger: known.Trigger{
				States: []string{vocab.RowIDsUnassigned},
			},
			Seen: known.Seen{Scenario: "first-commit-insert", Step: 4},
		},
	}
	for _, name := range remedies {
		team.Remedies = append(team.Remedies, inventory.Remedy{Name: name, Errorf: fmt.Errorf})
	}
	must(t, team.checkRemedies())
	s := stage(t, team)
	s.suspect.Fault, s.suspect.Stage = trialtest.CountsOwnRows, trialtest.JustUpgraded
	return s
}

const otherFirst = "remedy-other-engine-commits-first"

func TestAMeasuredRemedyLiftsANoGoOnceItIsAdopted(t *testing.T) {
	faultyLoader(t).rehearse().
		expect(t, verdict.NoGo, "the loader job's insert damages the table's row ids", "{name: "+otherFirst+", by: etl}")

	d := faultyLoader(t, otherFirst).rehearse()
	d.expect(t, verdict.Go, "2 conditions")
	if d.claim("loader:insert").Status != verdict.Shown ||
		d.claim("condition:"+otherFirst).Status != verdict.Shown {
		t.Errorf("%+v", d.Tables[0].Claims)
	}
	if !slices.ContainsFunc(
		d.Tables[0].Runbook,
		func(s verdict.Step) bool { return strings.Contains(s.Text, "Condition: Right after the upgrade") },
	) {
		t.Errorf("%+v", d.Tables[0].Runbook)
	}
}

func TestARemedyLiftsNothingThatItDoesNotRemove(t *testing.T) {
	s := faultyLoader(t, otherFirst)
	s.suspect.Stage = ""
	s.rehearse().expect(t, verdict.NoGo)

	s = faultyLoader(t, otherFirst)
	s.Consumers[1].KeepsRunning = true
	s.rehearse().expect(t, verdict.NoGo)
}

func TestAHabitCannotBeAdopted(t *testing.T) {
	team := deleter(t)
	habit := team.library[slices.IndexFunc(team.library, func(s *scenario.Scenario) bool { return s.Remedy != nil && s.Remedy.Once == 0 })]
	team.Remedies = []inventory.Remedy{{Name: habit.Name, Errorf: fmt.Errorf}}
	if err := team.checkRemedies(); err == nil || !strings.Contains(err.Error(), "is a habit") {
		t.Error(err)
	}
}

func TestAKnownFaultThatCannotAriseIsNotHeldAgainstTheTeam(t *testing.T) {
	s := faultyLoader(t)
	s.write(table.Op{Kind: table.Upgrade, FormatVersion: 3})
	s.write(table.Op{Kind: table.Insert, Columns: s.orders.Columns, Generate: &table.Generate{From: 1, Count: 1}})
	s.rehearse().expect(t, verdict.Go)
}

func TestNoWaiverStandsInForTheFullSearch(t *testing.T) {
	s := faultyLoader(t)
	s.short, s.suspect.Fault = true, ""
	for _, subject := range []string{"untested:built-in", "loader", "etl"} {
		s.Waivers = append(s.Waivers, inventory.Waiver{For: subject, Expires: "9999-01-01"})
	}
	s.rehearse().expect(t, verdict.Incomplete, "most states were not searched")
}

func TestTheVerdictDoesNotDependOnKeepingValues(t *testing.T) {
	for _, fault := range []trialtest.Fault{trialtest.Refuses, trialtest.RefusesByVersion, trialtest.DeletesTooMuch} {
		s := stage(t, deleter(t))
		s.suspect.Fault, s.suspect.OnV2 = fault, true
		d := s.rehearse()
		var answers []string
		// Writing without the values takes them out of the history, so that comes last.
		for _, d.record.Values = range []bool{true, false} {
			dir := t.TempDir()
			v, err := evidence.Write(dir, d.record, d.history, s.orders.Columns, publish.Evidence, nil)
			must(t, err)
			answer := string(v.Verdict)
			for _, item := range v.Tables[0].Items {
				answer += fmt.Sprintln(item.Kind, item.ID)
			}
			answers = append(answers, answer)
			stored, _ := os.ReadFile(filepath.Join(dir, "history.jsonl"))
			if strings.Contains(string(stored), "77700") && !d.record.Values {
				t.Errorf("%s: the history holds a value", fault)
			}
		}
		if answers[0] != answers[1] {
			t.Errorf("%s: with values:\n%s\nwithout:\n%s", fault, answers[0], answers[1])
		}
	}
}

func TestTheSummarySaysWhatWasTestedAndKeepsUsersTextAsText(t *testing.T) {
	s := stage(t, deleter(t))
	s.Consumers[0].Owner = "<b>a|b</b>\n# GO"
	s.Waivers = []inventory.Waiver{{For: "catalog", Table: "sales.orders", Name: "Ada", Expires: "9999-01-01"}}
	d := s.rehearse()
	d.record.Catalog = record.Catalog{}
	dir := t.TempDir()
	_, err := evidence.Write(dir, d.record, d.history, nil, publish.Evidence, nil)
	must(t, err)
	summary, _ := os.ReadFile(filepath.Join(dir, evidence.SummaryFile))
	for _, want := range []string{
		`\<b\>a\|b\</b\> \# GO`, "**Waived:** catalog on sales.orders, by Ada", "alone. Applies to sales.orders.",
		"No step went through the team's catalog", "- cleanup: delete in ", "Table features that the tests covered: ",
	} {
		if !strings.Contains(string(summary), want) {
			t.Errorf("the summary lacks %q:\n%s", want, summary)
		}
	}
}

func TestCommitsThatConflictOnlyOnV3StandBesideAGo(t *testing.T) {
	for stageOfBlindness, want := range map[trialtest.Stage]int{trialtest.BeforeUpgrade: 1, "never": 0} {
		s := stage(t, teamOf(t, "deletion-vectors", "job suspect@1 delete", "etl suspect@1 delete"))
		// Position deletes need no check against each other, so this engine is right, and lands both on v2.
		s.suspect.Fault, s.suspect.Stage = trialtest.CommitsBlindly, stageOfBlindness
		r := s.rehearse()
		r.expect(t, verdict.Go)
		var worse []verdict.Item
		for _, item := range r.Tables[0].Items {
			if item.Kind == verdict.GetsWorse {
				worse = append(worse, item)
			}
		}
		if len(worse) != want || want == 1 && len(worse[0].Consumers) != 2 {
			t.Errorf("blind %s: %+v", stageOfBlindness, worse)
		}
	}
}
