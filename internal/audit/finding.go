package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
)

// Severity says how much a finding matters.
type Severity string

// The severities, worst first.
const (
	// Harm means that rows, row ids or files are harmed, or will be by a correct writer.
	Harm Severity = "harm"
	// Violation is any other broken MUST rule.
	Violation Severity = "violation"
	// Warning is a broken SHOULD rule.
	Warning Severity = "warning"
	// Note records a permitted difference.
	Note Severity = "note"
)

// Fails reports whether the severity counts against a table or a commit.
func (s Severity) Fails() bool { return s == Harm || s == Violation }

func (s Severity) rank() int { return slices.Index([]Severity{Harm, Violation, Warning, Note}, s) }

// Finding is one rule broken in one place. It holds paths, ids, counts and column names. Only a path or a decoder's
// message can hold a value from the table's rows: see WithoutValues.
type Finding struct {
	Rule     string   `json:"rule"`
	Level    string   `json:"level"`
	Severity Severity `json:"severity"`
	File     string   `json:"file"`
	Field    string   `json:"field,omitempty"`
	Expected string   `json:"expected"`
	Found    string   `json:"found"`
	// Snapshot is the first one audited that shows it, or 0 for the table as a whole.
	Snapshot int64 `json:"snapshot,omitempty"`
	// Subject is what is damaged, where File would change from commit to commit.
	Subject string `json:"subject,omitempty"`
	// Past is set on a standing finding that the latest audit did not meet again.
	// A new snapshot that repeats it breaks the rule anew.
	Past bool `json:"past,omitempty"`
	// Catalog is set when the stored metadata departs from the recorded request.
	Catalog bool `json:"catalog,omitempty"`
}

// Key is the same for the same damage, across later commits and forks.
func (f Finding) Key() string { return f.Rule + "|" + cmp.Or(f.Subject, f.File) + "|" + f.Field }

// WithoutValues returns the finding as it may be stored or shown to those who may not read the table.
func (f Finding) WithoutValues() Finding {
	if f.Rule == "file-decodes" {
		// What follows our own words comes from a library, which may quote what it could not decode.
		f.Found, _, _ = strings.Cut(f.Found, ": ")
	}
	for _, text := range []*string{&f.File, &f.Subject, &f.Expected, &f.Found} {
		*text = lake.HidePartitions(*text)
	}
	return f
}

func (f Finding) String() string {
	place := f.File
	if f.Field != "" {
		place += ": " + f.Field
	}
	return fmt.Sprintf("%s: %s: expected %s, found %s", f.Rule, place, f.Expected, f.Found)
}

func sortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(a.Severity.rank()-b.Severity.rank(), rulesByID[a.Rule].order-rulesByID[b.Rule].order,
			cmp.Compare(a.Key(), b.Key()))
	})
}

// wholeTable is the subject of damage that has no one file.
const wholeTable = "table"

// site is a place where a rule may be broken.
type site struct {
	a        *auditor
	file     string
	subject  string
	severity Severity // the rule's own when empty
}

// in names a file that is itself the subject.
func (a *auditor) in(file string) site { return site{a: a, file: file} }

// inMetadata names the metadata file, and a subject within it.
func (a *auditor) inMetadata(subject string) site {
	return site{a: a, file: a.table.MetadataLocation, subject: subject}
}

func (s site) about(subject string) site {
	s.subject = subject
	return s
}

func (s site) as(severity Severity) site {
	s.severity = severity
	return s
}

func (s site) harmIf(harmed bool) site {
	if harmed {
		return s.as(Harm)
	}
	return s.as(Violation)
}

func (s site) report(rule, field string, expected, found any) {
	r, ok := rulesByID[rule]
	if !ok {
		panic("audit: undeclared rule " + rule)
	}
	s.a.add(Finding{
		Rule: rule, Level: r.Level, Severity: cmp.Or(s.severity, r.Severity), File: s.file, Subject: s.subject,
		Field: field, Expected: fmt.Sprint(expected), Found: fmt.Sprint(found), Snapshot: s.a.snapshot,
	})
}

// expect reports the rule unless the two are equal.
func expect[T comparable](s site, rule, field string, expected, found T) {
	if expected != found {
		s.report(rule, field, expected, found)
	}
}

// LosesRowID reports whether a row that did not change has lost its id.
func (f Finding) LosesRowID() bool { return f.Rule == "lineage-kept-on-move" && f.Field == table.RowID }
