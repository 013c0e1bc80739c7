package confirm

import (
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/verdict"
)

// approval is all that a confirmation takes from the evidence on a table.
type approval struct {
	name       string
	verdict    verdict.Answer
	conditions []verdict.Condition
	// uuid, formatVersion and metadata are as the rehearsal found them. They are empty if it could not reach the table.
	uuid          string
	formatVersion int
	metadata      string
	// team holds the table's consumers, as they were rehearsed.
	team *inventory.Inventory
	// explored holds the features that the search reached. Evidence from before the search has none.
	explored state.Set
	// withoutClaims is set for the first release's evidence.
	withoutClaims bool
}

func approvalsOf(e *evidence.Verified) (all []approval, _ error) {
	for _, facts := range e.Record.Tables {
		i := slices.IndexFunc(e.Verdict.Tables, func(t verdict.Table) bool { return t.Name == facts.Name })
		if i < 0 {
			return nil, fmt.Errorf("the evidence has no verdict on %s", facts.Name)
		}
		t := e.Verdict.Tables[i]
		all = append(all, approval{
			name: t.Name, verdict: t.Verdict, conditions: t.Conditions,
			uuid: t.UUID, formatVersion: t.FormatVersion, metadata: facts.Metadata,
			team: e.Record.For(facts).Inventory, withoutClaims: e.Record.Format < 2, explored: t.Explored,
		})
	}
	return all, nil
}
