package verdict

// Status is how far a claim has been shown.
type Status string

// The statuses. GO means that no claim is Untested or Failed.
const (
	Untested Status = "untested"
	Shown    Status = "shown"
	Failed   Status = "failed"
	// NotApplicable is for work that has nothing to do in any state that the team can reach.
	NotApplicable Status = "not-applicable"
	// Waived stands for Untested or Failed where a waiver covers each of the claim's items.
	Waived Status = "waived"
)

// Topic is the kind of thing that a claim is about.
type Topic string

// The topics.
const (
	// Work is a consumer's operation or way of reading, or a step of the runbook.
	Work Topic = "work"
	Need Topic = "need"
	Ref  Topic = "branch-or-tag"
	// Adopted is a remedy's step.
	Adopted Topic = "condition"
	// Job is one of a consumer's own jobs.
	Job Topic = "sql"
	// Source is the table itself, its copy, and the search as a whole.
	Source      Topic = "source"
	TeamCatalog Topic = "catalog"
	Hosted      Topic = "hosted"
)

// Claim is one thing that GO needs.
type Claim struct {
	// ID is unique within a table, and the same when the rehearsal is repeated.
	ID string `json:"id"`
	// Consumer is empty for a claim about the table as a whole.
	Consumer string `json:"consumer"`
	About    string `json:"about"`
	Topic    Topic  `json:"topic"`
	// Subject is the operation, need, branch, tag, remedy or file.
	Subject string `json:"subject,omitempty"`
	Status  Status `json:"status,omitempty"`
	// Size is "full" if it was shown on the copy, and "miniature" if only on a table that stood for the copy.
	Size string `json:"size,omitempty"`
	// Cells are those that show the claim, or that fail it. Reason stands where cells do not say it all.
	Cells  []string `json:"cells,omitempty"`
	Reason string   `json:"reason,omitempty"`
	// PassesFrom is, for a failed claim, the lowest later version that is measured to pass it.
	PassesFrom string `json:"passes_from,omitempty"`
	// Items holds the ids of the items that stand in its way.
	Items []string `json:"items,omitempty"`
}

// Seen is what one step, or one fact, shows.
type Seen int

// The things that can be seen. The zero value is not knowing.
const (
	Unjudged Seen = iota
	Right
	// Irregular is a step that breaks a format rule and leaves the rows right.
	Irregular
	// Needless is a step that rightly had nothing to do, and Idle one that did nothing although it had.
	Needless
	Idle
	// Unsayable is a form that the engine itself has no way to say, so that no job uses it.
	Unsayable
	// Refused is an error or a crash, and Damaged is harm that nobody is told of.
	Refused
	Damaged
	// Unsound is damage that the source has already.
	Unsound
	// Remark is something that the approver should know, and that bears on no claim.
	Remark
	// Worse is work that is right, and that conflicts or costs more than today. It bears on no claim either.
	Worse
)

// Observation is one thing that was seen. Its Item is how it is shown if it stands out, apart from the kind.
type Observation struct {
	Item
	Seen Seen
	// Claims holds the ids of those that it bears on.
	Claims []string
	// Form is equal for the steps of one claim that stand in for each other.
	Form string
	// Today is set if the step came before the upgrade, and Shared if its control failed in the same way.
	Today, Shared bool
	// Unneeded holds the form in its history that only v3 has and that no need lists, for each who made it.
	Unneeded []Condition
	// StandIn is set if the engine only stands for a hosted platform, whose vendor may have patched it.
	StandIn bool
}

// Passed reports whether it left the rows right.
func (o Observation) Passed() bool { return o.Seen == Right || o.Seen == Irregular }

// Failed reports whether it gave an error, or did harm.
func (o Observation) Failed() bool { return o.Seen == Refused || o.Seen == Damaged }
