package verdict

import (
	"slices"

	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
)

// Kind is what an item means for the team.
type Kind string

// The kinds.
const (
	SilentDamage Kind = "silent-damage"
	StopsWorking Kind = "stops-working"
	// StandInFault is a failure of the open-source release that a hosted platform ships.
	StandInFault  Kind = "stand-in-fault"
	AlreadyBroken Kind = "already-broken"
	NotTested     Kind = "not-tested"
	// ExistingRisk is a failure that can happen today too, so that the upgrade is not its cause.
	ExistingRisk Kind = "existing-risk"
	// NotToUse is a failure in a form that only v3 has and that the team does not need. A condition rules the form out.
	NotToUse Kind = "not-to-use"
	// GetsWorse is work that stays right, but conflicts or costs more than it does today.
	GetsWorse Kind = "gets-worse"
	Warning   Kind = "warning"
)

// Kinds lists the kinds, worst first.
var Kinds = []Kind{
	SilentDamage,
	StopsWorking,
	StandInFault,
	AlreadyBroken,
	NotTested,
	ExistingRisk,
	NotToUse,
	GetsWorse,
	Warning,
}

// Basis says how an item is known.
type Basis string

// The bases.
const (
	Measured   Basis = "measured"
	Documented Basis = "documented"
	// Supplied rests on what the user wrote or handed in.
	Supplied Basis = "supplied"
)

// Item is one thing that the approver should know.
type Item struct {
	// ID is unique within a table, and the same when the rehearsal is repeated.
	ID    string `json:"id"`
	Kind  Kind   `json:"kind"`
	Basis Basis  `json:"basis"`
	// Consumers is empty for an item about the table as a whole.
	Consumers []string `json:"consumers,omitempty"`
	Summary   string   `json:"summary"`
	// Engine is the one that failed, and Harm says in the present tense what that does to whose rows.
	Engine string `json:"engine,omitempty"`
	Harm   string `json:"harm,omitempty"`
	// Witness is the shortest history that was seen to end in it.
	Witness []Move `json:"witness,omitempty"`
	// Rows gives the rows that differed, if the evidence keeps values.
	Rows []string `json:"rows,omitempty"`
	// Known and About are the id and the description of the known fault whose symptom it has.
	Known string `json:"known,omitempty"`
	About string `json:"about,omitempty"`
	// PassesFrom is the lowest later version of the engine that is measured to pass that fault, as NAME@VERSION.
	PassesFrom string `json:"passes_from,omitempty"`
	// OnCopy is set if the witness is of the table's own copy.
	OnCopy    bool     `json:"on_copy,omitempty"`
	Scenarios []string `json:"scenarios,omitempty"`
	// Example is the id of a cell in results.json.
	Example  string   `json:"example,omitempty"`
	Remedies []Remedy `json:"remedies,omitempty"`
	// Final is set on a gap that no waiver can cover, such as a search that was cut short.
	Final  bool              `json:"final,omitempty"`
	Waiver *inventory.Waiver `json:"waiver,omitempty"`

	// Cause is equal for observations of one thing. It makes the ID of an item that is given none.
	Cause string `json:"-"`
	// UnlessSet holds the settings that avoid its known fault.
	UnlessSet map[string]string `json:"-"`
	// Claim is set on an item that says that none of a claim's steps passed.
	Claim string `json:"-"`
	// Fixes are those that only the item's maker can know of. The action list adds the others.
	Fixes []Fix `json:"-"`
}

// Runbook is the consumer of a witness's steps that the runbook asks for.
const Runbook = "runbook"

// Move is one step of a witness.
type Move struct {
	Consumer  string `json:"consumer"`
	Engine    string `json:"engine"`
	Operation string `json:"operation"`
	Form      string `json:"form,omitempty"`
	// Need is set on a step of the runbook that only brings that need about.
	Need string `json:"need,omitempty"`
	// Choice is set on a form that the consumer can give up.
	Choice bool `json:"choice,omitempty"`
	// Meanwhile holds the moves that land while this one's commit is held.
	Meanwhile []Move `json:"meanwhile,omitempty"`
	// Cached is set if the engine has kept the table since before the upgrade.
	Cached bool `json:"cached,omitempty"`
}

// Remedy is a change that was searched, to see whether it avoids an item's failure.
type Remedy struct {
	// Its Scenario is the remedy's name, or empty for another kind of change.
	results.MeasuredRemedy
	// Adoptable is set if the inventory can ask for it.
	Adoptable bool `json:"adoptable,omitempty"`
}

// Allows returns the best answer that the item leaves open. No waiver lifts a NO-GO.
func (i Item) Allows() Answer {
	switch {
	case i.Kind == SilentDamage || i.Kind == StopsWorking:
		return NoGo
	case slices.Contains([]Kind{ExistingRisk, NotToUse, GetsWorse, Warning}, i.Kind) || i.Waiver != nil:
		return Go
	}
	return Incomplete
}
