package html

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/report"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

// explorer gathers what the page's script draws from.
type explorer struct {
	cases  []caseData
	about  map[string]string
	events map[string]eventData
	files  fileNumbers
}

type caseData struct {
	// Side tells a comparison's two runs apart.
	Side     string      `json:"side,omitempty"`
	ID       string      `json:"id"`
	Scenario string      `json:"scenario"`
	Roles    vocab.Roles `json:"roles"`
	Cells    []cellData  `json:"cells"`
	Repeats  []string    `json:"repeats,omitempty"`
}

// cellData is a cell without what its case says already: each field here that stays empty hides the cell's own.
type cellData struct {
	*results.Cell
	ID       string      `json:"id,omitempty"`
	Scenario string      `json:"scenario,omitempty"`
	Roles    vocab.Roles `json:"roles,omitempty"`
	// V2 and V3 are what it counts as on each side of the matrix.
	V2 results.Outcome `json:"v2,omitempty"`
	V3 results.Outcome `json:"v3,omitempty"`
	// After is the engine that wrote last, for the cells that the grid counts.
	After   string `json:"after,omitempty"`
	Summary string `json:"summary,omitempty"`
	Control string `json:"control,omitempty"`
	// Repeat is the place of the command that runs it again, counted from 1.
	Repeat int `json:"repeat,omitempty"`
}

// add takes in a run's cases: all of them, or those that only names.
func (e *explorer) add(side string, r *results.Results, h *history.History, only map[string]bool) {
	if e.about == nil {
		e.cases, e.about, e.events, e.files = []caseData{}, map[string]string{}, map[string]eventData{}, fileNumbers{}
	}
	for _, s := range r.Scenarios {
		e.about[s.Name] = s.About
	}
	for _, cells := range judge.Cases(r.Cells) {
		c := caseData{Side: side, ID: cells[0].Case(), Scenario: cells[0].Scenario, Roles: cells[0].Roles}
		if only != nil && !only[c.ID] {
			continue
		}
		earlier := report.EarlierWriters(cells)
		repeats := map[string]int{}
		for i := range cells {
			cell := cellData{Cell: &cells[i], After: earlier[i], Control: report.OnV2(&cells[i])}
			cell.V2, cell.V3 = report.ByFormatVersion(cell.Cell)
			// A rehearsal's scenarios are made for its tables, so no command runs one alone.
			if repeats[cell.Engine] == 0 && r.Run.Profile != results.RehearsalProfile {
				c.Repeats = append(c.Repeats, judge.Repeat(r, cell.Cell, cells))
				repeats[cell.Engine] = len(c.Repeats)
			}
			cell.Repeat = repeats[cell.Engine]
			if cell.Outcome.Fails() {
				cell.Summary = judge.Summary(cell.Cell)
			}
			c.Cells = append(c.Cells, cell)
			key := fmt.Sprint(side, cell.Event)
			if _, done := e.events[key]; !done && h != nil && h.Events[cell.Event] != nil {
				e.events[key] = e.files.event(h.Events[cell.Event])
			}
		}
		e.cases = append(e.cases, c)
	}
}

// Cases returns the packed cases, for the template.
func (e explorer) Cases() (string, error) {
	return pack(
		map[string]any{
			"cases":    e.cases,
			"about":    e.about,
			"marks":    marks,
			"outcomes": results.Outcomes,
			"judged": slices.DeleteFunc(
				slices.Clone(results.Outcomes),
				func(o results.Outcome) bool { return !o.Judged() },
			),
			"terms": labelIDs(),
		},
	)
}

// Events are packed apart, so that they are unpacked only when a case is opened.
func (e explorer) Events() (string, error) { return pack(e.events) }

// pack returns gzipped JSON in base64, which no value can break out of.
func pack(data any) (string, error) {
	var text strings.Builder
	// This alphabet needs no escaping in HTML.
	encoder := base64.NewEncoder(base64.URLEncoding, &text)
	zipper := gzip.NewWriter(encoder)
	err := errors.Join(json.NewEncoder(zipper).Encode(data), zipper.Close(), encoder.Close())
	return text.String(), err
}
