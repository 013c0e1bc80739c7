// Package known holds the failures that have been confirmed in an engine.
// A known failure still runs and still shows; it only keeps a run from failing.
package known

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

// FileName is the file in an engine's directory.
const FileName = "known.yaml"

// Format is the version of that file.
const Format = 1

// Entry is one way in which a fault shows. Several entries may share an ID.
// Each list is of patterns with * and ?, and an empty list matches anything.
type Entry struct {
	Engine     string            `json:"engine"`
	ID         string            `json:"id"                   yaml:"id,required"`
	About      string            `json:"about"                yaml:"about,required"`
	Versions   []string          `json:"versions"             yaml:"versions,required"`
	Outcome    results.Outcome   `json:"outcome"              yaml:"outcome,required"`
	Symptoms   []results.Symptom `json:"symptoms"             yaml:"symptom,required"`
	Operations []string          `json:"operations,omitempty" yaml:"operations"`
	// Rules are the format rules that the fault may break. The cell must have broken one.
	Rules []string `json:"rules,omitempty" yaml:"rules"`
	// Error is a regular expression that the engine's error, or else the cell's detail, must match.
	Error          string   `json:"error,omitempty"           yaml:"error"`
	FormatVersions []int    `json:"format_versions,omitempty" yaml:"format-versions"`
	Scenarios      []string `json:"scenarios,omitempty"       yaml:"scenarios"`
	Steps          []int    `json:"steps,omitempty"           yaml:"steps"`
	// Catalogs lists the types of catalog on which the fault shows, if it is not all of them.
	Catalogs []string `json:"catalogs,omitempty" yaml:"catalogs"`
	// Roles maps a role to the engines, as NAME or NAME@VERSION, that it must be bound to. The role "*" is any role.
	Roles        map[string][]string `json:"roles,omitempty"        yaml:"roles"`
	Seen         Seen                `json:"seen"                   yaml:"seen,required"`
	Intermittent bool                `json:"intermittent,omitempty" yaml:"intermittent"`
	// UnlessSet holds the engine's settings that together avoid the fault.
	UnlessSet map[string]string `json:"unless_set,omitempty" yaml:"unless-set"`
	// OnV2 is set if the same step fails in the same way on a table that stays at v2.
	OnV2 bool `json:"on_v2,omitempty" yaml:"on-v2"`
	// Rows, if set, pins the rows that may differ.
	Rows *Rows `json:"rows,omitempty" yaml:"rows"`
	// TripsOthers marks a broken rule that other engines were seen to refuse, and TripsError is a regular expression
	// for their errors. No other entry excuses what follows it.
	TripsOthers bool   `json:"trips_others,omitempty" yaml:"trips-others"`
	TripsError  string `json:"trips_error,omitempty"  yaml:"trips-error"`
	// Trigger says which teams the fault concerns. With none, it concerns all that do one of Operations.
	Trigger Trigger `json:"trigger,omitzero" yaml:"trigger"`
	// Remedies names the built-in remedy scenarios that are measured to avoid the fault.
	Remedies []string `json:"remedies,omitempty" yaml:"remedies"`
	// Advice is what those scenarios advise. No file sets it.
	Advice string `json:"advice,omitempty"`
	// PresumedFrom is the version for which the fault is listed, on an entry that Presume made. No file sets it.
	PresumedFrom string `json:"presumed_from,omitempty"`
	// FixedIn gives, for each of a run's engines, the lowest later version that is measured to pass. No file sets it.
	FixedIn map[string]string `json:"fixed_in,omitempty"`
}

// Rows names rows by the value of their first column.
type Rows struct {
	Missing    []string `json:"missing,omitempty"    yaml:"missing"`
	Unexpected []string `json:"unexpected,omitempty" yaml:"unexpected"`
}

// Seen is the case in which the failure was recorded. If it runs and passes, the entry is stale.
type Seen struct {
	Scenario string              `json:"scenario"        yaml:"scenario,required"`
	Step     int                 `json:"step"            yaml:"step,required"`
	Roles    map[string][]string `json:"roles,omitempty" yaml:"roles"`
}

// Load reads the known failures in an engine's directory, if it has any.
func Load(engine string, dir fs.FS) ([]Entry, error) {
	data, err := fs.ReadFile(dir, FileName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	root, err := yamlfile.Parse(path.Join(engine, FileName), data)
	if err != nil {
		return nil, err
	}
	return FromYAML(engine, root)
}

// LoadFile reads a team's own known failures of an engine.
func LoadFile(engine, file string) ([]Entry, error) {
	root, err := yamlfile.Read(file)
	if err != nil {
		return nil, err
	}
	return FromYAML(engine, root)
}

// FromYAML reads known failures from a parsed file.
func FromYAML(engine string, root yamlfile.Node) (_ []Entry, err error) {
	defer yamlfile.Recover(&err)
	var entries []Entry
	f := yamlfile.Must(root.Fields("format!", "failures!"))
	yamlfile.Check(f["format"].CheckFormat("known-failure", Format))
	for _, item := range yamlfile.Must(f["failures"].List()) {
		e := Entry{Engine: engine}
		yamlfile.Check(item.Decode(&e))
		e.check(item)
		e.About = strings.TrimSpace(e.About)
		entries = append(entries, e)
	}
	return entries, nil
}

// check stops the loader at an entry that is wrong, or so loose that it would excuse a different failure.
func (e *Entry) check(at yamlfile.Node) {
	at.CheckWord("failing outcome", string(e.Outcome), results.Failing())
	checkWords(at, "symptom", e.Symptoms, results.Symptoms)
	checkWords(at, "catalog", e.Catalogs, vocab.CatalogTypes)
	for _, pattern := range []string{e.Error, e.TripsError} {
		if _, err := regexp.Compile(pattern); err != nil {
			at.Failf("%v", err)
		}
	}
	e.Trigger.check(at)
	switch {
	case e.TripsError != "" && !e.TripsOthers:
		at.Failf("`trips-error` goes with `trips-others: true`")
	case len(e.Versions) == 0 || len(e.Symptoms) == 0:
		at.Failf("an entry needs at least one version and one symptom")
	case slices.ContainsFunc(e.Versions, hasBadRange):
		at.Failf("write a range of versions with the lower end first, as in 1.8.1..1.10.1")
	case slices.Contains(e.Symptoms, results.Error) && e.Error == "":
		at.Failf("an entry for an error needs `error`, a pattern for its message")
	case slices.Contains(e.Symptoms, results.BrokenRule) && len(e.Rules) == 0:
		at.Failf("an entry for a broken rule needs `rules`")
	case e.Error == "" && len(e.Rules) == 0 && len(e.Scenarios) == 0:
		at.Failf("an entry with neither `error` nor `rules` needs `scenarios`")
	}
}

func checkWords[T ~string](at yamlfile.Node, what string, words, valid []T) {
	for _, word := range words {
		at.CheckWord(what, string(word), vocab.Names(valid))
	}
}

// Encode returns entries as a history's header holds them.
func Encode(entries []Entry) json.RawMessage {
	if len(entries) == 0 {
		return nil
	}
	data, _ := json.Marshal(entries) // plain data
	return data
}

// Decode reads what Encode wrote. With an error it returns no entry, so that nothing is excused.
func Decode(data json.RawMessage) ([]Entry, error) {
	if len(data) == 0 {
		return nil, nil
	}
	var entries []Entry
	if err := json.Unmarshal(data, &entries); err != nil {
		return nil, err
	}
	return entries, nil
}
