package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/observe"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Costs returns what the upgrade buys as a table, whose first row has the headings.
func Costs(costs []verdict.Cost) [][4]string {
	rows := [][4]string{{"Work", "On v2", "On v3", "v3 is"}}
	wrote := func(c history.Cost) string {
		return fmt.Sprintf("%s in %s; %s to open", humanize.Bytes(uint64(max(c.Bytes, 0))),
			prose.Count(c.Files, "file"), prose.Count(c.DeleteFiles, "delete file"))
	}
	for _, c := range costs {
		work := cmp.Or(c.Job, vocab.EngineName(c.Engine)+"'s "+c.Operation)
		for _, change := range c.Turns.Changes() {
			how := map[bool]string{true: "worse in ", false: "better in "}[change.Grows]
			rows = append(rows, [4]string{work, change.V2, change.V3, how + change.Measure})
		}
		if len(c.Turns.V3) > 0 {
			continue
		}
		var sides []string
		if better := worse(c.V3, c.V2); len(better) > 0 {
			sides = append(sides, "better in "+prose.List(better))
		}
		if len(c.Worse) > 0 {
			sides = append(sides, "worse in "+prose.List(c.Worse))
		}
		if c.SwitchesMode {
			sides = append(sides, "with merge-on-read, which v2 has too")
		}
		rows = append(rows, [4]string{work, wrote(c.V2), wrote(c.V3), cmp.Or(strings.Join(sides, "; "), "the same")})
	}
	return rows
}

// costs pairs, for each operation, what it wrote to the copy today with what it wrote right after the runbook.
// The times of single runs say too little, so only jobs and reads, which ran in turns, are given one.
func (t explained) costs() (costs []verdict.Cost) {
	first := func(m team.Move, today bool) *history.Cost {
		for _, trial := range t.Trials {
			isFirst := trial.Earlier == nil || trial.Earlier.Move.Runbook && trial.Earlier.Move.Need == ""
			alone := isFirst &&
				!slices.ContainsFunc(trial.Earlier.History(), func(o *observe.Trial) bool { return !o.Move.Runbook })
			if trial.Today != today || !alone || !trial.OnCopy() || trial.Aside != "" || !trial.Passed() ||
				trial.Move.ID() != m.ID() {
				continue
			}
			if e := t.History.Events[trial.Steps[len(trial.Steps)-1].Event]; e != nil && e.Write != nil {
				return e.Write.Cost
			}
		}
		return nil
	}
	switches := slices.ContainsFunc(t.Facts.Runbook, func(m team.Move) bool { return m.Form == team.MergeOnRead })
	for _, trial := range t.Trials {
		m := trial.Move
		for _, cell := range trial.Steps {
			e := t.History.Events[cell.Event]
			measured := slices.ContainsFunc(costs, func(c verdict.Cost) bool {
				return c.Engine == m.Engine && c.Operation == m.Operation && c.Job == m.Job
			})
			if e != nil && !measured && len(e.Turns.Changes()) > 0 {
				costs = append(
					costs,
					verdict.Cost{Engine: m.Engine, Operation: m.Operation, Job: m.Job, Turns: e.Turns},
				)
			}
		}
		weighed := slices.ContainsFunc(
			costs,
			func(c verdict.Cost) bool { return c.Engine == m.Engine && c.Operation == m.Operation },
		)
		if weighed || !trial.Today || trial.Earlier != nil || !vocab.WritesFiles(m.Operation) {
			continue
		}
		if before, after := first(m, true), first(m, false); before != nil && after != nil {
			costs = append(costs, verdict.Cost{
				Engine: m.Engine, Operation: m.Operation, V2: *before, V3: *after, Worse: worse(*before, *after),
				SwitchesMode: switches && vocab.Is(m.Operation, vocab.RowLevel),
			})
		}
	}
	return costs
}

func worse(v2, v3 history.Cost) (measures []string) {
	// Two writes of the same rows differ a little, in the names and statistics that they hold.
	if v3.Bytes > v2.Bytes+v2.Bytes/50 {
		measures = append(measures, "bytes")
	}
	if v3.Files > v2.Files {
		measures = append(measures, "files")
	}
	if v3.DeleteFiles > v2.DeleteFiles {
		measures = append(measures, "delete files to open")
	}
	return measures
}
