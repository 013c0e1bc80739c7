package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/verdict"
)

// Terms is what an approver accepts by signing. Each sentence stands once, with its tables.
type Terms struct {
	Conditions, Warnings, NotTested []string
	// Scope names the versions and the run.
	Scope []Line
}

// outlooks say why an item does not stand in the way, where no heading names its kind.
var outlooks = map[verdict.Kind]string{
	verdict.ExistingRisk: " This can happen on v2 too.", verdict.NotToUse: " A condition rules this out.",
}

// TermsOf gathers them from all the tables.
func TermsOf(v *verdict.Verdict) Terms {
	items := func(kinds ...verdict.Kind) []string {
		return once(v, func(t verdict.Table) (texts []string) {
			for _, item := range OfKind(t, kinds...) {
				texts = append(texts, Item(item)+outlooks[item.Kind])
			}
			return texts
		})
	}
	conditions := once(v, func(t verdict.Table) (texts []string) {
		for _, c := range t.Conditions {
			texts = append(texts, c.Text)
		}
		return texts
	})
	if len(conditions) == 0 { // Evidence of the first release has them only for the whole.
		for _, c := range v.Conditions {
			conditions = append(conditions, c.Text)
		}
	}
	return Terms{
		Conditions: conditions,
		Warnings:   items(verdict.ExistingRisk, verdict.NotToUse, verdict.GetsWorse, verdict.Warning),
		NotTested: slices.Concat(
			items(verdict.StandInFault, verdict.AlreadyBroken, verdict.NotTested), once(v, leftOut),
			[]string{"Any job, operation or column type that the inventory and the tables do not have."},
		),
		Scope: scope(v),
	}
}

// leftOut words the rows and the logged statements that a table's rehearsal did without.
func leftOut(t verdict.Table) (texts []string) {
	if t.Sampled {
		texts = append(texts, "The files outside the sample that was copied.")
	}
	if t.Logged != nil && len(t.Logged.Rest)+t.Logged.Unreadable > 0 {
		texts = append(texts, strings.TrimSpace(loggedUse(t.Logged)))
	}
	return texts
}

func scope(v *verdict.Verdict) []Line {
	var engines, services []string
	jobs := map[string][]string{}
	for _, t := range v.Tables {
		for _, c := range t.Consumers {
			engines, jobs[c.Engine] = lists.Union(engines, c.Engine), lists.Union(jobs[c.Engine], c.Name)
		}
	}
	for i, engine := range engines {
		engines[i] = fmt.Sprintf("%s (%s)", engine, strings.Join(jobs[engine], ", "))
	}
	for _, s := range v.Services {
		services = append(services, s.Label())
	}
	run := fmt.Sprintf("%s of %s, by icetrial %s", v.Run, v.Started.UTC().Format("2006-01-02 15:04 UTC"), v.Icetrial)
	if len(services) > 0 {
		run += ", on " + prose.List(services)
	}
	return []Line{
		{Label: "Engines", Text: strings.Join(engines, "; ")},
		{Label: "v3 features", Text: cmp.Or(strings.Join(v.Needs, ", "), "none is needed")},
		{Label: "Rehearsal", Text: run},
	}
}

// Snapshot names the state of a table that was rehearsed.
func Snapshot(t verdict.Table) string {
	switch {
	case t.FormatVersion == 0:
		return "not read"
	case t.Snapshot == 0:
		return fmt.Sprintf("none, on v%d", t.FormatVersion)
	}
	return fmt.Sprintf("%d, on v%d", t.Snapshot, t.FormatVersion)
}

func once(v *verdict.Verdict, of func(verdict.Table) []string) (texts []string) {
	tables := map[string][]string{}
	for _, t := range v.Tables {
		for _, text := range of(t) {
			if tables[text] == nil {
				texts = append(texts, text)
			}
			tables[text] = lists.Union(tables[text], t.Name)
		}
	}
	for i, text := range texts {
		where := strings.Join(tables[text], ", ")
		if n := len(tables[text]); n == len(v.Tables) && n > 2 {
			where = fmt.Sprintf("all %d tables", n)
		}
		texts[i] = text + " Applies to " + where + "."
	}
	return texts
}
