// Package verdict decides a rehearsal. docs/rehearse.md gives the rules, and docs/evidence.md the files.
//
// A rehearsal only records: the claims that GO needs in a Record, and the trial in a history. Decide is a pure
// function of the two, so that anyone can reach the verdict again from the evidence, with no engine and no source.
package verdict

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/fileformat"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
)

// Format is the version of verdict.json.
const Format = 1

// Rules is the version of the rules that decide. Raise it with any change that could give a stored record and history
// another answer, so that evidence from before asks for a new rehearsal and is not taken for a forgery.
const Rules = 2

// FileName is the verdict in an evidence folder.
const FileName = "verdict.json"

// Answer is the verdict on everything, on one table, or on one consumer of it.
type Answer string

// The answers.
const (
	Go         Answer = "go"
	NoGo       Answer = "no-go"
	Incomplete Answer = "incomplete"
)

// Label spells the answer for people: GO, NO-GO or INCOMPLETE.
func (a Answer) Label() string { return strings.ToUpper(string(a)) }

// Status is the exit status that the answer earns.
func (a Answer) Status() int {
	switch a {
	case Go:
		return results.StatusOK
	case NoGo:
		return results.StatusFindings
	}
	return results.StatusCannotSay
}

// Verdict is a decided rehearsal. It holds no value of a table unless Values is set.
type Verdict struct {
	Format int `json:"format"`
	// Rules is the version of the rules that decided it.
	Rules   int    `json:"rules"`
	Verdict Answer `json:"verdict"`
	// Summary gives the main reason in a sentence.
	Summary string `json:"summary"`
	// Advice holds sentences that bear on the decision but not on the answer, such as to stay on v2.
	Advice   []string  `json:"advice,omitempty"`
	Run      string    `json:"run"`
	Started  time.Time `json:"started"`
	Icetrial string    `json:"icetrial,omitempty"`
	// Repeat is the command that rehearses again.
	Repeat string `json:"repeat"`
	// Folder is where the evidence was written. Wave and Shard are set if it has only some of the inventory's tables.
	Folder    string           `json:"folder,omitempty"`
	Wave      int              `json:"wave,omitempty"`
	Shard     string           `json:"shard,omitempty"`
	Values    bool             `json:"values,omitempty"`
	Needs     []string         `json:"needs"`
	UpgradeBy string           `json:"upgrade_by"`
	Engines   []history.Engine `json:"engines"`
	Services  []history.Engine `json:"services"`
	// Waivers are those that some item rests on. Show them beside the verdict.
	Waivers []inventory.Waiver `json:"waivers,omitempty"`
	// Conditions holds those of all the tables.
	Conditions []Condition `json:"conditions"`
	Tables     []Table     `json:"tables"`
}

// Table is the verdict on one table.
type Table struct {
	Name    string `json:"name"`
	Verdict Answer `json:"verdict"`
	UUID    string `json:"uuid"`
	// Snapshot is 0 for a table that has none.
	Snapshot      int64 `json:"snapshot,string"`
	FormatVersion int   `json:"format_version"`
	// Copy says in a sentence what was copied, and what was left out.
	Copy string `json:"copy"`
	// Consumers ends with the team's catalog.
	Consumers []Consumer `json:"consumers"`
	// Items come in the order of Kinds.
	Items []Item `json:"items"`
	// Claims are all that GO needs. Evidence of format 1 has none.
	Claims     []Claim     `json:"claims,omitempty"`
	Conditions []Condition `json:"conditions,omitempty"`
	// Costs says what the upgrade buys.
	Costs []Cost `json:"costs,omitempty"`
	// Runbook comes in the order of its phases.
	Runbook []Step `json:"runbook"`
}

// Condition is something that the team must do for the verdict to hold.
type Condition struct {
	// ID is Paused, or the name of an adopted remedy.
	ID   string `json:"id"`
	Text string `json:"text"`
	// Consumer makes a remedy's step, which is an Operation.
	Consumer  string `json:"consumer,omitempty"`
	Operation string `json:"operation,omitempty"`
	// Sets holds the properties that the step sets, as KEY=VALUE with spaces between.
	Sets string `json:"sets,omitempty"`
}

// Paused is the condition that jobs are paused for the upgrade.
const Paused = "paused"

// Phase is a part of a runbook.
type Phase string

// The phases, in order.
const (
	Prepare     Phase = "Prepare"
	Pause       Phase = "Pause the writers"
	Upgrade     Phase = "Upgrade"
	FirstCommit Phase = "Make the first commit"
	Inspect     Phase = "Check"
	Resume      Phase = "Resume"
	WayBack     Phase = "The way back"
	Confirm     Phase = "Confirm"
)

// Step is one instruction of a runbook.
type Step struct {
	Phase Phase  `json:"phase"`
	Text  string `json:"text"`
	// Statement is what to run, if anything.
	Statement string `json:"statement,omitempty"`
}

// Consumer is the verdict on one consumer of one table.
type Consumer struct {
	Name    string   `json:"name"`
	Engine  string   `json:"engine"`
	Owner   string   `json:"owner,omitempty"`
	Does    []string `json:"does,omitempty"`
	Verdict Answer   `json:"verdict"`
	// Passed counts the consumer's steps that came out right.
	Passed int `json:"passed"`
	// Basis says what the verdict rests on where no step went through the thing itself: the catalog, or a hosted
	// platform.
	Basis string `json:"basis,omitempty"`
	// Items holds the ids of the table's items that name it.
	Items []string `json:"items,omitempty"`
}

// Kind is what an item means for the team.
type Kind string

// The kinds.
const (
	SilentDamage Kind = "silent-damage"
	StopsWorking Kind = "stops-working"
	// StandInFault is a failure of the open-source release that a hosted platform ships, which its vendor may have
	// patched.
	StandInFault  Kind = "stand-in-fault"
	AlreadyBroken Kind = "already-broken"
	NotTested     Kind = "not-tested"
	Warning       Kind = "warning"
)

// Kinds lists the kinds, worst first.
var Kinds = []Kind{SilentDamage, StopsWorking, StandInFault, AlreadyBroken, NotTested, Warning}

// Title is the heading for items of the kind.
func (k Kind) Title() string {
	titles := []string{
		"Silently damaged", "Stops working", "Faults of the open-source stand-in",
		"Already broken on v2", "Not tested", "Warnings",
	}
	if i := slices.Index(Kinds, k); i >= 0 {
		return titles[i]
	}
	return string(k)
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
	// Known and About are the id and the description of a known failure.
	Known string `json:"known,omitempty"`
	About string `json:"about,omitempty"`
	// PassesFrom is the lowest later version of the engine that is measured to pass that failure, as NAME@VERSION.
	PassesFrom string `json:"passes_from,omitempty"`
	// OnCopy is set when the table's own trial met it, and not only a built-in scenario.
	OnCopy    bool     `json:"on_copy,omitempty"`
	Scenarios []string `json:"scenarios,omitempty"`
	// Example is the id of a cell in results.json.
	Example  string   `json:"example,omitempty"`
	Remedies []Remedy `json:"remedies,omitempty"`
	// Final is set on a gap that no waiver can cover, such as a run that was cut short.
	Final  bool              `json:"final,omitempty"`
	Waiver *inventory.Waiver `json:"waiver,omitempty"`

	// engine is the one whose fault it is.
	engine string
	// harm says in the present tense what happens to whose rows.
	harm string
	// cause tells apart the different things that may come to one ID.
	cause string
}

// Remedy is a way around an item's fault that the rehearsal measured.
type Remedy struct {
	results.MeasuredRemedy
	// Adoptable is set on a one-off step or a table property. Any other remedy is a habit, which lifts no NO-GO.
	Adoptable bool `json:"adoptable,omitempty"`
}

func (r Remedy) String() string {
	switch {
	case !r.Helps:
		return "Measured not to help: " + r.Advice
	case r.Adoptable:
		return fmt.Sprintf(
			"Measured to help: %s To adopt it, add %s to the inventory's remedies.",
			r.Advice,
			r.Scenario,
		)
	}
	return "Measured to help, but a habit races in production, and so lifts nothing: " + r.Advice
}

// String puts an item on one line.
func (i Item) String() string {
	text := i.Summary
	if len(i.Consumers) > 0 {
		text = strings.Join(i.Consumers, ", ") + ": " + text
	}
	if i.About != "" {
		text += " Known as " + i.Known + ": " + i.About
	}
	if i.Basis != Measured {
		text += " (" + string(i.Basis) + ")"
	}
	if i.Waiver != nil {
		text += " Waived by " + i.Waiver.Name + "."
	}
	return text
}

// Allows returns the best answer that the item leaves open. No waiver lifts a NO-GO.
func (i Item) Allows() Answer {
	switch {
	case i.Kind == SilentDamage || i.Kind == StopsWorking:
		return NoGo
	case i.Kind == Warning || i.Waiver != nil:
		return Go
	}
	return Incomplete
}

// Read opens the verdict in an evidence folder. It does not verify it.
func Read(dir string) (*Verdict, error) {
	path := filepath.Join(dir, FileName)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	v := Verdict{Rules: 1} // the first rules left no number
	err = json.Unmarshal(data, &v)
	if err == nil && !slices.Contains([]Answer{Go, NoGo, Incomplete}, v.Verdict) {
		err = errors.New("it has no answer")
	}
	if err := fileformat.Check(path, "a verdict", v.Format, Format, err); err != nil {
		return nil, err
	}
	return &v, nil
}

// Encode returns the content of verdict.json.
func (v *Verdict) Encode() ([]byte, error) { return indented(v) }
