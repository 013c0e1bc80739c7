package markdown

import (
	"strings"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/report"
)

// Comparison says what changed from one rehearsal to another, as for a pull request.
func Comparison(c *evidence.Comparison) string {
	m := &document{}
	m.block(
		"## %s\n\nFrom %s to %s.",
		report.ComparisonHeadline(c), prose.Code(c.Before.Name), prose.Code(c.After.Name),
	)
	for _, part := range report.ComparisonParts(c) {
		var lines strings.Builder
		for _, line := range part.Lines {
			lines.WriteString("- " + prose.Escape(line) + "\n")
		}
		m.block("### %s\n\n%s", prose.Escape(part.Title), lines.String())
	}
	return m.finish(evidence.ComparisonFile)
}
