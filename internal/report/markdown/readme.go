package markdown

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/report"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

const (
	tableStart = "<!-- compatibility: start -->"
	tableEnd   = "<!-- compatibility: end -->"
)

// cardTable has a row for each engine.
func cardTable(cards []report.Card) string {
	text := "| Engine | " + strings.Join(vocab.KindsOfWork, " | ") + " | All faults |\n"
	text += strings.Repeat("|---", len(vocab.KindsOfWork)+2) + "|\n"
	for _, card := range cards {
		text += "| " + prose.Escape(card.Name+" "+card.Version)
		for _, work := range card.Work {
			if work.Rating == report.Unsafe {
				text += " | **" + work.Brief() + "**"
			} else {
				text += " | " + work.Brief()
			}
		}
		text += " | " + card.Count() + " |\n"
	}
	return text + "\n" + report.Ordinary + "\n"
}

// WithCompatibility returns a Markdown file with the run's compatibility table between its marker comments.
func WithCompatibility(path string, r *results.Results) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	head, rest, _ := bytes.Cut(text, []byte(tableStart))
	_, tail, found := bytes.Cut(rest, []byte(tableEnd))
	if !found {
		return nil, fmt.Errorf("%s has no place for the table; add the lines %s and %s", path, tableStart, tableEnd)
	}
	cards := report.Cards(r)
	table := fmt.Appendf(nil, "%s\n%sFrom a `%s` run of %s.\n", tableStart, cardTable(cards), r.Run.Profile,
		prose.Count(len(r.Scenarios), "scenario"))
	table = append(table, tableEnd...)
	if bytes.Contains(head, []byte("\r\n")) {
		table = bytes.ReplaceAll(table, []byte("\n"), []byte("\r\n"))
	}
	return slices.Concat(head, table, tail), nil
}
