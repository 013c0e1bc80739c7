// Package state describes the state of a table by its features. Measure finds them in the table's files, and is all
// that a rehearsal uses. Predict is for the commands that start no engine.
package state

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Feature is one thing about a table that an engine may get wrong.
type Feature struct {
	// Name is one of vocab.States, or of this package's names.
	Name string
	// By is the name of the engine that left the file. It is empty if that is unknown, or no file is concerned.
	By string
	// Fresh is set if the last commit made it. Its manifest entries then inherit values that later ones store.
	Fresh bool
}

// The features that no known fault's trigger names.
const (
	DataFiles = "data-files"
	// SharedPositionDeletes are position delete files that are not confined to one data file.
	SharedPositionDeletes = "shared-position-deletes"
	// PartlyReplacedPuffins hold a live deletion vector beside one that has been replaced.
	PartlyReplacedPuffins = "partly-replaced-puffins"
	// NameMapping is what a table needs to read files that have no field ids.
	NameMapping = "name-mapping"
)

// Columns names the feature of a table that has a column of a type, at any depth.
func Columns(kind table.Kind) string { return string(kind) + "-columns" }

// Defaults names the feature of a table that has a column of a type with a default.
func Defaults(kind table.Kind) string { return string(kind) + "-defaults" }

// IsDelete reports whether the feature is one of the three kinds of delete.
func (f Feature) IsDelete() bool {
	return f.Name == vocab.PositionDeletes || f.Name == vocab.EqualityDeletes || f.Name == vocab.DeletionVectors
}

const byWord, freshWords = " by ", " in the last commit"

func (f Feature) String() string {
	text := f.Name
	if f.By != "" {
		text += byWord + f.By
	}
	if f.Fresh {
		text += freshWords
	}
	return text
}

// MarshalText gives the form in which evidence stores a feature.
func (f Feature) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText reads that form.
func (f *Feature) UnmarshalText(data []byte) error {
	text, fresh := strings.CutSuffix(string(data), freshWords)
	name, by, _ := strings.Cut(text, byWord)
	*f = Feature{name, by, fresh}
	return nil
}

// Set holds features in order, each once.
type Set []Feature

// Union joins sets.
func Union(sets ...Set) Set {
	all := slices.Concat(sets...)
	slices.SortFunc(all, func(a, b Feature) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.By, b.By), cmp.Compare(a.String(), b.String()))
	})
	return slices.Compact(all)
}

// Has reports whether some feature has the name.
func (s Set) Has(name string) bool {
	return slices.ContainsFunc(s, func(f Feature) bool { return f.Name == name })
}

// AwaitsFirstCommit reports whether the rows are yet to get their ids, for which a runbook pauses the jobs.
func (s Set) AwaitsFirstCommit() bool { return s.Has(vocab.OnV2) || s.Has(vocab.RowIDsUnassigned) }

// Names returns the features' names, each once.
func (s Set) Names() (names []string) {
	for _, f := range s {
		names = append(names, f.Name)
	}
	return slices.Compact(names)
}

// Types returns the types of the table's columns.
func (s Set) Types() []table.Kind {
	return slices.DeleteFunc(table.Kinds(), func(kind table.Kind) bool { return !s.Has(Columns(kind)) })
}

// Lasting forgets which features the last commit made.
func (s Set) Lasting() Set {
	lasting := slices.Clone(s)
	for i := range lasting {
		lasting[i].Fresh = false
	}
	return Union(lasting)
}

// Beyond returns the features that the bounds lack. A file whose writer is unknown may be any engine's.
func (s Set) Beyond(bounds Set) Set {
	return slices.DeleteFunc(s.Lasting(), func(f Feature) bool {
		return slices.ContainsFunc(
			bounds,
			func(b Feature) bool { return b.Name == f.Name && (f.By == "" || f.By == b.By) },
		)
	})
}

// Strings spells each feature.
func (s Set) Strings() (texts []string) {
	for _, f := range s {
		texts = append(texts, f.String())
	}
	return texts
}

// gathered is a set in the making.
type gathered map[Feature]bool

func (g gathered) add(f Feature, holds bool) {
	if holds {
		g[f] = true
	}
}

func (g gathered) name(name string, holds bool) { g.add(Feature{Name: name}, holds) }

func (g gathered) set() Set { return Union(slices.Collect(maps.Keys(g))) }
