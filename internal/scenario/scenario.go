// Package scenario loads scenario files: the steps of a trial, with roles in
// place of engines and no expected rows. Loading plays the steps on the model,
// so a scenario that loads makes sense from start to end.
package scenario

import (
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/job"
	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Format is the version of the scenario file format. A file without a `format` key has version 1.
const Format = 1

// Limits on one scenario.
const (
	MaxSteps   = 200
	MaxRoles   = 8
	MaxColumns = 200
	MaxRows    = 1_000_000
)

// The operations that are not one table.Op.
const (
	Read    = vocab.Read
	Require = "require"
	Mark    = "mark"
	Race    = vocab.Race
	Present = "present"
	// Configure changes table properties in the metadata file, with no engine. No scenario file can ask
	// for it: a rehearsal uses it to bring forward what time and scale bring, such as merged manifests.
	Configure = "configure"
	// Return registers the table's last metadata from before its upgrade as a new table. It is for a rehearsal too.
	Return = "return"
)

// WayBack is what a rehearsal's require step counts, as 1 or 0, to learn whether a Return would find all its files.
const WayBack = "way-back"

// Countable lists what a require step can count.
var Countable = []string{
	"data-files", "position-deletes", "equality-deletes", "deletion-vectors", "shared-puffins", "row-groups",
	"parquet-data-files", "orc-data-files", "avro-data-files",
	"parquet-delete-files", "orc-delete-files", "avro-delete-files",
}

// Scenario is a history to put a table through.
type Scenario struct {
	Name, About string
	Tags        []string
	// File is where it was read from, for repeat commands. It is empty for a built-in one.
	File string
	// Cached runs the case on one table, with each engine's default caching on.
	Cached bool
	// Parallel runs the case with each engine's own defaults for tasks and threads.
	Parallel bool
	Remedy   *vocab.Remedy
	// Origin, if set, is an existing table that the steps start from, in place of a create.
	Origin *Origin
	Steps  []Step
}

// Origin is an existing table in the run's store.
type Origin struct {
	// Location is its metadata file.
	Location string
	Model    *model.Table
	// Marks gives the snapshot of each of the model's marks.
	Marks map[string]int64
}

// Step is one operation. Its JSON form identifies it when cases share steps.
type Step struct {
	// Operation is a table.OpKind, or one of this package's constants.
	Operation string
	// Role is empty for set-up.
	Role string `json:"-"`
	// Engines, if set, holds the ids of the only engines that read, or that set-up tries, in order.
	Engines []string `json:"-"`
	// Op is a write, as model.Table.Apply takes it.
	Op table.Op `json:",omitzero"`
	// MayIdle lets a maintenance step find nothing to do, and still pass.
	MayIdle bool `json:",omitempty"`
	// Parallel gives this step what Scenario.Parallel gives all.
	Parallel bool `json:",omitempty"`
	// Uncounted asks a reader only for the rows, and not for their count too.
	Uncounted bool `json:",omitempty"`
	// InTurns measures a read against the same one in the control. Only a rehearsal sets it.
	InTurns bool `json:",omitempty"`
	// Control, if set, is what the control does in place of Op. With no Kind, it does nothing.
	Control *table.Op `json:"-"`
	// Properties are those of a Configure step. An empty value removes one.
	Properties map[string]string `json:",omitempty"`
	// Query is a read; At is its mark or branch, and Since the mark after which its appends or changes start.
	Query table.Query `json:",omitzero"`
	At    string      `json:",omitempty"`
	Since string      `json:",omitempty"`
	// Name is a mark's.
	Name    string         `json:",omitempty"`
	Require map[string]int `json:",omitempty"`
	// Parts is a race: first the step that is held, then those that land meanwhile.
	Parts []Step `json:",omitempty"`
	// Pending is for a step of a stream.
	Pending *Pending `json:",omitempty"`
	// Job is for a step of a team's job, which only a rehearsal makes. No write may follow it.
	Job *Job `json:",omitempty"`
	// The key of Presentation is part of the plan's digest, which stored runs must go on matching.
	Presentation Presentation `json:"Disguise,omitzero"`
}

// Job is one of a team's jobs, on the scenario's table.
type Job struct {
	*job.Job
	// Table is that table's key. With Together, the other tables of its wave are upgraded too.
	Table    string
	Together bool
	// Compactors are the engines that may compact a twin.
	Compactors []string
}

// Presentation is how the catalog proxy presents a table that no engine here can produce.
type Presentation struct {
	FormatVersion          int  `yaml:"format-version"`
	EncryptionKeys         bool `yaml:"encryption-keys"`
	MultiArgumentTransform bool `yaml:"multi-argument-transform"`
}

// Write returns the step for an operation.
func Write(op table.Op, role string) Step {
	return Step{Operation: string(op.Kind), Op: op, Role: role}
}

// IsWrite reports whether the step is one table.Op.
func (s Step) IsWrite() bool { return s.Op.Kind != "" }

// Writes returns the step itself if it is a write, a race's parts, or nothing.
func (s Step) Writes() []Step {
	if s.IsWrite() {
		return []Step{s}
	}
	return s.Parts
}

func isLineage(column string) bool { return column == table.RowID || column == table.LastUpdated }

func (s Step) filtersOnLineage() bool {
	return slices.ContainsFunc(s.Query.Where.Fields(), func(f table.Field) bool { return isLineage(f.Path[0]) })
}

// Lineage reports whether a read selects or filters on a lineage column.
func (s Step) Lineage() bool {
	selects := slices.ContainsFunc(s.Query.Columns, func(c table.Column) bool { return isLineage(c.Name) })
	return selects || s.filtersOnLineage()
}

// WithoutLineage returns the same read of the other columns, and false if there is no such read.
func (s Step) WithoutLineage() (Step, bool) {
	s.Query.Columns = slices.DeleteFunc(slices.Clone(s.Query.Columns), func(c table.Column) bool {
		return isLineage(c.Name)
	})
	return s, len(s.Query.Columns) > 0 && !s.filtersOnLineage()
}

// Work returns the step's operation as a consumer declares it.
func (s Step) Work() string {
	switch {
	case s.Query.Of == vocab.Stream:
		return vocab.Stream
	case s.Query.Of != "":
		return vocab.WorkOf[s.Query.Of]
	case s.At != "":
		return vocab.TimeTravel
	case s.Lineage():
		return vocab.ReadLineage
	}
	return s.Operation
}

// Roles returns the roles in the order in which they first act.
func (s *Scenario) Roles() []string {
	var roles []string
	for _, step := range s.Steps {
		for _, write := range step.Writes() {
			if write.Role != "" && !slices.Contains(roles, write.Role) {
				roles = append(roles, write.Role)
			}
		}
	}
	return roles
}

// Does reports whether some step is an operation of the kind.
func (s *Scenario) Does(kind table.OpKind) bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Op.Kind == kind })
}

// DeletesFiles reports whether a step may delete files, which tables that share them would miss.
func (s *Scenario) DeletesFiles() bool {
	return slices.ContainsFunc(s.Steps, func(step Step) bool {
		return step.Job != nil || slices.ContainsFunc(step.Writes(), func(w Step) bool {
			return vocab.Is(w.Op.Kind, vocab.DeletesFiles)
		})
	})
}

// OneOffs lists the operations that a remedy can ask to be made once, right after the upgrade, the cheapest first.
var OneOffs = []table.OpKind{table.SetProperties, table.Insert, table.RewriteDeletes, table.Compact}
