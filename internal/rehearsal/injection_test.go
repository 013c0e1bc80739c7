package rehearsal

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/observe"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/store"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/trial/trialtest"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

func TestEnginesWithoutFaultsGetGo(t *testing.T) {
	t.Parallel()
	d := stage(t, teamOf(t, "deletion-vectors", "etl good@1 read insert delete", "cdc good@1 read-lineage",
		"job suspect@1 read insert delete compact expire-snapshots add-column time-travel")).rehearse()
	d.expect(t, verdict.Go)
	if len(d.Tables[0].Items) > 0 {
		t.Error(d)
	}
}

func TestNoKindOfFaultGetsGoAtAnyStage(t *testing.T) {
	const v2, upgraded, withIDs, withVectors = trialtest.BeforeUpgrade, trialtest.JustUpgraded, trialtest.WithRowIDs, trialtest.WithVectors
	onV3 := []trialtest.Stage{upgraded, withIDs, withVectors}
	always := append([]trialtest.Stage{v2}, onV3...)
	// Each fault has the work that it is in, and the stages at which a table can give it the chance.
	for _, c := range []struct {
		kind, work string
		fault      trialtest.Fault
		stages     []trialtest.Stage
	}{
		{"forgets earlier deletes", "delete", trialtest.ReturnsDeletedRow, onV3},
		{"breaks a rule that readers overlook", "insert", trialtest.CountsOwnRows, onV3},
		{"knows a vector by its path in a delete", "delete", trialtest.DropsSiblings, onV3[2:]},
		{"knows a vector by its path in an expiry", "expire-snapshots", trialtest.ExpiresPuffin, onV3[2:]},
		{"counts positions wrongly", "delete", trialtest.ShiftsPositions, always},
		{"does not know a structure", "read", trialtest.RefusesReads, always},
		{"does not know vectors", "read", trialtest.IgnoresVectors, onV3[2:]},
		{"counts by a shortcut", "read", trialtest.Miscounts, onV3[2:]},
		{"prunes wrongly", "read", trialtest.PrunesFirst, onV3[1:]},
		{"misreads old files after evolution", "read add-column", trialtest.SkipsOldFiles, always},
		{"loses row identity in a rewrite", "compact", trialtest.RenumbersRows, onV3[1:]},
		{"commits against stale state", "delete", trialtest.CommitsBlindly, onV3[1:]},
		{"mishandles mixed history", "time-travel", trialtest.IgnoresTravel, onV3[1:]},
		{"encodes a value wrongly", "insert", trialtest.StoresWrongValue, always},
		{"splits what must be one", "delete", trialtest.VectorPerTask, onV3},
		{"rewrites metadata that it does not understand", "insert", trialtest.DropsNextRowID, onV3},
	} {
		for _, at := range c.stages {
			t.Run(c.kind+" "+string(at), func(t *testing.T) {
				t.Parallel()
				s := stage(
					t,
					teamOf(t, "deletion-vectors", "etl good@1 read-lineage insert delete", "job suspect@1 "+c.work),
				)
				s.suspect.Fault, s.suspect.Stage = c.fault, at
				d := s.rehearse()
				d.checkWitnesses(t)
				atRisk := slices.ContainsFunc(
					d.Tables[0].Items,
					func(i verdict.Item) bool { return i.Kind == verdict.ExistingRisk },
				)
				if d.Verdict.Verdict == verdict.Go && (at != v2 || !atRisk) || s.suspect.Misdeeds.Load() == 0 {
					t.Fatalf("with %d chances for the fault: %s", s.suspect.Misdeeds.Load(), d)
				}
				for _, item := range d.Tables[0].Items {
					if item.Allows() == verdict.NoGo && !slices.Contains(item.Consumers, "job") {
						t.Errorf("another consumer is accused: %s", explain.Item(item))
					}
				}
				if at != v2 {
					d.expect(t, verdict.NoGo)
				}
			})
		}
	}
}

func TestHarmOfTodayIsListedEvenIfV3RefusesTheStep(t *testing.T) {
	t.Parallel()
	s := stage(t, teamOf(t, "", "etl good@1 read", "job suspect@1 read"))
	// No filtered read is made before the upgrade, but as a control.
	s.suspect.Fault, s.suspect.Today = trialtest.RefusesReads, trialtest.PrunesFirst
	d := s.rehearse()
	d.expect(t, verdict.NoGo)
	d.checkWitnesses(t)
	if !slices.ContainsFunc(d.Tables[0].Items, func(i verdict.Item) bool {
		return i.Kind == verdict.ExistingRisk && strings.Contains(i.Summary, "of a v2 table with position deletes lost")
	}) {
		t.Error(d)
	}
}

// changed returns the history with one slot changed, or left out if change is nil.
func changed(h *history.History, c, slot int, change func(*history.Event)) *history.History {
	edited, record := *h, *h.Cases[c]
	edited.Cases, edited.Events, record.Slots = slices.Clone(h.Cases), maps.Clone(h.Events), slices.Clone(record.Slots)
	edited.Cases[c] = &record
	if change == nil {
		record.Slots = slices.Delete(record.Slots, slot, slot+1)
		return &edited
	}
	e := *h.Events[record.Slots[slot].Event]
	e.ID = len(h.Events) + 1000
	change(&e)
	edited.Events[e.ID], record.Slots[slot].Event = &e, e.ID
	return &edited
}

func TestNoPassingCellCanFailOrVanishUnnoticed(t *testing.T) {
	t.Parallel()
	d := stage(t, teamOf(t, "deletion-vectors", "etl good@1 read insert", "job suspect@1 read delete")).rehearse()
	d.expect(t, verdict.Go)
	goWrong := func(e *history.Event) {
		other := &history.Witness{Count: 99, Digest: "other"}
		switch {
		case e.Read != nil:
			read := *e.Read
			read.Rows.Witness, e.Read = other, &read
		case e.Write != nil:
			write := *e.Write
			write.Files, e.Write = other, &write
		default:
			e.Trouble = "ours"
		}
	}
	var places [][2]int
	trials := d.record.Tables[0].Search.Trials
	for c, recorded := range d.history.Cases {
		trial := trials[slices.IndexFunc(trials, func(trial record.Trial) bool { return trial.Name == recorded.Scenario })]
		for i, slot := range recorded.Slots {
			if slot.Step >= trial.First && trial.Aside == "" && !trial.Today && !trial.Move.Choice {
				places = append(places, [2]int{c, i})
			}
		}
	}
	rand.New(rand.NewPCG(14, 0)).Shuffle(len(places), func(i, j int) { places[i], places[j] = places[j], places[i] })
	for _, place := range places[:60] {
		for _, change := range []func(*history.Event){nil, goWrong} {
			if v, _ := evidence.Decide(
				d.record,
				changed(d.history, place[0], place[1], change),
			); v.Verdict == verdict.Go {
				recorded := d.history.Cases[place[0]]
				t.Errorf("GO, though %+v of %+v fails or is gone", recorded.Slots[place[1]], trials[place[0]])
			}
		}
	}
}

func TestNoClaimIsShownWithoutItsSteps(t *testing.T) {
	t.Parallel()
	d := stage(
		t,
		teamOf(t, "deletion-vectors", "etl good@1 read insert", "job suspect@1 read delete compact"),
	).rehearse()
	d.expect(t, verdict.Go)
	observed := observe.Judge(d.history).Table(d.record, d.record.Tables[0])
	all := observed.Observations
	for _, claim := range observed.Claims {
		observed.Observations = slices.DeleteFunc(
			slices.Clone(all),
			func(o verdict.Observation) bool { return slices.Contains(o.Claims, claim.ID) },
		)
		if observed.Settle().Verdict == verdict.Go {
			t.Errorf("GO with nothing seen of %s", claim.ID)
		}
	}
}

// checkWitnesses holds each to the runbook's steps, and to the work of the listed consumers.
func (d decided) checkWitnesses(tb testing.TB) {
	tb.Helper()
	facts := d.record.Tables[0]
	inv := d.record.For(facts).Inventory
	var check func(m verdict.Move)
	check = func(m verdict.Move) {
		asked := slices.ContainsFunc(facts.Runbook, func(step team.Move) bool {
			return step.Engine == m.Engine && step.Operation == m.Operation && step.Form == m.Form
		})
		forNeed := len(inv.Needs) > 0 && m.Engine == inv.Upgrader().Engine
		declared := slices.ContainsFunc(inv.Consumers, func(c inventory.Consumer) bool {
			does := slices.Contains(team.Does(inv, c), m.Operation) || c.Stream && m.Operation == vocab.Stream
			return c.Name == m.Consumer && c.Engine == m.Engine && does
		})
		if !declared && (m.Consumer != verdict.Runbook || !asked && !forNeed) {
			tb.Errorf("nobody makes %+v", m)
		}
		for _, other := range m.Meanwhile {
			if check(other); other.Consumer == m.Consumer {
				tb.Errorf("%s races itself", m.Consumer)
			}
		}
	}
	for _, item := range d.Tables[0].Items {
		for _, m := range item.Witness {
			check(m)
		}
	}
}

// A team and a fault are drawn by seed. Whatever the fault changed after the upgrade, the verdict must tell.
func TestRandomTeamsGetGoOnlyIfThePlantedFaultNeverActs(t *testing.T) {
	work := []string{"read", "read-lineage", "time-travel", "insert", "delete", "update", "compact", "expire-snapshots"}
	faults := []trialtest.Fault{
		trialtest.ReturnsDeletedRow, trialtest.DropsSiblings, trialtest.ExpiresPuffin, trialtest.ShiftsPositions,
		trialtest.IgnoresVectors, trialtest.Miscounts, trialtest.StoresWrongValue, trialtest.IgnoresTravel,
	}
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 28))
			some := func(n int) string {
				var chosen []string
				for _, i := range random.Perm(len(work))[:n] {
					chosen = append(chosen, work[i])
				}
				return strings.Join(chosen, " ")
			}
			needs := []string{"deletion-vectors", "row-lineage"}[random.IntN(2)]
			s := stage(t, teamOf(t, needs, "etl good@1 "+some(2), "job suspect@1 "+some(3)))
			if random.IntN(2) == 0 {
				s.write(table.Op{Kind: table.SetProperties, Properties: scenario.ModeProperties("copy-on-write")})
			}
			s.suspect.Fault = faults[random.IntN(len(faults))]
			d := s.rehearse()
			d.checkWitnesses(t)
			if d.Verdict.Verdict != verdict.Go {
				d.expect(t, verdict.NoGo)
				return
			}
			if failed := s.workAtRandom(random); failed != "" {
				t.Errorf("%s, though %s can be made to fail by %v: %s", d, s.suspect.Fault, s.Consumers, failed)
			}
		})
	}
}

// workAtRandom follows the runbook, and then makes a long history of the team's moves with no regard to features.
// It returns the first that fails.
func (s *staged) workAtRandom(random *rand.Rand) (failed string) {
	ctx, subject := s.tb.Context(), s.survey()
	options := s.world.Options(s.good, s.suspect)
	options.Recorder, options.NoControl = history.Discard(), true
	copied, err := subject.plan.Copy(ctx, memoryTarget{s.world.Store().(*store.Memory)},
		options.Site.Location("again"), options.Salt)
	must(s.tb, err)
	sr, stop, err := s.newSearch(ctx, subject, s.on(subject), options, copied, record.Full)
	must(s.tb, err)
	defer stop()
	at, position, due := sr.Table, sr.Start, sr.Team.Runbook()
	for i := range 60 {
		moves := sr.Team.Moves(at.Columns)
		m := moves[random.IntN(len(moves))]
		if i < len(due) {
			m = due[i]
		}
		steps, err := at.Plan(m, random.IntN(len(at.Files)+1)%max(len(at.Files), 1))
		if err != nil || len(steps) == 0 {
			continue
		}
		next, err := sr.Runner.Continue(ctx, position, fmt.Sprint("random ", i), steps, false)
		must(s.tb, err)
		if next.Failed {
			return m.ID()
		}
		if next.Passed && !m.Reads() && !vocab.Is(m.Operation, vocab.DeletesFiles) {
			model, files := next.Table()
			at, err = at.After(ctx, m, model, files, nil)
			position = next
			must(s.tb, err)
		}
	}
	return ""
}
