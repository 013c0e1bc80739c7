package html

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/verdict"
)

type rehearsalPage struct {
	*verdict.Verdict
	explain.Terms
	Answer answer
	// Tables come with the worst first.
	Tables []tableView
}

type tableView struct {
	verdict.Table
	Groups []itemGroup
	// Waived holds the consumers whose answer rests on a waiver.
	Waived map[string]bool
	Phases []phaseView
}

type itemGroup struct {
	Kind  verdict.Kind
	Items []itemView
}

type itemView struct{ verdict.Item }

type phaseView struct {
	// Start is the number of its first step, as runbook.md has it.
	Start int
	Steps []verdict.Step
}

// Source says how the item is known, unless its kind says so already.
func (i itemView) Source() string {
	switch {
	case i.Basis != verdict.Measured:
		return string(i.Basis)
	case i.Kind == verdict.NotTested || i.Kind == verdict.Warning:
		return ""
	case i.OnCopy:
		return "seen on the copy"
	}
	return "seen on a table like the copy"
}

// span is a part of a sentence. Code stands between backquotes there.
type span struct {
	Text string
	Code bool
}

func spans(sentence string) (all []span) {
	if strings.Count(sentence, "`")%2 != 0 {
		return []span{{Text: sentence}}
	}
	for i, text := range strings.Split(sentence, "`") {
		all = append(all, span{text, i%2 == 1})
	}
	return all
}

// Rehearsal renders a verdict, to read and to print for signing. The same input gives the same bytes, so the page has
// no script and no packed data.
func Rehearsal(w io.Writer, v *verdict.Verdict) error {
	p := rehearsalPage{
		Verdict: v, Terms: explain.TermsOf(v), Answer: newAnswer(v.Verdict.Status(), v.Verdict.Label()+". "+v.Summary),
	}
	if v.Verdict == verdict.Go && len(v.Waivers) > 0 {
		p.Answer.Tone, p.Answer.Headline = "mixed", p.Answer.Headline+", with waivers"
	}
	for _, t := range v.Tables {
		p.Tables = append(p.Tables, newTableView(t))
	}
	rank := func(t tableView) int {
		return slices.Index([]verdict.Answer{verdict.NoGo, verdict.Incomplete, verdict.Go}, t.Verdict)
	}
	slices.SortStableFunc(p.Tables, func(a, b tableView) int { return cmp.Compare(rank(a), rank(b)) })
	return render(w, "rehearsal.html", p)
}

func newTableView(t verdict.Table) tableView {
	view := tableView{Table: t, Waived: map[string]bool{}}
	for i, item := range t.Items {
		for _, name := range item.Consumers {
			view.Waived[name] = view.Waived[name] || item.Waiver != nil
		}
		if i == 0 || t.Items[i-1].Kind != item.Kind {
			view.Groups = append(view.Groups, itemGroup{Kind: item.Kind})
		}
		group := &view.Groups[len(view.Groups)-1]
		group.Items = append(group.Items, itemView{item})
	}
	if t.Verdict != verdict.Go {
		return view
	}
	for i, step := range t.Runbook {
		if i == 0 || t.Runbook[i-1].Phase != step.Phase {
			view.Phases = append(view.Phases, phaseView{Start: i + 1})
		}
		phase := &view.Phases[len(view.Phases)-1]
		phase.Steps = append(phase.Steps, step)
	}
	return view
}
