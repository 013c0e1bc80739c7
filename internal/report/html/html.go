// Package html renders runs, comparisons, rehearsals and trends as HTML files that need no network.
//
// The answer is plain markup. Only the list of cells and the timelines are
// drawn by script, from packed data. Each page's policy allows that one script, and nothing else.
package html

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/report"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

//go:embed assets
var assets embed.FS

func asset(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		data, _ := assets.ReadFile("assets/" + name) // embedded, and every page's test reads it
		// A browser hashes the script after it has made its line ends plain.
		text.WriteString(strings.ReplaceAll(string(data), "\r\n", "\n"))
	}
	return text.String()
}

// marks let an outcome be told by its shape as well as by its word and colour.
var marks = map[results.Outcome]string{
	results.Corrupt:       "✖",
	results.Wrong:         "≠",
	results.Nonconforming: "§",
	results.Crashed:       "↯",
	results.Refused:       "⊘",
	results.Inconclusive:  "?",
	results.NotExercised:  "○",
	results.Blocked:       "◌",
	results.Unsupported:   "–",
	results.OK:            "✓",
}

var templates = sync.OnceValue(func() *template.Template {
	script := asset("dom.js", "picture.js", "timeline.js", "explorer.js")
	digest := sha256.Sum256([]byte(script))
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style":      func() template.CSS { return template.CSS(asset("page.css")) },
		"script":     func() template.JS { return template.JS(script) },
		"scriptHash": func() string { return base64.StdEncoding.EncodeToString(digest[:]) },
		"mark":       func(o results.Outcome) string { return marks[o] },
		"outcomes":   func() []results.Outcome { return results.Outcomes },
		"meaning":    func(o results.Outcome) string { return meanings[o] },
		"work":       func() []string { return vocab.KindsOfWork },
		"count":      prose.Count[int],
		"join":       strings.Join,
		"link":       link,
		"when":       func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") },
		"term":       termLink,
		"label":      labelLink,
		"terms":      func() []term { return terms },
		"ordinary":   func() string { return report.Ordinary },
		"rating":     func(r report.Rating) string { return strings.ReplaceAll(string(r), " ", "-") },
		"pairWords":  report.PairWords,
		"mixWords":   report.MixWords,
		"title":      explain.Title,
		"story":      explain.Story,
		"notes":      explain.Notes,
		"costs":      explain.Costs,
		"tally":      explain.Tally,
		"why":        explain.Why,
		"cover":      explain.Cover,
		"snapshot":   explain.Snapshot,
		"spans":      spans, "actionLines": explain.Lines,
		"numbers":    explain.Numbers,
		"afterwards": func() string { return explain.Afterwards },
	}).ParseFS(assets, "assets/*.html"))
})

var meanings = map[results.Outcome]string{
	results.Corrupt:       "A write damaged the table, or did not do what the engine reported.",
	results.Wrong:         "A read succeeded and returned rows that differ from those in the files.",
	results.Nonconforming: "The rows are right, but the files break a rule of the format.",
	results.Crashed:       "The engine died or timed out.",
	results.Refused:       "The engine raised an error, and the table is unchanged.",
	results.Inconclusive:  "icetrial itself failed, or a service was down. Never a pass.",
	results.NotExercised:  "The table was not in the state that the step is meant to test.",
	results.Blocked:       "An earlier write in the case failed.",
	results.Unsupported:   "The engine, or icetrial's adapter for it, does not offer this.",
	results.OK:            "The result is right.",
}

// link returns the fragment that opens a view, from keys and values in turn. It leaves out a value that is false.
func link(pairs ...any) template.URL {
	values := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != false {
			values.Set(fmt.Sprint(pairs[i]), fmt.Sprint(pairs[i+1]))
		}
	}
	return template.URL("#" + values.Encode())
}

// answer is the first thing on a page.
type answer struct {
	// Tone is good, bad, mixed or unsure.
	Tone, Headline, Detail string
}

// newAnswer splits a conclusion after its first sentence.
func newAnswer(status int, conclusion string) answer {
	a := answer{Tone: "unsure"}
	a.Headline, a.Detail, _ = strings.Cut(conclusion, ". ")
	switch status {
	case results.StatusOK:
		a.Tone = "good"
	case results.StatusFindings:
		a.Tone = "bad"
	}
	return a
}

func render(w io.Writer, name string, data any) error {
	return templates().ExecuteTemplate(w, name, data)
}
