package html

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/report/reporttest"
	"github.com/icetrial/icetrial/internal/report/trend"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/results/baseline"
	"github.com/icetrial/icetrial/internal/results/diff"
	"github.com/icetrial/icetrial/internal/verdict"
)

// pages returns every kind of page for a run. The comparison and the trend follow a night on which all passed.
func pages(r *results.Results, h *history.History, text string) map[string]func(io.Writer) error {
	healthy := baseline.From(r)
	healthy.Findings, healthy.Run.Started = nil, r.Run.Started.Add(-24*time.Hour)
	for i := range healthy.Cells {
		healthy.Cells[i].Outcome = results.OK
	}
	d := diff.Runs(text, healthy, "tonight", r)
	t := trend.New([]trend.Run{trend.Reduce(text, healthy), trend.Reduce("tonight", r)}, nil)
	return map[string]func(io.Writer) error{
		"run":       func(w io.Writer) error { return Run(w, r, h) },
		"baseline":  func(w io.Writer) error { return Run(w, baseline.From(r), nil) },
		"diff":      func(w io.Writer) error { return Diff(w, d, Side{Results: healthy}, Side{r, h}) },
		"trend":     func(w io.Writer) error { return Trend(w, t) },
		"rehearsal": func(w io.Writer) error { return Rehearsal(w, verdictOn(r, text)) },
	}
}

func verdictOn(r *results.Results, text string) *verdict.Verdict {
	waiver := inventory.Waiver{For: "catalog", Name: "A. Person", Reason: text, Expires: "2030-01-31"}
	table := verdict.Table{
		Name:          "sales." + text,
		Verdict:       verdict.NoGo,
		UUID:          "u",
		Snapshot:      1,
		FormatVersion: 2,
		Copy:          "All 12 files were copied.",
	}
	for _, engine := range r.Engines {
		table.Consumers = append(
			table.Consumers,
			verdict.Consumer{
				Name:    engine.Name + " job",
				Engine:  engine.ID,
				Owner:   text,
				Does:    []string{"read", "delete"},
				Verdict: verdict.NoGo,
			},
		)
	}
	for _, f := range r.Findings {
		item := verdict.Item{
			ID:        f.ID,
			Kind:      verdict.StopsWorking,
			Basis:     verdict.Measured,
			Consumers: []string{"job"},
			Summary:   f.Summary,
			Example:   f.Example,
		}
		if f.Outcome.Silent() {
			item.Kind, item.Remedies = verdict.SilentDamage, []verdict.Remedy{
				{MeasuredRemedy: results.MeasuredRemedy{Scenario: "s", Advice: "Compact first.", Helps: true}},
			}
		}
		table.Items = append(table.Items, item)
	}
	return &verdict.Verdict{
		Verdict:   verdict.NoGo,
		Summary:   "The upgrade damages " + text,
		Run:       r.Run.ID,
		Started:   r.Run.Started,
		UpgradeBy: "job",
		Repeat:    "icetrial rehearse inventory.yaml",
		Engines:   r.Engines,
		Services:  r.Services,
		Waivers:   []inventory.Waiver{waiver},
		Tables:    []verdict.Table{table},
		Actions: []verdict.Action{
			{
				Fix: verdict.Fix{
					Do:    text,
					Owner: text,
					Edits: []verdict.Edit{{Op: verdict.Add, Key: "k", Values: []string{text}}},
				},
				Reasons:  []string{text},
				Tables:   []string{table.Name},
				Unblocks: []string{table.Name},
			},
		},
	}
}

func TestPagesAreSteadyAndHoldNoLiveMarkup(t *testing.T) {
	r, h := reporttest.MarkedUp(t)
	for name, render := range pages(r, h, reporttest.Markup) {
		var first, second bytes.Buffer
		if err := render(&first); err != nil || render(&second) != nil || first.String() != second.String() {
			t.Errorf("%s failed, or differs from itself: %v", name, err)
		}
		if text := first.String(); strings.Contains(text, "<img") || strings.Count(text, "<script") > 1 ||
			!strings.Contains(text, "&lt;img") {
			t.Errorf("%s has live markup, or lost the text", name)
		}
	}
}

func TestARehearsalShowsNoRow(t *testing.T) {
	r, _ := reporttest.Run(t)
	var text bytes.Buffer
	err := Rehearsal(&text, verdictOn(r, "orders"))
	if err != nil || strings.Contains(text.String(), "Oslo") ||
		strings.Contains(text.String(), "<script") {
		t.Errorf("it failed, or holds a value or a script: %v", err)
	}
}

func TestAPassWithSilentFaultsIsNoAllClear(t *testing.T) {
	r, h := reporttest.Run(t)
	r.Status = results.StatusOK
	for i := range r.Findings {
		r.Findings[i].Known = "old"
	}
	var text bytes.Buffer
	err := Run(&text, r, h)
	if err != nil || !strings.Contains(text.String(), `class="answer mixed"`) ||
		!strings.Contains(text.String(), "does not mean that the upgrade is safe") {
		t.Errorf("it failed, or looks like an all-clear: %v", err)
	}
}

func TestThePagesTermsAreTheGlossarys(t *testing.T) {
	glossary, err := os.ReadFile("../../../docs/glossary.md")
	for _, term := range terms {
		line := strings.ToLower(term.Word + ": " + term.Meaning)
		if !strings.Contains(strings.ToLower(strings.NewReplacer("*", "", "`", "").Replace(string(glossary))), line) {
			t.Errorf("docs/glossary.md lacks %s (%v)", term.Word, err)
		}
	}
}
