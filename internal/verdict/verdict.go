// Package verdict decides a rehearsal: claims, observations and waivers go in, and an answer comes out. Settle has
// all the rules, which docs/rehearse.md gives in words. The package reads nothing, and its texts are only carried.
package verdict

import (
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/state"
)

// Format is the version of verdict.json.
const Format = 1

// Rules is the version of the rules that decide. Raise it with any change that could give a stored record and history
// another answer, so that evidence from before asks for a new rehearsal and is not taken for a forgery.
const Rules = 3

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
	// Actions say who must do what before every table can get GO, the most useful first.
	Actions []Action `json:"actions,omitempty"`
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
	From      *Earlier         `json:"from,omitempty"`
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
	// Sampled is set if the copy has only some of the files or snapshots.
	Sampled bool `json:"sampled,omitempty"`
	// Consumers ends with the team's catalog.
	Consumers []Consumer `json:"consumers"`
	// Items come in the order of Kinds.
	Items []Item `json:"items"`
	// Claims are all that GO needs. Evidence of format 1 has none.
	Claims     []Claim     `json:"claims,omitempty"`
	Conditions []Condition `json:"conditions,omitempty"`
	// Explored holds the features that the search reached. A GO says nothing of a table that has another.
	Explored state.Set `json:"explored,omitempty"`
	// Moves counts those that the search made.
	Moves int `json:"moves,omitempty"`
	// Logged is nil unless the inventory counts what the logs show.
	Logged *Logged `json:"logged,omitempty"`
	// Costs says what the upgrade buys.
	Costs []Cost `json:"costs,omitempty"`
	// Runbook comes in the order of its phases.
	Runbook []Step `json:"runbook"`
}

// Condition is something that the team must do for the verdict to hold.
type Condition struct {
	// ID is Paused, the name of an adopted remedy, or Avoids and then a form.
	ID   string `json:"id"`
	Text string `json:"text"`
	// Consumer makes a remedy's step, which is an Operation.
	Consumer  string `json:"consumer,omitempty"`
	Operation string `json:"operation,omitempty"`
	// Sets holds the properties that the step sets, as KEY=VALUE with spaces between.
	Sets string `json:"sets,omitempty"`
	// Form is a form, or a pattern for forms, that Consumer must not use.
	Form string `json:"form,omitempty"`
}

// Paused is the condition that jobs are paused for the upgrade.
const Paused = "paused"

// Avoids starts the id of a condition that a form is not used.
const Avoids = "avoids:"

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
	Confirm     Phase = "Confirm"
	WayBack     Phase = "The way back"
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

// Cost compares what one writer's operation wrote to the copy before the upgrade and after it.
type Cost struct {
	Engine    string       `json:"engine"`
	Operation string       `json:"operation"`
	V2        history.Cost `json:"v2"`
	V3        history.Cost `json:"v3"`
	// Worse names the measures in which v3 is: bytes, files, and delete files to open.
	Worse []string `json:"worse,omitempty"`
	// SwitchesMode is set if merge-on-read was turned on with the upgrade, which v2 would gain from too.
	SwitchesMode bool `json:"switches_mode,omitempty"`
	// Turns stands in place of the other measures for a read, or for the Job, whose time or memory has changed.
	Job   string        `json:"job,omitempty"`
	Turns history.Turns `json:"turns,omitzero"`
}

// Earlier says what a rehearsal took over from other evidence.
type Earlier struct {
	Run     string    `json:"run"`
	Started time.Time `json:"started"`
	// Trials counts those that were taken over, by table.
	Trials map[string]int `json:"trials"`
}

// SumUp gives the answer on the whole from those on the tables, with the waivers and conditions that it rests on.
func (v *Verdict) SumUp() {
	var answers []Answer
	v.Waivers, v.Conditions = nil, []Condition{}
	for _, t := range v.Tables {
		answers = append(answers, t.Verdict)
		for _, item := range t.Items {
			if item.Waiver != nil {
				v.Waivers = lists.Union(v.Waivers, *item.Waiver)
			}
		}
		v.Conditions = lists.Union(v.Conditions, t.Conditions...)
	}
	v.Verdict = worst(answers)
}

// worst returns the worst of some answers. With none, nothing has been shown.
func worst(answers []Answer) Answer {
	switch {
	case slices.Contains(answers, NoGo):
		return NoGo
	case len(answers) > 0 && !slices.ContainsFunc(answers, func(a Answer) bool { return a != Go }):
		return Go
	}
	return Incomplete
}
