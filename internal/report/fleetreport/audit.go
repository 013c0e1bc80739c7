package fleetreport

import (
	"io"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/fleet/watch"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/report"
	"github.com/icetrial/icetrial/internal/report/text"
	"github.com/icetrial/icetrial/internal/results"
)

// Audit prints the audit of one table in full, with its profile.
func Audit(w io.Writer, t watch.Table) error {
	if err := t.Audit.WriteText(w); err != nil {
		return err
	}
	out := text.NewPrinter(w)
	for _, d := range t.Damage {
		out.Say("\n%v: %v", d.Severity, strings.Join(d.Rules, ", "))
		showDamage(out, d)
	}
	if len(t.Damage) > 0 && t.Status != watch.Damaged {
		out.Say("\nAll of it is undone.")
	}
	return out.Flush()
}

func showDamage(out text.Printer, d watch.Damage) {
	for _, line := range d.Lines() {
		out.Say("    %v", line)
	}
	for _, repair := range d.Repair {
		if d.Where == watch.Current {
			out.Say("    To delete them again with %v, whose catalog is here called iceberg:", repair.Engine)
			for _, statement := range repair.Statements {
				out.Say("      %v", statement)
			}
		}
	}
}

// Watch prints the audit of several tables. A table with nothing to report gets no line.
func Watch(w io.Writer, r watch.Report) error {
	out, counts, commits, unread := text.NewPrinter(w), map[watch.Condition]int{}, 0, 0
	for _, t := range r.Tables {
		counts[t.Status], commits, unread = counts[t.Status]+1, commits+t.Checked, unread+t.Unread
		if len(t.Damage)+len(t.Warnings)+len(t.NotChecked) == 0 {
			continue
		}
		out.Say("%v: %v", t.Name, t.Status)
		for _, d := range t.Damage {
			if d.Acknowledged || d.Where == watch.Undone {
				out.Say(
					"  %v %v, %v: %v",
					d.Severity,
					d.ID,
					map[bool]string{true: "acknowledged", false: "undone"}[d.Acknowledged],
					strings.Join(d.Rules, ", "),
				)
				continue
			}
			out.Say("  %v %v: %v", d.Severity, d.ID, strings.Join(d.Rules, ", "))
			out.Say("    %v", audit.RuleByID(d.Findings[0].Rule).Harm)
			out.Say("    %v", d.Findings[0])
			showDamage(out, d)
		}
		for _, warning := range t.Warnings {
			out.Say("  warning %v: %v", warning.ID, warning.Text)
		}
		for _, reason := range t.NotChecked {
			out.Say("  not checked: %v", reason)
		}
		out.Say("")
	}
	var data string
	switch {
	case unread > 0:
		data = " The data of " + prose.Count(unread, "retained snapshot") + " has not been read."
	case commits > 0:
		data = " Their data was read."
	}
	out.Say("%v: %v sound, %v damaged, %v at risk, %v unknown. Checked %v.%v", prose.Count(len(r.Tables), "table"),
		counts[watch.Sound], counts[watch.Damaged], counts[watch.AtRisk], counts[watch.Unknown],
		prose.Count(commits, "new snapshot"), data)
	if slices.ContainsFunc(r.Tables, func(t watch.Table) bool {
		return slices.ContainsFunc(t.Warnings, func(w watch.Warning) bool { return w.Status() != results.StatusOK })
	}) {
		out.Say("To accept a warning, give its id to --acknowledge.")
	}
	return out.Flush()
}

// JUnit writes a test for each table. It has a failure exactly when the audit has status 1.
func JUnit(w io.Writer, r watch.Report) error {
	var tests []report.Test
	for _, t := range r.Tables {
		lines := slices.Clone(t.NotChecked)
		for _, d := range t.Damage {
			if d.Fails() {
				lines = slices.Concat(lines, []string{d.ID + ": " + d.Findings[0].String()}, d.Lines())
			}
		}
		for _, warning := range t.Warnings {
			lines = append(lines, "warning "+warning.ID+": "+warning.Text)
		}
		status := watch.Report{Tables: []watch.Table{t}}.Status()
		tests = append(
			tests,
			report.Test{Name: t.Name, Status: status, Message: string(t.Status), Text: strings.Join(lines, "\n")},
		)
	}
	return report.JUnitSuite(w, "audit", tests)
}
