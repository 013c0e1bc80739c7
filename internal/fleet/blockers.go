package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/rehearsal"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
)

// Blocker is something that is likely to keep a table's rehearsal from GO.
type Blocker struct {
	// Kind is known-fault, platform-limit, unknown-client, unlisted-writer, no-consumer, broken-rule or not-readable.
	Kind string `json:"kind"`
	// ID names the fault, the limit or the rule.
	ID string `json:"id"`
	// Consumer and Engine are empty for a blocker that is the table's own.
	Consumer string `json:"consumer,omitempty"`
	Engine   string `json:"engine,omitempty"`
	About    string `json:"about"`
	// Remedies are those that a rehearsal can try as a condition.
	Remedies []string `json:"remedies,omitempty"`
}

func (b Blocker) String() string {
	if b.Consumer == "" {
		return b.ID
	}
	return b.Consumer + ": " + b.ID
}

// Words says what it is in a sentence.
func (b Blocker) Words() string {
	if b.Consumer == "" {
		return b.About
	}
	return b.Consumer + " on " + b.Engine + ": " + b.About
}

func blockersOf(team *rehearsal.Team, inv *inventory.Inventory, s *rehearsal.Subject, now time.Time) (all []Blocker) {
	for _, e := range team.Exposures(s) {
		all = append(all, Blocker{"known-fault", e.ID, e.Consumer, e.Version, e.About, e.Remedies})
	}
	for _, c := range inv.Hosted {
		for _, item := range team.Limits(s, c, now) {
			all = append(
				all,
				Blocker{Kind: "platform-limit", ID: item.ID, Consumer: c.Name, Engine: c.Engine, About: item.Summary},
			)
		}
	}
	own := func(kind, id, about string) { all = append(all, Blocker{Kind: kind, ID: id, About: about}) }
	for _, c := range inv.Unknown {
		const kind, about = "unknown-client", "Nobody has said which engine this client runs."
		all = append(all, Blocker{Kind: kind, ID: kind, Consumer: c.Name, Engine: c.Engine, About: about})
	}
	for _, c := range inv.Unaccounted(s.Commits) {
		if id := "unlisted-writer:" + c.ID(); !slices.ContainsFunc(all, func(b Blocker) bool { return b.ID == id }) {
			own("unlisted-writer", id, "No consumer accounts for "+c.String()+".")
		}
	}
	if !inv.InUse() {
		own("no-consumer", "no-consumer", "No consumer is listed for this table.")
	}
	for _, b := range s.Broken {
		if b.Severity == audit.Harm {
			own("broken-rule", b.Rule,
				fmt.Sprintf("The table breaks the format rule %s, in %s.", b.Rule, prose.Count(b.Count, "place")))
		}
	}
	for _, gap := range s.Gaps {
		own("not-readable", gap.ID, gap.Summary)
	}
	return all
}

// Change is one consumer, or one trouble of the tables' own, with the tables that it holds up.
type Change struct {
	Consumer string `json:"consumer,omitempty"`
	Engine   string `json:"engine,omitempty"`
	// Blocks counts the blocked tables that it concerns, and Unblocks those that nothing else blocks.
	Blocks   int `json:"blocks"`
	Unblocks int `json:"unblocks"`
	// Reasons holds each of its blockers once.
	Reasons []Blocker `json:"reasons"`
}

func changes(tables []Table) []Change {
	byParty := map[[2]string]*Change{}
	for _, t := range tables {
		parties := map[*Change]bool{}
		for _, b := range t.Blockers {
			party := [2]string{b.Consumer}
			if b.Consumer == "" {
				party[1] = b.ID
			}
			if t.Status != Blocked {
				continue
			}
			c := cmp.Or(byParty[party], &Change{Consumer: b.Consumer, Engine: b.Engine})
			if !slices.ContainsFunc(c.Reasons, func(other Blocker) bool { return other.ID == b.ID }) {
				c.Reasons = append(c.Reasons, b)
			}
			byParty[party], parties[c] = c, true
		}
		for c := range parties {
			if c.Blocks++; len(parties) == 1 {
				c.Unblocks++
			}
		}
	}
	all := []Change{}
	for c := range maps.Values(byParty) {
		all = append(all, *c)
	}
	slices.SortFunc(all, func(a, b Change) int {
		return cmp.Or(b.Unblocks-a.Unblocks, b.Blocks-a.Blocks,
			cmp.Compare(a.Reasons[0].String(), b.Reasons[0].String()))
	})
	return all
}
