package evidence

import (
	"fmt"
	"time"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/vocab"
)

// made is a hand-made rehearsal that gives GO. Two consumers share the engine b@1.
type made struct {
	*record.Record
	h *history.History
}

// The places of its trials. Both deletes follow the upgrade, and the reads follow the second.
const upgrade, first, second, readA, readB = 0, 1, 2, 3, 4

var (
	before = history.Witness{Count: 3, Digest: "b"}
	after  = history.Witness{Count: 2, Digest: "a"}
	other  = history.Witness{Count: 3, Digest: "o"}
)

func newMade() made {
	inv := &inventory.Inventory{Needs: []string{"deletion-vectors"}, UpgradeBy: "etl", Consumers: []inventory.Consumer{
		{Name: "etl", Engine: "a@1", Does: []string{"read"}},
		{Name: "bi", Engine: "b@1", Does: []string{"read"}},
		{Name: "eraser", Engine: "b@1", Does: []string{"delete"}},
	}}
	facts := &record.Facts{
		Name: "sales.orders", Profile: &audit.Profile{FormatVersion: 2}, Copied: "All of it.", Finished: true,
		Features: state.Set{{Name: vocab.OnV2}},
	}
	m := made{
		Record: &record.Record{
			Format: record.Format, Catalog: record.Catalog{Software: record.OurCatalog, Version: "1"}, Inventory: inv,
			Tables: []*record.Facts{facts},
		},
		h: &history.History{Ended: true, Events: map[int]*history.Event{}, Header: history.Header{
			Run:      history.Run{ID: "run", Strict: true, Started: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)},
			Services: []history.Engine{{Name: "catalog", Version: "1"}},
		}},
	}
	m.add(-1, 0, "upgrade", "").Move.Runbook = true
	facts.Runbook = []team.Move{m.trial(upgrade).Move}
	m.add(upgrade, 2, "delete", "one-file")
	m.add(upgrade, 2, "delete", "several-files")
	m.add(second, 0, "read", team.AllRows)
	m.add(second, 1, "read", team.AllRows)
	return m
}

// add records a trial that passes, by the consumer at a place, after the trial at a place.
func (m made) add(follows, consumer int, operation, form string) *record.Trial {
	c, search := m.Inventory.Consumers[consumer], &m.Tables[0].Search
	trial := record.Trial{
		Name: fmt.Sprint("trial ", len(search.Trials)), First: 1, Cells: 1, Size: record.Full,
		Move: team.Move{Consumers: []string{c.Name}, Engine: c.Engine, Operation: operation, Form: form},
	}
	if follows >= 0 {
		trial.After, trial.First = search.Trials[follows].Name, search.Trials[follows].Last+1
	}
	e := &history.Event{Operation: operation, Engine: c.Engine, FormatVersion: 3, Table: "t7"}
	call := history.Call{Statement: operation + ` "icetrial_abcdefghij"."t7"`}
	e.Write = &history.Write{
		Call:          call,
		Changed:       true,
		VersionAfter:  3,
		VersionWanted: 3,
		Before:        before,
		Model:         []history.Witness{after},
		Files:         &after,
	}
	switch answer := (history.Answer{Witness: &after}); operation {
	case "upgrade":
		e.FormatVersion, e.Write.Model, e.Write.Files = 2, []history.Witness{before}, &before
	case "read":
		e.Write, e.Read = nil, &history.Read{Files: &after, Rows: answer, Count: answer}
	default:
		trial.Left = state.Set{{Name: vocab.DeletionVectors}}
	}
	trial.Last = trial.First
	slot := history.Slot{Step: trial.First, Operation: operation, Engine: c.Engine, Event: m.keep(e)}
	m.h.Cases = append(m.h.Cases, &history.Case{Scenario: trial.Name, Slots: []history.Slot{slot}})
	search.Trials = append(search.Trials, trial)
	return m.trial(len(search.Trials) - 1)
}

func (m made) keep(e *history.Event) int {
	e.ID = len(m.h.Events) + 1
	m.h.Events[e.ID] = e
	return e.ID
}

func (m made) trial(at int) *record.Trial { return &m.Tables[0].Search.Trials[at] }

func (m made) event(at int) *history.Event { return m.h.Events[m.h.Cases[at].Slots[0].Event] }

// fail makes a delete go wrong.
func (m made) fail(at int, kind history.FailureKind) *history.Write {
	w := m.event(at).Write
	if w.Files = &other; kind != "" {
		w.Failure, w.Files, w.Changed = &history.Failure{Kind: kind, Class: "Nope"}, &before, false
	}
	return w
}

// onV2 gives a delete a control that went as it has so far.
func (m made) onV2(at int) *history.Write {
	e, w := *m.event(at), *m.event(at).Write
	e.FormatVersion, e.Write = 2, &w
	m.h.Cases[at].Slots[0].Control = &history.Replay{Event: m.keep(&e)}
	return &w
}

func (m made) waive(subject, expires string) {
	m.Inventory.Waivers = append(
		m.Inventory.Waivers,
		inventory.Waiver{For: subject, Name: "Ada", Reason: "why", Expires: expires},
	)
}

// failKnown makes b@1's first delete damage the table, as its known fault "loses" does.
func (m made) failKnown(measured ...known.Measurement) {
	m.fail(first, "")
	m.h.Header.Known = known.Encode([]known.Entry{{
		Engine: "b", ID: "loses", About: "It loses rows.", Versions: []string{"1"}, Scenarios: []string{"built-in"},
		Outcome: results.Corrupt, Symptoms: []results.Symptom{results.RowsChanged},
	}})
	m.Measured = map[string]known.Measured{"b": measured}
}
