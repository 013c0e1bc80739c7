package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Coverage sums up a table's claims for a reader. What is untested or failed stands in the items.
type Coverage struct {
	// Counts gives the number of claims in each status, and of the moves behind them.
	Counts string
	// Tested has a line for each consumer, one for the table, and one for the features that were searched.
	Tested []string
	// NotApplicable has a line for each claim that is.
	NotApplicable []string
}

var statusWords = map[verdict.Status]string{
	verdict.Shown: "passed", verdict.Failed: "failed", verdict.Untested: "not tested", verdict.Waived: "waived",
	verdict.NotApplicable: "not applicable",
}

// Cover is empty for a verdict that has no claims.
func Cover(t verdict.Table) (c Coverage) {
	counts, shown := map[verdict.Status]int{}, map[string][]string{}
	var consumers, parts []string
	for _, claim := range t.Claims {
		counts[claim.Status]++
		switch claim.Status {
		case verdict.Shown:
			consumers = lists.Union(consumers, claim.Consumer)
			shown[claim.Consumer] = lists.Union(shown[claim.Consumer], tested(claim))
		case verdict.NotApplicable:
			c.NotApplicable = append(c.NotApplicable, claim.ID+": "+claim.Reason+".")
		}
	}
	for _, status := range []verdict.Status{verdict.Shown, verdict.Failed, verdict.Untested, verdict.Waived, verdict.NotApplicable} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprint(counts[status], " ", statusWords[status]))
		}
	}
	if len(parts) > 0 {
		c.Counts = fmt.Sprintf("GO needs %s: %s.", prose.Count(len(t.Claims), "check"), prose.List(parts))
	}
	if t.Moves > 0 {
		c.Counts += fmt.Sprintf(" They took %s.", prose.Count(t.Moves, "test"))
	}
	c.Counts += loggedUse(t.Logged)
	for _, name := range consumers {
		c.Tested = append(c.Tested, cmp.Or(name, "The table")+": "+strings.Join(shown[name], "; ")+".")
	}
	if names := Features(t.Explored); len(names) > 0 {
		c.Tested = append(c.Tested, "Table features that the tests covered: "+strings.Join(names, ", ")+".")
	}
	return c
}

// Features names a table's features, apart from the types of its columns.
func Features(features state.Set) []string {
	return slices.DeleteFunc(features.Names(), func(name string) bool {
		return strings.HasSuffix(name, "-columns") && !slices.Contains(vocab.States, name)
	})
}

func tested(claim verdict.Claim) string {
	switch claim.Topic {
	case verdict.TeamCatalog:
		return claim.Reason
	case verdict.Source, verdict.Need, verdict.Adopted:
		return strings.ToLower(claim.About[:1]) + strings.TrimSuffix(claim.About[1:], ".")
	case verdict.Hosted:
		return claim.Subject + " by probe"
	case verdict.Ref:
		return "the branch or tag " + claim.Subject
	}
	text := claim.Subject + " in " + prose.Count(len(claim.Cells), "step")
	if claim.Size == string(record.Miniature) {
		text += ", none at full size"
	}
	return text
}
