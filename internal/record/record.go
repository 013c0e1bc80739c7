// Package record is what a rehearsal knew and tried, besides its history: rehearsal.json. With the history, it is all
// that a verdict is decided from.
package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/fileformat"
	"github.com/icetrial/icetrial/internal/hosted/platform"
	"github.com/icetrial/icetrial/internal/hosted/probe"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
)

// Format is the version of rehearsal.json. The earlier ones have no search, and open for what they say of the tables.
const Format = 3

// FileName is the record in an evidence folder.
const FileName = "rehearsal.json"

// Record holds what a rehearsal knew, besides its history. It has no secret and no value of a table.
type Record struct {
	Format int `json:"format"`
	// Inventory names each consumer's engine as the engine reported itself.
	Inventory *inventory.Inventory `json:"inventory"`
	// Setups holds what each consumer asked for, by its name.
	Setups map[string]Setup `json:"setups"`
	Repeat string           `json:"repeat"`
	// InventoryFile and Folder are the paths that the rehearsal was given, for the runbook's commands.
	InventoryFile string `json:"inventory_file,omitempty"`
	Folder        string `json:"folder,omitempty"`
	// All names the tables of the whole rehearsal, which may be one Wave of a survey. Shard says which part of them
	// this record has, and RepeatWhole is Repeat for all.
	All         []string `json:"all_tables,omitempty"`
	Wave        int      `json:"wave,omitempty"`
	Shard       string   `json:"shard,omitempty"`
	RepeatWhole string   `json:"repeat_whole,omitempty"`
	// Narrowed is set on a record that has been cut down to some of its tables.
	Narrowed bool `json:"-"`
	// Values is set when the history keeps values, messages and whole statements.
	Values bool `json:"values,omitempty"`
	// Short is set when each operation was made only once, which rules GO out.
	Short bool `json:"no_built_in,omitempty"`
	// From is set if observations were taken over from earlier evidence.
	From *verdict.Earlier `json:"from,omitempty"`
	// Conditions are the adopted remedies.
	Conditions []verdict.Condition `json:"conditions,omitempty"`
	// Measured says, for each engine by name, which of its versions pass which known faults.
	Measured map[string]known.Measured `json:"measured,omitempty"`
	Catalog  Catalog                   `json:"catalog"`
	Tables   []*Facts                  `json:"tables"`
}

// Setup is an engine as the inventory and the config file ask for it.
type Setup struct {
	// CreatesV3 says how a job on its engine asks for a new table on v3.
	CreatesV3 string `json:"creates_v3,omitempty"`
	Engine    string `json:"engine"`
	// Config is a digest of the team's image and settings, if it has any.
	Config string `json:"config,omitempty"`
	// Platform and Probes are for a hosted consumer: what was documented, and what the team supplied.
	Platform *platform.Platform `json:"platform,omitempty"`
	Probes   []*probe.Result    `json:"probes,omitempty"`
	Runs     []HostedRun        `json:"runs,omitempty"`
}

// Facts describes one source table, and its trial.
type Facts struct {
	Name     string         `json:"name"`
	Metadata string         `json:"metadata"`
	Profile  *audit.Profile `json:"profile"`
	Shape    Shape          `json:"shape"`
	// Unreachable says why the table could not even be audited. Its profile is then empty.
	Unreachable string `json:"unreachable,omitempty"`
	// Finished is set once all of its cases have run, whatever became of the other tables.
	Finished bool `json:"finished,omitempty"`
	// Conditions are the adopted remedies that its own consumers can carry out.
	Conditions []verdict.Condition `json:"conditions,omitempty"`
	// Traits and Columns are what hosted platforms' limits and probes are held against.
	Traits  platform.Traits `json:"traits,omitzero"`
	Columns []string        `json:"columns,omitempty"`
	// Broken counts what the audit of all the source's metadata found.
	Broken []Broken `json:"broken,omitempty"`
	// Features are the source's, and Properties those that change how engines write and read it.
	Features   state.Set         `json:"features,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`
	// Commits holds the retained snapshots, by writer and kind.
	Commits []inventory.Commits `json:"commits,omitempty"`
	// Copy is the mirror's own account. Copied words it, once the copy is shown to equal the source.
	Copy   any    `json:"copy,omitempty"`
	Copied string `json:"copied,omitempty"`
	// Withheld names the table properties that the copy lacks.
	Withheld []string `json:"withheld,omitempty"`
	Gaps     []Gap    `json:"gaps,omitempty"`
	// Budget is the least that would have room for the sample, if the inventory's has not.
	Budget *inventory.Budget `json:"budget_needed,omitempty"`
	// Runbook holds the steps that the runbook has the team make, and Jobs what the consumers' jobs do to it.
	Runbook []team.Move     `json:"runbook,omitempty"`
	Jobs    []inventory.Use `json:"jobs,omitempty"`
	Search  Search          `json:"search,omitzero"`
	// Scratch is nil unless the team's catalog was tried.
	Scratch *Scratch `json:"scratch,omitempty"`
	// Predicted stands for what a search reaches, where none is made.
	Predicted state.Set `json:"-"`
}

// Shape is what an approval assumes of a table, beside its uuid and version.
type Shape struct {
	Schema      []string `json:"schema"`
	PartitionBy []string `json:"partition_by"`
}

// Broken is a format rule that the source breaks.
type Broken struct {
	Rule     string         `json:"rule"`
	Severity audit.Severity `json:"severity"`
	Count    int            `json:"count"`
}

// Gap is something that the rehearsal could not do.
type Gap struct {
	ID      string `json:"id"`
	Summary string `json:"summary"`
	// Final is set if no waiver can cover it.
	Final bool `json:"final,omitempty"`
}

// Encode returns the file's content.
func (r *Record) Encode() ([]byte, error) {
	data, err := json.MarshalIndent(r, "", " ")
	return append(data, '\n'), err
}

// Decode reads the content of rehearsal.json.
func Decode(data []byte) (*Record, error) {
	var r Record
	err := json.Unmarshal(data, &r)
	if err == nil && (r.Inventory == nil || len(r.Tables) == 0) {
		err = errors.New("it has no inventory or no table")
	}
	if err := fileformat.Check(FileName, "a rehearsal's record", r.Format, Format, err); err != nil {
		return nil, err
	}
	for _, facts := range r.Tables {
		if facts == nil || facts.Profile == nil {
			return nil, fmt.Errorf("%s has a table with no profile", FileName)
		}
		if err := facts.Search.check(); err != nil {
			return nil, fmt.Errorf("%s: %w", FileName, err)
		}
		if err := facts.Scratch.check(); err != nil {
			return nil, fmt.Errorf("%s: %w", FileName, err)
		}
		for _, c := range facts.Commits {
			if len(c.Engines) == 0 || len(c.Operations) == 0 {
				return nil, fmt.Errorf("%s has commits with no engine or no operation", FileName)
			}
		}
	}
	for _, c := range r.Inventory.Hosted {
		if setup := r.Setups[c.Name]; setup.Platform == nil || slices.Contains(setup.Probes, nil) {
			return nil, fmt.Errorf("%s does not describe the platform of %s", FileName, c.Name)
		}
	}
	return &r, nil
}

// For returns the record as it concerns one table: with only that table's consumers and conditions.
func (r *Record) For(facts *Facts) *Record {
	one := *r
	one.Inventory, one.Conditions = r.Inventory.ForUses(facts.Name, r.Uses(facts)), facts.Conditions
	return &one
}

// Uses returns what the jobs do to one of the tables. The earlier formats have only what each consumer does in all.
func (r *Record) Uses(facts *Facts) []inventory.Use {
	if r.Format < Format {
		return r.Inventory.Expected(facts.Name)
	}
	return facts.Jobs
}

// IsPart reports whether the record has only some of the inventory's tables.
func (r *Record) IsPart() bool { return r.Wave > 0 || r.Shard != "" || r.Narrowed }

// TableNames returns the names of the record's tables.
func (r *Record) TableNames() (names []string) {
	for _, t := range r.Tables {
		names = append(names, t.Name)
	}
	return names
}

// Table returns the facts of one of them.
func (r *Record) Table(name string) *Facts { return r.Tables[slices.Index(r.TableNames(), name)] }

// Differs names what keeps two records from being parts of one rehearsal, or returns "".
func (r *Record) Differs(other *Record) string {
	same := func(a, b any) bool {
		x, _ := json.Marshal(a) // plain data
		y, _ := json.Marshal(b)
		return string(x) == string(y)
	}
	switch {
	case !same(r.Inventory, other.Inventory) || !same(r.Setups, other.Setups):
		return "inventories or engines"
	case r.Wave != other.Wave || !slices.Equal(r.All, other.All):
		return "lists of tables"
	case r.Catalog.Identity != other.Catalog.Identity:
		return "catalogs"
	case r.Short != other.Short:
		return "flags"
	}
	return ""
}
