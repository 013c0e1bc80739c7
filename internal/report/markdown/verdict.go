package markdown

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/verdict"
)

// page is Markdown in which every argument stays text.
type page struct{ bytes.Buffer }

func (p *page) line(format string, args ...any) {
	for i, arg := range args {
		args[i] = escaped(fmt.Sprint(arg))
	}
	fmt.Fprintf(p, format+"\n", args...)
}

// escaped lets the backquotes around a command through, as they can only change the typeface.
func escaped(text string) string { return strings.ReplaceAll(prose.Escape(text), "\\`", "`") }

// code indents, since no text can end an indented block as it could a fenced one.
func (p *page) code(indent int, text string) {
	margin := strings.Repeat(" ", indent+4)
	fmt.Fprintf(p, "\n%s%s\n\n", margin,
		strings.NewReplacer("\n", "\n"+margin, "\r", " ").Replace(strings.TrimSpace(text)))
}

// shownItems keeps a table's section to a page. verdict.json has them all.
const shownItems = 5

// Summary is the page on which a rehearsal is approved.
func Summary(v *verdict.Verdict) []byte {
	p := &page{}
	p.line("# Upgrade to Iceberg v3: %v\n\n%v\n", v.Verdict.Label(), v.Summary)
	for _, sentence := range v.Advice {
		p.line("%v\n", sentence)
	}
	p.actions(v)
	p.approval(v)
	for _, t := range v.Tables {
		p.line("## %v: %v\n\n%v\n", t.Name, t.Verdict.Label(), t.Copy)
		p.line("| Consumer | Engine | Does | Owner | Steps passed | Verdict |\n|---|---|---|---|--:|---|")
		for _, c := range t.Consumers {
			p.line(
				"| %v | %v | %v | %v | %v | %v |",
				c.Name, c.Engine, strings.Join(c.Does, ", "), c.Owner, c.Passed, c.Verdict.Label(),
			)
		}
		p.line("")
		for _, c := range t.Consumers {
			if c.Basis != "" {
				p.line("%v\n", c.Basis)
			}
		}
		for _, kind := range verdict.Kinds {
			p.items(kind, t.Items)
		}
		if len(t.Costs) > 0 {
			p.line("### What the upgrade buys\n")
			for i, row := range explain.Costs(t.Costs) {
				if p.line("| %v | %v | %v | %v |", row[0], row[1], row[2], row[3]); i == 0 {
					p.line("|---|---|---|---|")
				}
			}
			p.line("")
		}
		coverage := explain.Cover(t)
		p.line("### What was tested\n\n%v %v lists each.\n", coverage.Counts, verdict.FileName)
		p.list(coverage.Tested)
		if len(coverage.NotApplicable) > 0 {
			p.line("<details><summary>What was not tested because it does not apply, and why</summary>\n")
			p.list(coverage.NotApplicable)
			p.line("</details>\n")
		}
	}
	p.line("## How this was made\n")
	for _, e := range slices.Concat(v.Engines, v.Services) {
		p.line("- %v", strings.TrimSpace(e.ID+" "+e.Digest))
		if e.Build != "" {
			p.line("  - the team's own build, %v", e.Build)
		}
	}
	if v.Values {
		p.line("\n**This folder holds values from the tables**, and the engines' logs.")
	}
	p.line(
		"\nCheck this folder with `icetrial verify`. Unless it is signed with a key that you trust, that proves only its own consistency. To repeat the rehearsal:",
	)
	p.code(0, v.Repeat)
	return append(bytes.TrimSpace(p.Bytes()), '\n')
}

func (p *page) actions(v *verdict.Verdict) {
	if len(v.Actions) == 0 {
		return
	}
	p.line("## What to do\n")
	for i, a := range v.Actions {
		p.line("%v. **%v**", i+1, a.Do)
		for _, line := range explain.Lines(a) {
			text := "    - " + line.Label + ": " + escaped(line.Text)
			if line.Label == "" {
				text = "      - " + escaped(line.Text)
			}
			if line.Code != "" {
				text += " " + prose.Code(line.Code)
			}
			p.WriteString(text + "\n")
		}
	}
	p.line("\n%v", explain.Afterwards)
	p.code(0, v.Repeat)
}

// approval has all that an approver accepts.
func (p *page) approval(v *verdict.Verdict) {
	p.line(
		"## For approval\n\n%v. The upgrade cannot be undone. On the day, follow [the runbook](runbook.md).\n",
		explain.Tally(v),
	)
	p.line("| Table | Verdict | Snapshot | UUID | Why not GO |\n|---|---|---|---|---|")
	for _, t := range v.Tables {
		p.line("| %v | %v | %v | %v | %v |", t.Name, t.Verdict.Label(), explain.Snapshot(t), t.UUID, explain.Why(t))
	}
	p.line("")
	terms := explain.TermsOf(v)
	for _, condition := range terms.Conditions {
		p.line("**Condition:** %v\n", condition)
	}
	for _, w := range v.Waivers {
		p.line("**Waived:** %v, by %v, until %v: %v\n", w.Subject(), w.Name, w.Expires, w.Reason)
	}
	if len(terms.Warnings) > 0 {
		p.line("**Warnings**\n")
		p.list(terms.Warnings)
	}
	p.line("**What was not tested**\n")
	p.list(terms.NotTested)
	p.line("**This holds only for**\n")
	for _, line := range terms.Scope {
		p.line("- %v: %v", line.Label, line.Text)
	}
	p.line("")
}

func (p *page) list(lines []string) {
	for _, line := range lines {
		p.line("- %v", line)
	}
	p.line("")
}

func (p *page) items(kind verdict.Kind, all []verdict.Item) {
	items := slices.DeleteFunc(slices.Clone(all), func(item verdict.Item) bool { return item.Kind != kind })
	if len(items) == 0 {
		return
	}
	p.line("**%v**\n", explain.Title(kind))
	for _, item := range items[:min(len(items), shownItems)] {
		p.line("- %v", explain.Item(item))
		for i, step := range explain.Story(item) {
			p.line("  %v. %v", i+1, step)
		}
		for _, note := range explain.Notes(item) {
			p.line("  - %v", note)
		}
	}
	if more := len(items) - shownItems; more > 0 {
		p.line("- And %v more, in %v.", more, verdict.FileName)
	}
	p.line("")
}

// Runbook gives the steps of each table's upgrade.
func Runbook(v *verdict.Verdict) []byte {
	p := &page{}
	for _, t := range v.Tables {
		p.line("# Runbook: upgrade %v to Iceberg v3\n\nFrom rehearsal %v, whose verdict on this table is %v.",
			t.Name, v.Run, t.Verdict.Label())
		var phase verdict.Phase
		for i, step := range t.Runbook {
			if step.Phase != phase {
				phase = step.Phase
				p.line("\n## %v\n", phase)
			}
			p.line("%v. %v", i+1, step.Text)
			if step.Statement != "" {
				p.code(len(fmt.Sprint(i+1))+2, step.Statement)
			}
		}
		p.line("")
	}
	return append(bytes.TrimSpace(bytes.ReplaceAll(p.Bytes(), []byte("\n\n\n"), []byte("\n\n"))), '\n')
}
