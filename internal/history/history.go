// Package history is the record of a run: what was sent, and what the three
// witnesses said. It holds no outcome. Package judge derives those, with no
// engine and no store.
package history

import (
	"encoding/json"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Format is the version of the history file.
const Format = 1

// FileName is the history in a run's folder: one JSON record on each line.
const FileName = "history.jsonl"

// History is a whole record.
type History struct {
	Header Header
	Events map[int]*Event
	// Cases holds the last record of each case, in the order of the plan.
	Cases []*Case
	// Seconds is the time that the run's invocations took, as far as they ended in order.
	Seconds float64
	// Ended is false if the run was interrupted or killed.
	Ended bool
}

// Case is a scenario with its roles bound, and the events that make it up.
type Case struct {
	Scenario string      `json:"scenario"`
	Roles    vocab.Roles `json:"roles"`
	// Replanned marks a case that stands in for one in which a role was blocked.
	Replanned bool `json:"replanned,omitempty"`
	// Interrupted marks a case whose later steps are absent because the run ended.
	Interrupted bool `json:"interrupted,omitempty"`
	// Reached is the first step that stopped the case or was not exercised, or 0.
	Reached int    `json:"reached,omitempty"`
	Slots   []Slot `json:"slots"`
}

// ID is the same for the same case in every run.
func (c *Case) ID() string { return vocab.CaseID(c.Scenario, c.Roles) }

// Slot is the place of one cell in a case.
type Slot struct {
	Step      int    `json:"step"`
	Part      int    `json:"part,omitempty"`
	Operation string `json:"operation"`
	Role      string `json:"role,omitempty"`
	Engine    string `json:"engine"`
	// Event is 0 for a step that did not run, because of the event BlockedBy.
	Event     int `json:"event,omitempty"`
	BlockedBy int `json:"blocked_by,omitempty"`
	// Control is the v2 control of a failing step.
	Control *Replay `json:"control,omitempty"`
	// Rerun is the second try of a new failure.
	Rerun *Replay `json:"rerun,omitempty"`
	// FirstTry is the event of an earlier try of the whole case, in which the engine died at this step.
	FirstTry int `json:"first_try,omitempty"`
	// Aftermath holds each engine's read of the table that a corrupt write left.
	Aftermath []int `json:"aftermath,omitempty"`
}

// Replay is the same step in another run of the case: its v2 control, or its second try.
type Replay struct {
	// Event is 0 if the step was not reached, or needs v3. For a read of row lineage, which
	// needs v3, it may be the same read without the lineage columns.
	Event   int  `json:"event,omitempty"`
	NeedsV3 bool `json:"needs_v3,omitempty"`
	// Idle is set when an earlier step of that run was not exercised.
	Idle bool `json:"idle,omitempty"`
	// Tainted is set when an earlier write of that run broke a format rule.
	Tainted bool `json:"tainted,omitempty"`
}

// Event is one engine doing one thing to one state of a table. Exactly one of Write, Read and Require is set.
type Event struct {
	ID int `json:"id"`
	// After is the write that made the state, or one that made an equal state, or 0.
	After      int    `json:"after,omitempty"`
	Operation  string `json:"operation"`
	Capability string `json:"capability,omitempty"`
	Engine     string `json:"engine"`
	// Table is the name that the statements use.
	Table string `json:"table,omitempty"`
	// FormatVersion is the table's when the event began, or the one to create.
	FormatVersion int   `json:"format_version"`
	Millis        int64 `json:"millis,omitempty"`
	// Forbidden is the model's reason, if the engine should refuse.
	Forbidden string `json:"forbidden,omitempty"`
	// Trouble is a fault of the harness, or an outage, that keeps the event from being judged.
	Trouble string `json:"trouble,omitempty"`
	// Untested says why the step could not be put to the engine as the scenario means it.
	Untested string `json:"untested,omitempty"`
	// MayIdle is set on maintenance that passes even if it finds nothing to do.
	MayIdle bool `json:"may_idle,omitempty"`
	// ErrorDigest and ErrorPatterns stand in for a message that evidence may withhold. The digest is equal for
	// errors that are alike, and the patterns are those of the known failures that the message matches.
	ErrorDigest   string   `json:"error_digest,omitempty"`
	ErrorPatterns []string `json:"error_patterns,omitempty"`

	Write   *Write   `json:"write,omitempty"`
	Read    *Read    `json:"read,omitempty"`
	Require *Require `json:"require,omitempty"`
	// Job goes with the Write of a team's job.
	Job *Job `json:"job,omitempty"`
	// Turns is set on a job, or a read of a large copy, that did right and was then measured against v2.
	Turns Turns `json:"turns,omitzero"`
}

// Job is how a team's job compares with its twin on v2. It holds nothing of the job's text or of a table's values.
type Job struct {
	File string `json:"file"`
	// Untested says why the twins prove nothing.
	Untested string `json:"untested,omitempty"`
	// LeftOut names the columns that differ between two runs on v2.
	LeftOut []string `json:"left_out,omitempty"`
	// Differs names the answer, or the other table, whose rows are not the twin's. Write.Diff then says how.
	Differs string `json:"differs,omitempty"`
	// FailsOnV2 is set if it gave an error, and so did its twin.
	FailsOnV2 bool `json:"fails_on_v2,omitempty"`
	// Undoes says how it takes away what the upgrade was for.
	Undoes string `json:"undoes,omitempty"`
	// LastsOnV3 is set if it leaves the table on v2, and did right when its new tables were made on v3.
	LastsOnV3 bool `json:"lasts_on_v3,omitempty"`
}

// FailureKind says how a call to an engine failed.
type FailureKind string

// The kinds of failure.
const (
	Refusal     FailureKind = "refusal"
	Unsupported FailureKind = "unsupported"
	Died        FailureKind = "died"
	TimedOut    FailureKind = "timed-out"
	// Outage: the catalog or the store failed during the call.
	Outage FailureKind = "outage"
	// CatalogError: the catalog was up, but answered this table's request with status 500.
	// That is an outage if it passes, and the engine's bad request if a second try meets it too.
	CatalogError FailureKind = "catalog-error"
	// Limit: the engine timed out, died or ran out of room on a large table, where the limits are ours.
	Limit FailureKind = "limit"
	// Harness: the driver or adapter failed, not the engine.
	Harness FailureKind = "harness"
)

// Failure is a call that did not succeed.
type Failure struct {
	Kind    FailureKind `json:"kind"`
	Class   string      `json:"class,omitempty"`
	Message string      `json:"message,omitempty"`
}

// AdapterLimit is the class of an Unsupported failure where the engine may well have the call, and icetrial cannot make
// it.
const AdapterLimit = "adapter"

// Failure returns how the write, or the read of the rows, failed. It is empty if that did not.
func (e *Event) Failure() Failure {
	switch {
	case e.Write != nil && e.Write.Failure != nil:
		return *e.Write.Failure
	case e.Read != nil && e.Read.Rows.Failure != nil:
		return *e.Read.Rows.Failure
	}
	return Failure{}
}

// BeyondAdapter reports whether the step was not sent because of a limit of ours.
func (e *Event) BeyondAdapter() bool {
	return e.Failure().Kind == Unsupported && e.Failure().Class == AdapterLimit
}

// Call is what was sent to an engine.
type Call struct {
	Statement string   `json:"statement,omitempty"`
	Failure   *Failure `json:"failure,omitempty"`
	// Request is the operation or query as JSON. It is kept only if the engine ended before it gave its statement.
	Request string `json:"request,omitempty"`
}

// Write is a change, and the table afterwards.
type Write struct {
	Call
	// Raced is set when the engine committed on a stale view of the table, so that it may refuse.
	Raced bool `json:"raced,omitempty"`
	// Changed is set when the table's metadata differs afterwards, or a file was removed from its folder.
	Changed bool `json:"changed"`
	// VersionAfter is the format version in the files, and VersionWanted the model's.
	VersionAfter  int `json:"version_after"`
	VersionWanted int `json:"version_wanted"`
	// Before is the model before the write. Model is the model after it; a race allows several.
	Before Witness   `json:"before"`
	Model  []Witness `json:"model"`
	// Files is absent when the reference reader could not read the table, for one of the two reasons below.
	// NotChecked beside Files means that some of the audit's rules could not be applied.
	Files      *Witness `json:"files,omitempty"`
	Unreadable string   `json:"unreadable,omitempty"`
	NotChecked string   `json:"not_checked,omitempty"`
	Diff       *Diff    `json:"diff,omitempty"`
	// Columns names those of the rows in Diff.
	Columns []string `json:"columns,omitempty"`
	// Mismatches lists where the schema, partition spec, properties or branches differ from the model's.
	Mismatches []string `json:"mismatches,omitempty"`
	// Findings are what the audit first found after this write.
	Findings []AuditFinding `json:"findings,omitempty"`
	// Commits are the requests that the catalog received, in order.
	Commits []Commit      `json:"commits,omitempty"`
	Layout  *vocab.Layout `json:"layout,omitempty"`
	// Cost is recorded for the copy of a real table.
	Cost *Cost `json:"cost,omitempty"`
}

// Cost counts the data and delete files that a write added, and the delete files that a reader must open afterwards.
type Cost struct {
	Files       int   `json:"files"`
	Bytes       int64 `json:"bytes"`
	DeleteFiles int   `json:"delete_files"`
}

// Commit is one request to change the table.
type Commit struct {
	Status  int             `json:"status"`
	Request json.RawMessage `json:"request,omitempty"`
}

// Severity is how serious a finding of the audit is.
type Severity string

// The severities. Only the first two fail a cell.
const (
	Harm      Severity = "harm"
	Violation Severity = "violation"
	Warning   Severity = "warning"
	Note      Severity = "note"
)

// AuditFinding is a format rule that the files break, or a permitted difference.
type AuditFinding struct {
	Rule     string   `json:"rule"`
	Level    string   `json:"level,omitempty"`
	Severity Severity `json:"severity"`
	File     string   `json:"file,omitempty"`
	Field    string   `json:"field,omitempty"`
	Expected string   `json:"expected,omitempty"`
	Found    string   `json:"found,omitempty"`
	// Catalog is set where the metadata departs from the engine's request.
	Catalog bool `json:"catalog,omitempty"`
}

// Read is one query, asked for its rows and for its count.
type Read struct {
	Columns []string `json:"columns,omitempty"`
	// Model is absent where the model has no say, as on row lineage.
	Model *Witness `json:"model,omitempty"`
	// Files is absent where the table is unreadable. For a large table it may be a fingerprint in the engine's hash.
	Files *Witness `json:"files,omitempty"`
	// Earlier holds the answers that were right before, which a cache may still give.
	Earlier []Witness `json:"earlier,omitempty"`
	Rows    Answer    `json:"rows"`
	Count   Answer    `json:"count"`
	Diff    *Diff     `json:"diff,omitempty"`
	// Uncounted is set on a query that has no count to go with it, such as one for extremes or for changes.
	Uncounted bool `json:"uncounted,omitempty"`
	// Note is a difference that is recorded and not judged.
	Note string `json:"note,omitempty"`
}

// Answer is what an engine said. A count has no digest.
type Answer struct {
	Call
	Witness *Witness `json:"witness,omitempty"`
}

// Require is what a scenario needs the table to hold, and what it holds.
type Require struct {
	Want map[string]int `json:"want"`
	Have map[string]int `json:"have"`
}

// Diff is how rows differ from those expected.
type Diff struct {
	MissingCount    int `json:"missing_count,omitempty"`
	UnexpectedCount int `json:"unexpected_count,omitempty"`
	// Returned counts the unexpected rows that the table once held.
	Returned int `json:"returned,omitempty"`
	// Kept is set when a write failed to remove the unexpected rows, rather than brought them back.
	Kept bool `json:"kept,omitempty"`
	// Partial is set when only a part of a large table was compared row by row, so that more rows may differ.
	Partial bool `json:"partial,omitempty"`
	// Missing and Unexpected are attachments: the first few rows, which evidence can leave out.
	Missing    []table.Row `json:"missing,omitempty"`
	Unexpected []table.Row `json:"unexpected,omitempty"`
}
