package verdict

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
	"github.com/icetrial/icetrial/internal/vocab"
)

// RecordFormat is the version of rehearsal.json, and so of the evidence folder. Format 1 has no claims.
const RecordFormat = 2

// RecordFile is the record in an evidence folder.
const RecordFile = "rehearsal.json"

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
	// narrowed is set by Only.
	narrowed bool
	// Values is set when the history keeps values, messages and whole statements.
	Values bool `json:"values,omitempty"`
	// NoBuiltIn is set when the built-in scenarios were left out.
	NoBuiltIn bool `json:"no_built_in,omitempty"`
	// Conditions are the adopted remedies.
	Conditions []Condition `json:"conditions,omitempty"`
	// Adoptable names the remedies that a team can adopt, the cheapest first.
	Adoptable []string `json:"adoptable,omitempty"`
	// Measured says, for each engine by name, which of its versions pass which known faults.
	Measured map[string]known.Measured `json:"measured,omitempty"`
	Catalog  Catalog                   `json:"catalog"`
	Tables   []*Facts                  `json:"tables"`
}

// Setup is an engine as the inventory and the config file ask for it.
type Setup struct {
	Engine string `json:"engine"`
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
	Conditions []Condition `json:"conditions,omitempty"`
	// Traits and Columns are what hosted platforms' limits and probes are held against.
	Traits  platform.Traits `json:"traits,omitzero"`
	Columns []string        `json:"columns,omitempty"`
	// MergesOnRead is set when the table's properties ask for merge-on-read already.
	MergesOnRead bool `json:"merges_on_read"`
	// Broken counts what the audit of all the source's metadata found.
	Broken []Broken `json:"broken,omitempty"`
	// States are those that the table is in, and Properties those that change how engines write and read it.
	States     []string          `json:"states,omitempty"`
	Properties map[string]string `json:"properties,omitempty"`
	// Commits holds the retained snapshots, by writer and kind.
	Commits []inventory.Commits `json:"commits,omitempty"`
	// Copy is the mirror's own account. Copied words it, once the copy is shown to equal the source.
	Copy   any    `json:"copy,omitempty"`
	Copied string `json:"copied,omitempty"`
	// Withheld names the table properties that the copy lacks.
	Withheld []string `json:"withheld,omitempty"`
	Gaps     []Gap    `json:"gaps,omitempty"`
	// Own and BuiltIn name the scenarios that the verdict rests on, and Cases counts the cases planned for them.
	Own     []string `json:"own_scenarios"`
	BuiltIn []string `json:"built_in_scenarios"`
	// Direct names those of BuiltIn that ran on the team's type of catalog.
	Direct []string `json:"direct_scenarios,omitempty"`
	Cases  int      `json:"cases"`
	// Claims are those that the trial is to show, and Trials the plan for it.
	Claims []Claim `json:"claims,omitempty"`
	Trials []Trial `json:"trials,omitempty"`
}

// Trial is the plan for one scenario.
type Trial struct {
	Scenario string        `json:"scenario"`
	Cases    []vocab.Roles `json:"cases"`
	// Prepares lists the steps that later ones depend on: the writes and the requires.
	Prepares []int `json:"prepares,omitempty"`
	// Optional lists the steps of which it is a fact about the team's work, and no gap, if they are not exercised.
	Optional []int `json:"optional,omitempty"`
	// Miniature is set if it runs on the miniature of a large copy.
	Miniature bool `json:"miniature,omitempty"`
	// Weighed is the step whose files are compared between v2 and v3, if any.
	Weighed int `json:"weighed,omitempty"`
	// Forms lists the steps that are a special form of their operation, such as a merge that deletes. If an engine
	// cannot say one, or refuses it on v2 as well, then no job uses it.
	Forms []int `json:"forms,omitempty"`
}

// Shape is what an approval assumes of a table, beside its uuid and version.
type Shape struct {
	Schema      []string `json:"schema"`
	PartitionBy []string `json:"partition_by"`
	Deletes     []string `json:"deletes"`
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
func (r *Record) Encode() ([]byte, error) { return indented(r) }

func indented(v any) ([]byte, error) {
	data, err := json.MarshalIndent(v, "", " ")
	return append(data, '\n'), err
}

// DecodeRecord reads the content of rehearsal.json.
func DecodeRecord(data []byte) (*Record, error) {
	var r Record
	err := json.Unmarshal(data, &r)
	if err == nil && (r.Inventory == nil || len(r.Tables) == 0) {
		err = errors.New("it has no inventory or no table")
	}
	if err := fileformat.Check(RecordFile, "a rehearsal's record", r.Format, RecordFormat, err); err != nil {
		return nil, err
	}
	for _, facts := range r.Tables {
		if facts == nil || facts.Profile == nil {
			return nil, fmt.Errorf("%s has a table with no profile", RecordFile)
		}
		for _, c := range facts.Commits {
			if len(c.Engines) == 0 || len(c.Operations) == 0 {
				return nil, fmt.Errorf("%s has commits with no engine or no operation", RecordFile)
			}
		}
	}
	for _, c := range r.Inventory.Hosted {
		if setup := r.Setups[c.Name]; setup.Platform == nil || slices.Contains(setup.Probes, nil) {
			return nil, fmt.Errorf("%s does not describe the platform of %s", RecordFile, c.Name)
		}
	}
	return &r, nil
}

// HasClaims reports whether the record says what GO needed. One of format 1 does not.
func (r *Record) HasClaims() bool { return r.Format >= 2 }

// For returns the record as it concerns one table: with only that table's consumers and conditions.
func (r *Record) For(facts *Facts) *Record {
	one := *r
	one.Inventory, one.Conditions = r.Inventory.For(facts.Name), facts.Conditions
	return &one
}

// IsPart reports whether the record has only some of the inventory's tables.
func (r *Record) IsPart() bool { return r.Wave > 0 || r.Shard != "" || r.narrowed }

// TableNames returns the names of the record's tables.
func (r *Record) TableNames() (names []string) {
	for _, t := range r.Tables {
		names = append(names, t.Name)
	}
	return names
}

func (r *Record) table(name string) *Facts { return r.Tables[slices.Index(r.TableNames(), name)] }
