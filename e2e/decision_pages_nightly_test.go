//go:build integration && nightly

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/report/browsertest"
)

var keptDecisions = flag.String("keep-decisions", "", "copy the evidence whose pages are tested into this folder")

func (r rehearsed) inBrowser(t *testing.T) *browsertest.Browser {
	if *keptDecisions != "" {
		must(t, os.CopyFS(filepath.Join(*keptDecisions, string(r.Verdict.Verdict)), os.DirFS(r.dir)))
	}
	b := browsertest.Start(t)
	b.VisitFile(filepath.Join(r.dir, evidence.ReportFile))
	return b
}

// nothingIsCutOff holds if no part of the decision needs scrolling sideways.
const nothingIsCutOff = `[...document.querySelectorAll("#decision *")].every(e => e.getBoundingClientRect().right <= innerWidth)`

// showsItsActions wants the same list in the browser, in Markdown and on the terminal.
func (r rehearsed) showsItsActions(t *testing.T) {
	b := r.inBrowser(t)
	data, err := os.ReadFile(filepath.Join(r.dir, evidence.SummaryFile))
	must(t, err)
	summary := strings.ReplaceAll(string(data), `\`, "")
	for i, action := range r.Actions {
		for _, line := range append(explain.Lines(action), explain.Line{Text: action.Do}) {
			for _, text := range []string{line.Text, line.Code} {
				b.Sees(fmt.Sprintf(".todo > li:nth-child(%d)", i+1), strings.ReplaceAll(text, "`", ""))
				if !strings.Contains(summary, text) || !strings.Contains(r.stdout, text) {
					t.Errorf("the summary or the terminal lacks %q", text)
				}
			}
		}
	}
	b.OnScreen(".todo > li:first-child")
	b.Sees(".story", "loader inserts rows")
	b.Sees("#signed tr:has(.no-go)", "Do not upgrade")
	b.OnAPhone(func() {
		b.OnScreen(".todo > li:first-child b")
		b.Until(nothingIsCutOff)
	})
	b.Until(`document.querySelectorAll(".runbook").length === 1`)
}

// showsAGoWithWaivers looks at the page that is signed: on a screen, on a phone and in print.
func (r rehearsed) showsAGoWithWaivers(t *testing.T) {
	b := r.inBrowser(t)
	b.Sees(".answer.mixed h1", "GO, with waivers")
	wanted := []string{
		r.Run,
		"Every job on the table is paused",
		"The vendor tested it.",
		"snowflake's read was not tested",
	}
	for _, table := range r.Tables {
		wanted = append(wanted, table.Name, fmt.Sprint(table.Snapshot))
	}
	for _, engine := range r.Engines {
		wanted = append(wanted, engine.ID)
	}
	b.AsPrinted(func() {
		for _, text := range wanted {
			b.Until(`(page => page.includes(arguments[0]) && page.indexOf(arguments[0]) < page.indexOf("Signature"))(
				document.getElementById("signed").innerText)`, text)
		}
		b.Until(nothingIsCutOff)
	})
	b.Until(`document.getElementById("signed").innerText.split("is paused for the upgrade").length === 2`)
	b.OnAPhone(func() { b.Until(nothingIsCutOff) })
	b.Click(`#signed a[href^="#runbook"]`)
	b.OnScreen(".runbook:target h2")
	b.Sees(".runbook:target pre", "icetrial verify")
	b.Eval(`document.getElementById("details").remove()`)
	if pages := b.PrintedPages(); pages != 1 {
		t.Errorf("the page to sign takes %d", pages)
	}
}
