package rehearsal

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/trial/trialtest"
	"github.com/icetrial/icetrial/internal/verdict"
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

// The trial of the copy must catch each by itself, so no built-in scenario runs.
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
		{"prunes wrongly", "read", trialtest.PrunesFirst, always},
		{"misreads old files after evolution", "read add-column", trialtest.SkipsOldFiles, always},
		{"loses row identity in a rewrite", "compact", trialtest.RenumbersRows, onV3[1:]},
		{"commits against stale state", "delete", trialtest.CommitsBlindly, onV3},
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
					teamOf(t, "deletion-vectors", "etl good@1 read-lineage delete", "job suspect@1 "+c.work).with(),
				)
				s.suspect.Fault, s.suspect.Stage = c.fault, at
				d := s.rehearse()
				if d.Verdict.Verdict == verdict.Go || s.suspect.Misdeeds.Load() == 0 {
					t.Fatalf("with %d chances for the fault: %s", s.suspect.Misdeeds.Load(), d)
				}
				for _, item := range d.Tables[0].Items {
					if item.Allows() == verdict.NoGo && !slices.Contains(item.Consumers, "job") {
						t.Errorf("another consumer is accused: %s", item)
					}
				}
				if at != v2 {
					d.expect(t, verdict.NoGo)
				}
			})
		}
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
	d := stage(
		t,
		teamOf(
			t,
			"deletion-vectors",
			"etl good@1 read insert",
			"job suspect@1 read delete",
		).with("shared-puffin-delete", "read-each-stage"),
	).rehearse()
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
	for c, record := range d.history.Cases {
		for slot := range record.Slots {
			places = append(places, [2]int{c, slot})
		}
	}
	rand.New(rand.NewPCG(14, 0)).Shuffle(len(places), func(i, j int) { places[i], places[j] = places[j], places[i] })
	for _, place := range places[:min(len(places), 150)] {
		for _, change := range []func(*history.Event){nil, goWrong} {
			v, r := verdict.Decide(d.record, changed(d.history, place[0], place[1], change))
			if v.Verdict != verdict.Go {
				continue
			}
			record := d.history.Cases[place[0]]
			if change != nil {
				t.Errorf("GO, though %+v of %s fails", record.Slots[place[1]], record.Scenario)
			}
			for _, claim := range v.Tables[0].Claims {
				for _, id := range claim.Cells {
					if !slices.ContainsFunc(
						r.Cells,
						func(c results.Cell) bool { return c.ID == id && c.Outcome == results.OK },
					) {
						t.Fatalf(
							"without %+v of %s, %s rests on %s",
							record.Slots[place[1]],
							record.Scenario,
							claim.ID,
							id,
						)
					}
				}
			}
		}
	}
}
