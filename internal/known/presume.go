package known

import (
	"cmp"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/vocab"
)

// Versions is what is known of one engine's versions.
type Versions struct {
	Engine string
	// Default is the version that is put to every scenario, and so has no fault but those listed for it.
	Default  string
	Measured Measured
}

// Presume returns, as entries for that version alone, the faults that a version is taken to have until it is measured:
// those of the nearest lower version, if it is unknown itself, and each of a higher one that no version on the way
// passes. A presumed fault is to be looked for. It must never excuse a failure.
func (v Versions) Presume(entries []Entry, version string) (presumed []Entry) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool {
		return e.Engine != v.Engine || e.PresumedFrom != ""
	})
	versions, whole := v.known(entries), v.complete(version)
	notBelow := slices.IndexFunc(versions, func(other string) bool { return byLibrary(other, whole) >= 0 })
	if notBelow < 0 {
		notBelow = len(versions)
	}
	// A vendor's build of a known version has that version on both sides.
	between := notBelow == len(versions) || byLibrary(versions[notBelow], whole) > 0
	for _, e := range entries {
		lists := func(version string) bool { return e.Covers(v.Engine + "@" + version) }
		from := ""
		if between && notBelow > 0 && lists(versions[notBelow-1]) {
			from = versions[notBelow-1]
		}
		if v.passes(whole, e.ID) && !lists(whole) {
			continue
		}
		for _, higher := range versions[notBelow:] {
			if lists(higher) {
				from = higher
			}
			if lists(higher) || v.passes(higher, e.ID) {
				break
			}
		}
		if from != "" && !lists(version) {
			e.Versions, e.PresumedFrom = []string{version}, from
			presumed = append(presumed, e)
		}
	}
	return presumed
}

// Knows reports whether a version has been run at all.
func (v Versions) Knows(entries []Entry, version string) bool {
	return version != "" && slices.Contains(v.known(entries), v.complete(version))
}

// passes is for a version that the entry at hand does not list.
func (v Versions) passes(version, fault string) bool {
	return version == v.Default || slices.ContainsFunc(v.Measured, func(m Measurement) bool {
		return m.Version == version && slices.Contains(m.Passes, fault)
	})
}

// known returns the versions that are measured or that some fault names, lowest first.
func (v Versions) known(entries []Entry) []string {
	all := []string{v.Default}
	for _, m := range v.Measured {
		all = append(all, m.Version)
	}
	for _, e := range entries {
		for _, version := range e.Versions {
			isPattern := strings.ContainsAny(version, "*?[") || strings.Contains(version, "..")
			if e.Engine == v.Engine && e.PresumedFrom == "" && !isPattern {
				all = append(all, version)
			}
		}
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(byLibrary(a, b), cmp.Compare(a, b)) })
	return slices.Compact(all)
}

// complete takes the parts that a version leaves out from the default, as the recipes do.
func (v Versions) complete(version string) string {
	parts, defaults := strings.Split(cmp.Or(version, v.Default), "+"), strings.Split(v.Default, "+")
	return strings.Join(append(parts, defaults[min(len(parts), len(defaults)):]...), "+")
}

// byLibrary orders versions by their last part first, since the faults lie in the Iceberg library. It ignores a
// vendor's suffix.
func byLibrary(a, b string) int {
	parts := func(version string) (all []string) {
		for _, part := range slices.Backward(strings.Split(version, "+")) {
			numbers, _, _ := strings.Cut(part, "-")
			all = append(all, numbers)
		}
		return all
	}
	return slices.CompareFunc(parts(a), parts(b), vocab.CompareVersions)
}
