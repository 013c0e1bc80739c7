//go:build integration

package e2e

import (
	"path/filepath"
	"testing"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/report/browsertest"
)

// printsItsDecisionOnOnePage looks at the page that an approver signs.
func (r rehearsed) printsItsDecisionOnOnePage(t *testing.T) {
	t.Run("its decision prints on one page", func(t *testing.T) {
		b := browsertest.Start(t)
		b.VisitFile(filepath.Join(r.dir, evidence.ReportFile))
		b.Until(`document.querySelector("h1").textContent.startsWith(arguments[0])`, r.Verdict.Verdict.Label())
		for _, text := range []string{"What was not tested", r.Run, "Signature"} {
			b.Sees("#decision", text)
		}
		for _, c := range r.Tables[0].Conditions {
			b.Sees("#decision", c.Text)
		}
		if r.status == 1 {
			b.Sees("#decision", "What to do")
		}
		b.Eval(`document.querySelectorAll("#todo, #details").forEach(e => e.remove())`)
		if pages := b.PrintedPages(); pages != 1 {
			t.Errorf("it takes %d", pages)
		}
	})
}
