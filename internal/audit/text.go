package audit

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/icetrial/icetrial/internal/prose"
)

// shownPerRule keeps one repeated fault from burying the others. The JSON form has them all.
const shownPerRule = 3

// page collects lines. What files say is shown as text, and cannot drive a terminal.
type page struct{ strings.Builder }

func (p *page) line(format string, args ...any) {
	p.WriteString(strings.TrimRight(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, fmt.Sprintf(format, args...)), " ") + "\n")
}

func (p *page) row(label, value string) { p.line("  %-18s%s", label, cmp.Or(value, "none")) }

// WriteText writes the result for a person to read.
func (r Result) WriteText(w io.Writer) error {
	var p page
	p.line("%s", r.Metadata)
	if r.Profile != nil {
		p.profile(r.Profile)
	}
	if r.LiveRows != nil {
		p.row("live rows", fmt.Sprint(*r.LiveRows))
	}
	if len(r.Hazards) > 0 {
		p.line("")
		p.line("Hazards: permitted by the format, but worth a test with your engines")
	}
	for _, h := range r.Hazards {
		p.line("  %s: %s", h.ID, h.Found)
		p.line("    %s", h.Risk)
	}
	p.findings(r.Findings)
	p.line("")
	for _, reason := range slices.Concat(r.NotChecked, r.Limits) {
		p.line("Note: %s.", reason)
	}
	p.line("%s", r.verdict())
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) profile(t *Profile) {
	count := func(c Count, things, units string) string {
		if c.Files == 0 {
			return ""
		}
		return prose.Count(c.Files, things) + ", " + prose.Count(c.Rows, units)
	}
	var types, refs []string
	for _, kind := range t.Types {
		types = append(types, string(kind))
	}
	for _, name := range slices.Sorted(maps.Keys(t.Refs)) {
		refs = append(refs, fmt.Sprintf("%s (%s)", name, t.Refs[name]))
	}
	p.row("format version", fmt.Sprint(t.FormatVersion))
	p.row("v3 features", strings.Join(t.Features, ", "))
	p.row("types", strings.Join(types, ", "))
	p.row("partitioned by", strings.Join(t.PartitionBy, ", "))
	p.row("snapshots", fmt.Sprint(t.Snapshots))
	p.row("refs", strings.Join(refs, ", "))
	p.row("data", count(t.Data, "file", "row"))
	p.row("deletion vectors", count(t.Vectors, "vector", "position"))
	p.row("position deletes", count(t.PositionDeletes, "file", "position"))
	p.row("equality deletes", count(t.EqualityDeletes, "file", "key"))
	p.row("file formats", strings.Join(t.Formats, ", "))
	label := "written by"
	for _, w := range t.Writers {
		name := strings.TrimSpace(w.Name + " " + w.Version)
		if w.Library != "" {
			name += ", with " + w.Library
		}
		p.row(label, name+": "+prose.Count(w.Snapshots, "snapshot"))
		label = ""
	}
}

func (p *page) findings(findings []Finding) {
	var notes []string
	for len(findings) > 0 {
		first := findings[0]
		n := slices.IndexFunc(
			findings,
			func(f Finding) bool { return f.Rule != first.Rule || f.Severity != first.Severity },
		)
		if n < 0 {
			n = len(findings)
		}
		group, rule := findings[:n], RuleByID(first.Rule)
		findings = findings[n:]
		if first.Severity == Note {
			notes = append(notes, rule.ID)
			continue
		}
		p.line("")
		p.line("%s: %s (%s; %s)", first.Severity, rule.ID, rule.Level, rule.Section)
		p.line("  %s Otherwise: %s", rule.Says, strings.ToLower(rule.Harm[:1])+rule.Harm[1:])
		for _, f := range group[:min(n, shownPerRule)] {
			p.line("  - %s", f.File)
			detail := fmt.Sprintf("expected %s, found %s", f.Expected, f.Found)
			if f.Field != "" {
				detail = f.Field + ": " + detail
			}
			if f.Snapshot != 0 {
				detail += fmt.Sprintf(" (snapshot %d)", f.Snapshot)
			}
			p.line("    %s", detail)
		}
		if n > shownPerRule {
			p.line("  - and %d more; --json lists them", n-shownPerRule)
		}
	}
	if len(notes) > 0 {
		p.line("")
		p.line("Permitted differences: %s", strings.Join(notes, ", "))
	}
}

func (r Result) verdict() string {
	counts := map[Severity]int{}
	for _, f := range r.Findings {
		counts[f.Severity]++
	}
	text := "No rule that was checked is broken."
	if n := counts[Harm] + counts[Violation]; n > 0 {
		text = fmt.Sprintf("%s: %d with harm to rows, row ids or files.", prose.Count(n, "finding"), counts[Harm])
	}
	if counts[Warning] > 0 {
		text += " " + prose.Count(counts[Warning], "warning") + "."
	}
	switch {
	case r.RowsChecked:
		return text + " The data was read."
	case r.Deep || len(r.NotChecked) > 0 || r.Profile == nil:
		return text + " Rows not checked."
	}
	return text + " Rows not checked, as --deep=false reads no data."
}
