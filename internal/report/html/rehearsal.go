package html

import (
	"io"
	"slices"

	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/verdict"
)

type rehearsalPage struct {
	*verdict.Verdict
	decision
	Answer answer
	Tables []tableView
}

type tableView struct {
	verdict.Table
	Groups []itemGroup
	// Waived holds the consumers whose answer rests on a waiver.
	Waived map[string]bool
}

type itemGroup struct {
	Kind  verdict.Kind
	Items []itemView
}

type itemView struct {
	verdict.Item
	// Steps are the writes that lead to the example, and the example itself.
	Steps []results.Cell
}

// Source says how the item is known, unless its kind says so already.
func (i itemView) Source() string {
	switch {
	case i.Basis != verdict.Measured:
		return string(i.Basis)
	case i.Kind == verdict.NotTested || i.Kind == verdict.Warning:
		return ""
	case i.OnCopy:
		return "measured on the copy"
	}
	return "measured on a table that stands for the copy"
}

// Rehearsal renders a verdict, to read and to print for signing. The same input gives the same bytes,
// so the page has no script and no packed data. It shows no row, statement or message of the results.
func Rehearsal(w io.Writer, v *verdict.Verdict, r *results.Results) error {
	p := rehearsalPage{
		Verdict:  v,
		decision: newDecision(v),
		Answer:   newAnswer(v.Verdict.Status(), v.Verdict.Label()+". "+v.Summary),
	}
	if v.Verdict == verdict.Go && len(v.Waivers) > 0 {
		p.Answer.Tone, p.Answer.Headline = "mixed", p.Answer.Headline+", with waivers"
	}
	cases := map[string][]results.Cell{}
	for _, cells := range judge.Cases(r.Cells) {
		for i := range cells {
			cases[cells[i].ID] = cells[:i+1]
		}
	}
	for _, t := range v.Tables {
		view := tableView{Table: t, Waived: map[string]bool{}}
		for _, item := range t.Items {
			for _, name := range item.Consumers {
				view.Waived[name] = view.Waived[name] || item.Waiver != nil
			}
			if len(view.Groups) == 0 || view.Groups[len(view.Groups)-1].Kind != item.Kind {
				view.Groups = append(view.Groups, itemGroup{Kind: item.Kind})
			}
			steps := slices.DeleteFunc(slices.Clone(cases[item.Example]), func(c results.Cell) bool {
				return c.ID != item.Example && (c.Operation == "read" || c.Operation == "require")
			})
			group := &view.Groups[len(view.Groups)-1]
			group.Items = append(group.Items, itemView{item, steps})
		}
		p.Tables = append(p.Tables, view)
	}
	return render(w, "rehearsal.html", p)
}
