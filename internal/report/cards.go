package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Rating says how one kind of ordinary work fares with an engine on v3.
type Rating string

// The ratings.
const (
	// Safe needs a step that passed, and no fault but errors in special cases.
	Safe Rating = "safe"
	// Unsafe is silent harm, and Fails an error, on ordinary tables.
	Unsafe Rating = "unsafe"
	Fails  Rating = "fails"
	// Risky is silent harm in special cases only.
	Risky      Rating = "unsafe in special cases"
	NotOffered Rating = "not offered"
	NotTested  Rating = "not tested"
)

// Age says whether the upgrade brings a fault.
type Age string

// The ages.
const (
	NewOnV3    Age = "new on v3"
	OnV2Too    Age = "on v2 too"
	Uncompared Age = "not compared with v2"
)

var ages = []Age{NewOnV3, OnV2Too, Uncompared}

// Card answers, for one version of an engine, whether it is safe for what a team does.
type Card struct {
	history.Engine
	// Work has an entry for each of vocab.KindsOfWork.
	Work []Work
	// Faults come with those of ordinary tables first, and then by harm.
	Faults []Fault
}

// Work is one kind of ordinary work.
type Work struct {
	Kind   string
	Rating Rating
	// Faults names those that decide the rating, and Lesser the other silent or ordinary ones that the upgrade brings.
	Faults map[Age][]string
	Lesser []string
	// Special counts the errors in special cases.
	Special int
	// Lacks names the operations of this kind that the engine does not offer.
	Lacks []string
}

// Fault is a known fault or a new finding, for a reader who has not seen the cells.
type Fault struct {
	results.Fault
	// Finding is nil for a known fault that this run did not meet.
	Finding *results.Finding
	OnV2    string
	Age     Age
}

// Harm says what the fault does.
func (f Fault) Harm() string {
	return cmp.Or(map[results.Outcome]string{
		results.Corrupt: "damages the table, with no error", results.Wrong: "gives wrong rows, with no error",
		results.Nonconforming: "breaks a format rule; the rows are right", results.Crashed: "crashes",
	}[f.Outcome], "fails with an error")
}

// Cards returns one for each of a run's engines. They count the known faults that the run did not try too, so that a
// short run does not look safer than a long one.
func Cards(r *results.Results) (cards []Card) {
	for _, engine := range r.Engines {
		card := Card{Engine: engine, Faults: faultsOf(r, engine.ID)}
		for _, kind := range vocab.KindsOfWork {
			card.Work = append(card.Work, card.rate(r, kind))
		}
		cards = append(cards, card)
	}
	return cards
}

func faultsOf(r *results.Results, engine string) (all []Fault) {
	for _, listed := range r.Faults {
		switch {
		case listed.Engine != engine:
		case listed.OnV2:
			all = append(all, Fault{Fault: listed, OnV2: "listed as failing on v2 too", Age: OnV2Too})
		default:
			all = append(all, Fault{Fault: listed, OnV2: "not tried in this run", Age: Uncompared})
		}
	}
	for i, finding := range r.Findings {
		if finding.Engine != engine {
			continue
		}
		s := spreadOf(r, finding)
		at := slices.IndexFunc(all, func(f Fault) bool { return f.ID == finding.Known })
		if at < 0 {
			// Nothing says that it takes more than the operations in which it showed.
			at, all = len(all), append(all, Fault{Fault: results.Fault{
				Engine:  engine,
				ID:      cmp.Or(finding.Known, finding.ID),
				About:   cmp.Or(finding.About, Title(r, finding)+"."),
				Outcome: finding.Outcome,
				Work:    s.operations,
				When:    "seen in " + prose.List(s.operations) + "; what else it takes is not known",
			}})
		} else if len(all[at].Work) == 0 && !all[at].Special {
			all[at].Work = s.operations
		}
		// Of a fault's findings, one that the upgrade brings speaks for all.
		if all[at].Finding == nil || slices.Index(ages, s.age()) < slices.Index(ages, all[at].Age) {
			all[at].Finding, all[at].OnV2, all[at].Age = &r.Findings[i], s.onV2(), s.age()
		}
		if finding.Outcome.Silent() && !all[at].Outcome.Silent() {
			all[at].Outcome = finding.Outcome
		}
		// What this run measured outranks what is listed.
		if len(finding.Remedies) > 0 {
			all[at].Remedy = helpful(finding.Remedies)
		}
	}
	order := func(f Fault) []int {
		return []int{map[bool]int{true: 1}[f.Special || f.Outcome == results.Nonconforming], f.Outcome.Rank()}
	}
	slices.SortStableFunc(all, func(a, b Fault) int { return slices.Compare(order(a), order(b)) })
	return all
}

func helpful(remedies []results.MeasuredRemedy) string {
	var advice []string
	for _, remedy := range remedies {
		if remedy.Helps {
			advice = append(advice, remedy.Advice)
		}
	}
	return strings.Join(advice, " ")
}

// Behind returns the faults that decide the rating of some work, those that the upgrade brings first.
func (c Card) Behind(w Work) (faults []Fault) {
	for _, id := range slices.Concat(w.Faults[NewOnV3], w.Lesser, w.Faults[Uncompared], w.Faults[OnV2Too]) {
		faults = append(faults, c.Faults[slices.IndexFunc(c.Faults, func(f Fault) bool { return f.ID == id })])
	}
	return faults
}

func (c Card) rate(r *results.Results, kind string) Work {
	w := Work{Kind: kind, Faults: map[Age][]string{}}
	ofKind := func(operation string) bool { return vocab.KindOfWork(operation) == kind }
	for _, f := range c.Faults {
		concerns := len(f.Work) == 0 || slices.ContainsFunc(f.Work, func(work string) bool {
			return ofKind(work) || strings.HasPrefix(work, vocab.Read+"-") && ofKind(vocab.Read)
		})
		switch {
		case !concerns || f.Outcome == results.Nonconforming:
		case f.rating() == Safe:
			w.Special++
		// The faults come worst first.
		case w.Rating == "" || w.Rating == f.rating():
			w.Rating, w.Faults[f.Age] = f.rating(), append(w.Faults[f.Age], f.ID)
		case f.Age == NewOnV3:
			w.Lesser = append(w.Lesser, f.ID)
		}
	}
	outcomes, said, unsaid := map[results.Outcome]bool{}, map[string]bool{}, map[string]bool{}
	for i := range r.Cells {
		cell := &r.Cells[i]
		rightlyRefused := cell.Outcome == results.OK && cell.Error != ""
		if cell.Engine == c.ID && cell.FormatVersion >= 3 && ofKind(cell.Operation) && !rightlyRefused {
			outcomes[cell.Outcome] = true
			said[cell.Operation] = said[cell.Operation] || cell.Outcome.Judged()
			unsaid[cell.Operation] = unsaid[cell.Operation] || cell.Outcome == results.Unsupported
		}
	}
	maps.DeleteFunc(unsaid, func(operation string, unsupported bool) bool { return !unsupported || said[operation] })
	w.Lacks = slices.Sorted(maps.Keys(unsaid))
	passed, open := outcomes[results.OK] || outcomes[results.Nonconforming], outcomes[results.Inconclusive]
	switch {
	case w.Rating == Unsafe || w.Rating == Fails:
	case !passed && !open && len(w.Lacks) > 0 && len(w.Lacks) == len(said):
		w.Rating, w.Faults, w.Special = NotOffered, nil, 0
	case w.Rating == Risky:
	case passed && !open:
		w.Rating = Safe
	default:
		w.Rating = NotTested
	}
	return w
}

// rating is the best that work which can meet the fault may have.
func (f Fault) rating() Rating {
	switch {
	case f.Outcome.Silent() && f.Special:
		return Risky
	case f.Outcome.Silent():
		return Unsafe
	case f.Special:
		return Safe
	}
	return Fails
}

// Brief is the rating, and whether the upgrade is to blame for it, if the run can tell.
func (w Work) Brief() string {
	switch {
	case len(w.Faults[NewOnV3])+len(w.Lesser) > 0:
		return string(w.Rating) + " (worse on v3)"
	case len(w.Faults[OnV2Too]) > 0 && len(w.Faults[Uncompared]) == 0:
		return string(w.Rating) + " (as on v2)"
	}
	return string(w.Rating)
}

// Exceptions says what a safe rating leaves out.
func (w Work) Exceptions() string {
	if w.Rating != Safe || w.Special == 0 {
		return ""
	}
	return "except for errors in " + prose.Count(w.Special, "special case")
}

// Count says how many faults the engine has, and how many of them are silent.
func (c Card) Count() string {
	silent := len(slices.DeleteFunc(slices.Clone(c.Faults), func(f Fault) bool { return !f.Outcome.Silent() }))
	return fmt.Sprintf("%s, %d silent", prose.Count(len(c.Faults), "fault"), silent)
}

// Ordinary says what the ratings are of.
const Ordinary = "Unsafe means wrong or lost rows with no error. A special case needs a certain column type or value, " +
	"an uncommon feature, or one other engine's files. The ratings count every known fault, tried in this run or not."
