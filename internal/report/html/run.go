package html

import (
	"io"
	"slices"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/report"
	"github.com/icetrial/icetrial/internal/results"
)

type runPage struct {
	*results.Results
	Answer   answer
	Cards    []report.Card
	Groups   []findingGroup
	Stale    []string
	Matrix   *report.Matrix
	Grid     report.Grid
	Explorer explorer
}

type findingGroup struct {
	Title, Lead string
	Findings    []findingView
}

type findingView struct {
	results.Finding
	// Title and AllOnV2 are of all its cells.
	Title, AllOnV2 string
	Facts          []report.Fact
	// Script is the path of its statements, where there is a history to take them from.
	Script string
}

// Run renders a run. Without its history, timelines have outcomes but no statements or files.
func Run(w io.Writer, r *results.Results, h *history.History) error {
	p := runPage{
		Results: r, Answer: newAnswer(r.Status, report.Conclusion(r)), Stale: report.StaleLines(r),
		Cards: report.Cards(r), Matrix: report.NewMatrix(r), Grid: report.NewGrid(r),
		Groups: []findingGroup{
			{Title: "New", Lead: "No known fault explains these."},
			{Title: "Silent harm", Lead: "The table or the answer is wrong, and no error says so."},
			{
				Title: "Broken rules",
				Lead:  "The rows are right today, but another engine may reject or misread the files.",
			},
			{Title: "Errors", Lead: "The engine raised an error or died."},
		},
	}
	for _, f := range r.Findings {
		view, group := findingView{
			Finding: f,
			Title:   report.Title(r, f),
			AllOnV2: report.OnV2Of(r, f),
			Facts:   report.Facts(r, f),
		}, 3
		switch {
		case f.Known == "":
			group = 0
		case f.Outcome.Silent():
			group = 1
		case f.Outcome == results.Nonconforming:
			group = 2
		}
		if h != nil {
			view.Script = report.ScriptName(f)
		}
		p.Groups[group].Findings = append(p.Groups[group].Findings, view)
	}
	// A pass with known silent faults must not look like an all-clear.
	if p.Answer.Tone == "good" && len(p.Groups[1].Findings) > 0 {
		p.Answer.Tone = "mixed"
	}
	p.Groups = slices.DeleteFunc(p.Groups, func(g findingGroup) bool { return len(g.Findings) == 0 })
	p.Explorer.add("", r, h, nil)
	return render(w, "run.html", p)
}
