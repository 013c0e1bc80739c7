//go:build integration

package html

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/report/browsertest"
	"github.com/icetrial/icetrial/internal/report/reporttest"
	"github.com/icetrial/icetrial/internal/results"
)

var siblingVector = "#cell=" + url.QueryEscape(reporttest.SiblingVector)

const shownFindings = "all('.finding').filter(f => f.checkVisibility())"

func TestInChromium(t *testing.T) {
	b := browsertest.Start(t)
	r, h := reporttest.Run(t)
	plain := pages(r, h, "orders")

	b.Run("filter, and follow a finding to its rows", func(b *browsertest.Browser) {
		b.Open(plain["run"])
		b.Sees("h1", "FAILED")
		b.FitsAPhone()
		b.Press("/brought back")
		b.Until(shownFindings + ".length === 2")
		b.Click("[name=of] option:nth-child(4)")
		b.Until(shownFindings + ".length === 1")
		b.Click(".finding:not([hidden]) summary")
		b.Click(".finding:not([hidden]) .button")
		b.Sees(".chosen .rows tr", "deleted, and back11Oslo")
		b.Sees(".chosen .statement", `WHERE "id" = 2`)
		b.Sees(".chosen svg", "vector lost")
		b.Sees(".chosen svg", "Puffin file 1, shared")
		b.FitsAPhone()
		b.Back()
		b.Until(shownFindings + ".length === 1")
	})

	b.Run("the matrices, by keyboard and by link", func(b *browsertest.Browser) {
		address := b.Open(plain["run"])
		b.Eval(`all("#matrix a[href*='capability=delete&'][href*=duckdb]")[0].focus()`)
		b.Press(browsertest.ArrowRight + browsertest.Enter)
		b.Sees("#cell-list tbody tr:first-child", "corrupt")
		b.Until(`all("#cell-list tbody tr").every(row => /duckdb@1.5.5/.test(row.cells[2].textContent))`)
		b.FitsAPhone()
		b.Press(browsertest.Escape)
		b.Sees("h1", "FAILED")
		b.Click("#writers a[href*='after=trino'][href*='engine=duckdb']")
		b.Sees("#cell-list tbody tr", "shared-puffin-delete, step 7")
		b.Visit(address + siblingVector)
		b.Sees(".chosen", "brought back 1 deleted row")
		b.Visit(address + "#cell=nothing")
		b.Sees("h2", "no such cell")
	})

	b.Run("the first screen rates each engine, and starts the findings", func(b *browsertest.Browser) {
		b.Open(plain["run"])
		b.OnScreen(".ratings")
		b.OnScreen(".finding")
		b.Click(".ratings tr:nth-child(3) td:nth-child(4) .unsafe")
		b.Sees(":focus .card li", "duckdb:corrupt")
		b.Click("#faults a.term")
		b.OnScreen("#term-fault")
		b.AsPrinted(func() { b.Until(`document.documentElement.scrollWidth <= innerWidth`) })
	})

	b.Run("each count is the length of its list", func(b *browsertest.Browser) {
		b.Open(plain["run"])
		counts := b.Eval(`all(".grid td a:has(small)").map(a => [a.hash, a.querySelector("small").textContent])`).([]any)
		if len(counts) < 5 {
			b.T.Fatalf("the matrices have only the counts %v", counts)
		}
		for _, count := range counts {
			b.Eval(`location.hash = arguments[0]`, count.([]any)[0])
			b.Until(
				`filtered.cells === location.hash && (rows => rows.filter(o => o.textContent === rows[0].textContent)
				.length + " of " + rows.length)(all("#cell-list tbody .outcome")) === arguments[0]`,
				count.([]any)[1],
			)
		}
	})

	b.Run("a link works twice and takes the focus along, and Esc keeps the filters", func(b *browsertest.Browser) {
		b.Open(plain["run"])
		b.Press("/brought back" + browsertest.Escape)
		for range 2 {
			b.Click("nav a[href$=matrix]")
			b.OnScreen("#matrix:focus h2")
			b.Eval("scrollTo(0, 0)")
		}
		b.Click("nav a[href*=cells]")
		b.Sees("#cell-list tbody tr", "corrupt")
		b.Press("/dv-kept")
		b.Until(`all("#cell-list tbody tr").length < 10`)
		b.Click("#cell-list tbody a")
		b.Sees(".chosen", "dv-kept")
		b.Press(browsertest.Escape)
		b.Until(`document.body.dataset.view === "cells" && address().get("cells") === "dv-kept"`)
		b.Press(browsertest.Escape)
		b.Until(shownFindings + ".length === 2")
	})

	b.Run("the cells tell v2 from v3, and Back keeps the reader's place", func(b *browsertest.Browser) {
		address := b.Open(plain["run"])
		b.Visit(address + "#cells=dv-kept&version=3")
		b.Sees("#cell-list tbody tr", "corrupt")
		b.Visit(address + "#cells=dv-kept&version=2")
		b.Sees("#cell-list tbody tr", "the v2 control of delete")
		b.Until(`all("#cell-list tbody tr").every(row => !/corrupt/.test(row.textContent))`)
		b.Visit(address + "#cells=&version=2&outcome=blocked")
		b.Until(`/^0 cells/.test(byId("cell-list").textContent)`)
		b.Visit(address + "#cells=")
		b.Sees("#cell-list tbody tr", "corrupt")
		b.Click("#cell-list tbody tr:nth-child(60) a")
		b.Sees("#case h2", "")
		b.Back()
		b.Until(`scrollY > 1000 && document.activeElement.closest("tr")?.sectionRowIndex === 59`)
	})

	b.Run("a timeline says what it is, and how to repeat it", func(b *browsertest.Browser) {
		b.Visit(b.Open(plain["run"]) + siblingVector)
		b.Sees(".chosen .rows thead", "column 2")
		b.Sees(".fork", "a new name")
		b.OnScreen("#case button")
		b.OnAPhone(func() { b.Eval("show(true)"); b.OnScreen("#case button") })
		b.Sees("#repeat", "icetrial run --scenario shared-puffin-delete")
		b.Until(`document.title.startsWith("icetrial: corrupt") && byId("self").hash === location.hash`)
		b.Click("#case .actions button")
		b.Until(`getSelection().toString().trim() === byId("repeat").textContent`)
	})

	b.Run("the other pages", func(b *browsertest.Browser) {
		b.Visit(b.Open(plain["baseline"]) + siblingVector)
		b.Sees(".chosen", "1 row not shown")
		b.Open(plain["diff"])
		b.Sees("h1", "REGRESSED")
		b.FitsAPhone()
		b.Click(".finding .button")
		b.Sees(".chosen", "corrupt")
		b.Open(plain["trend"])
		b.Sees("h1", fmt.Sprintf("%d findings appeared", len(r.Findings)))
		b.FitsAPhone()
		b.Open(plain["rehearsal"])
		b.Sees("h1", "NO-GO")
		b.FitsAPhone()
		b.Sees("#decision", "What to do")
		b.Sees("#decision .sign", "Signature")
	})

	b.Run("markup in a value runs no script", func(b *browsertest.Browser) {
		r, h := reporttest.MarkedUp(b.T)
		inert := func() {
			b.Until("window.ran === undefined && document.images.length === 0 && document.scripts.length <= 1")
		}
		marked := pages(r, h, reporttest.Markup)
		for _, render := range marked {
			b.Open(render)
			b.Sees("main", "<img src=x onerror=window.ran=1>")
			inert()
		}
		b.Visit(b.Open(marked["run"]) + siblingVector)
		b.Sees(".chosen .rows td", "<script>window.ran=1</script>")
		inert()
		for _, fragment := range []string{"#cells=&finding=", "#cells=onerror&x=", "#cell="} {
			b.Eval("location.hash = arguments[0]", fragment+url.QueryEscape(reporttest.Markup))
			b.Sees("#cells, #case", "<img src=x")
			inert()
		}
	})
}

// large repeats the recorded run until it has so many cells. Each copy has events, table names and files of its own.
func large(t testing.TB, cells int) (*results.Results, *history.History) {
	r, h := reporttest.Run(t)
	for n := 1; len(r.Cells) < cells; n++ {
		more, events := reporttest.Run(t, "2wklxpixxi", strings.ToLower(rand.Text()[:10]))
		for id, e := range events.Events {
			h.Events[n*1000+id] = e
		}
		for _, cell := range more.Cells {
			cell.Scenario, cell.ID = fmt.Sprint(n, cell.Scenario), fmt.Sprint(n, cell.ID)
			if cell.Event != 0 {
				cell.Event += n * 1000
			}
			r.Cells = append(r.Cells, cell)
		}
	}
	return r, h
}

// BenchmarkOpen50000Cells times a report until it shows its answer. The targets are 2 s and 10 MB.
func BenchmarkOpen50000Cells(t *testing.B) {
	r, h := large(t, 50_000)
	began := time.Now()
	address, size := browsertest.Save(t, func(w io.Writer) error { return Run(w, r, h) })
	rendering, b := time.Since(began), browsertest.Start(t)
	var took [3]time.Duration
	var busy [3]float64
	for t.Loop() {
		for i, view := range [][2]string{{"", "overview"}, {"#cells=", "cells"}, {siblingVector, "case"}} {
			began := time.Now()
			busy[i] += b.BusySeconds(func() {
				b.Visit(address + view[0])
				b.Until("document.body.dataset.view === arguments[0]", view[1])
			})
			took[i] += time.Since(began)
		}
	}
	for i, view := range []string{"overview", "cells", "case"} {
		t.ReportMetric(took[i].Seconds()/float64(t.N), "s/"+view)
		t.ReportMetric(busy[i]/float64(t.N), "cpu-s/"+view)
	}
	t.ReportMetric(rendering.Seconds(), "s/render")
	t.ReportMetric(float64(size)/1e6, "MB")
}
