// Package probe measures an engine that icetrial cannot start. It reads a copy of a
// table that the user has upgraded, writes statements for the user to run, and judges
// what comes back against the reference reader. It never writes to the copy.
// docs/probe.md describes it.
package probe

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/fileformat"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Format is the version of plan.json and outcome.json.
const Format = 1

// The files of a probe's folder.
const (
	PlanFile       = "plan.json"
	StatementsFile = "statements.sql"
	ResultFile     = "outcome.json"
)

var (
	// ErrInput marks what the user can mend. It never blames the engine.
	ErrInput = errors.New("cannot probe")
	// ErrDamaged marks a copy whose own files cannot be trusted.
	ErrDamaged = errors.New("the copy is damaged")
)

func badInput(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInput, fmt.Sprintf(format, args...))
}

// Subject ties a probe to an engine, and to one state of one table. It holds no value of the table.
type Subject struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	// Engine is PLATFORM[@VERSION], on the user's word, and so is CopyOf.
	Engine string `json:"engine"`
	CopyOf string `json:"copy_of"`
	// Operation is read, or the kind of write.
	Operation string `json:"operation"`

	Table    string `json:"table"`
	UUID     string `json:"uuid"`
	Snapshot int64  `json:"snapshot,string"`
	// Columns is as Columns gives it.
	Columns     []string `json:"columns"`
	PartitionBy []string `json:"partition_by,omitempty"`
	// Upgraded is set if the copy's history shows that it was once below v3.
	Upgraded bool `json:"upgraded"`
	// Exercises lists the features that an engine cannot ignore and still pass.
	Exercises []string `json:"exercises"`
	// Unseen names the columns of which the hash of a row misses some or all values.
	Unseen []string `json:"unseen,omitempty"`
}

// Columns describes each field of a table, in a form that is equal for a table and its copy.
func Columns(t *lake.Table) (columns []string) {
	for f := range t.CurrentSchema().All() {
		kind := string(f.Type.Kind)
		if !f.Type.Nested() {
			kind = f.Type.String()
		}
		// Some platforms fold the names of a copy to upper case.
		columns = append(columns, strings.ToLower(f.Path)+" "+kind)
	}
	return columns
}

// Probe holds the statements and their right answers, and so some values of the table.
type Probe struct {
	Subject
	Metadata string `json:"metadata"`
	SchemaID int    `json:"schema_id"`
	// Control uses the functions of the queries and no table, so its failure is not the table's doing.
	Control Query   `json:"control,omitzero"`
	Queries []Query `json:"queries,omitempty"`
	Write   *Write  `json:"write,omitempty"`
}

// Query is a statement whose answer is one line of text that holds a few numbers.
type Query struct {
	Name string `json:"name"`
	SQL  string `json:"sql"`
	// Labels says what each number is.
	Labels []string `json:"labels"`
	Want   []int64  `json:"want"`
	// Controls counts the first numbers, which come from constants. If one is wrong, so is the dialect.
	Controls int `json:"controls,omitempty"`
	// Ignoring holds the answer of an engine that ignores a feature, where that differs.
	Ignoring map[string][]int64 `json:"ignoring,omitempty"`
}

// Result is a judged probe. It holds no value of the table, and no message of the engine.
type Result struct {
	Subject
	Judged time.Time `json:"judged"`
	// Supplied is how the result came: by file, command or commit. icetrial never saw the engine itself.
	Supplied string `json:"supplied"`
	// Committed is the snapshot that a write left.
	Committed int64   `json:"committed,omitempty,string"`
	Checks    []Check `json:"checks"`
}

// Check is the judgement of one query, or of one side of a write.
type Check struct {
	Name    string          `json:"name"`
	Outcome results.Outcome `json:"outcome"`
	Detail  string          `json:"detail,omitempty"`
}

// Worst returns the check that decides the probe. A silent fault outranks a refusal, and that a missing answer.
func (o *Result) Worst() Check {
	if len(o.Checks) == 0 {
		return Check{Outcome: results.Inconclusive, Detail: "nothing was checked"}
	}
	rank := func(c Check) int {
		if c.Outcome == results.Nonconforming {
			// It lets the probe count, so it must not hide a check that does not.
			return 2*results.OK.Rank() - 1
		}
		return 2 * c.Outcome.Rank()
	}
	return slices.MinFunc(o.Checks, func(a, b Check) int { return rank(a) - rank(b) })
}

// Passed reports whether every check found the right rows.
func (o *Result) Passed() bool {
	worst := o.Worst().Outcome
	return worst == results.OK || worst == results.Nonconforming
}

// Proves reports whether the probe passed on a copy that exercises the feature.
func (o *Result) Proves(feature string) bool {
	return o.Passed() && slices.Contains(o.Exercises, feature)
}

// Status returns the exit status. Right rows pass only on a copy that exercises deletion vectors.
func (o *Result) Status() int {
	switch worst := o.Worst().Outcome; {
	case worst.Fails():
		return results.StatusFindings
	case worst == results.OK && o.Proves(vocab.DeletionVectors):
		return results.StatusOK
	}
	return results.StatusCannotSay
}

// Save writes the plan and its statements into an existing folder.
func (p *Probe) Save(dir string) error {
	var sql strings.Builder
	for _, q := range p.Queries {
		fmt.Fprintf(&sql, "-- %s\n%s;\n\n", q.Name, q.SQL)
	}
	if p.Write != nil {
		fmt.Fprintf(&sql, "-- This changes the copy. Run it once.\n%s;\n", p.Write.SQL)
	}
	return errors.Join(
		save(filepath.Join(dir, PlanFile), p),
		os.WriteFile(filepath.Join(dir, StatementsFile), []byte(sql.String()), 0o600),
	)
}

// Save writes the result beside its plan. It first takes in each failure of an earlier judgement of the same probe,
// since a platform that was wrong once is not cleared by being right the next time. Only a refusal is: it may have
// been a missing grant, and it gave nobody a wrong row.
func (o *Result) Save(dir string) error {
	if earlier, err := ReadResult(dir); err == nil && earlier.ID == o.ID {
		for _, check := range earlier.Checks {
			asBad := func(c Check) bool { return c.Name == check.Name && c.Outcome.Rank() <= check.Outcome.Rank() }
			cleared := check.Outcome == results.Refused &&
				slices.Contains(o.Checks, Check{Name: check.Name, Outcome: results.OK})
			if check.Outcome.Fails() && !cleared && !slices.ContainsFunc(o.Checks, asBad) {
				const note = ", at an earlier judgement"
				check.Detail = strings.TrimSuffix(check.Detail, note) + note
				o.Checks = append(o.Checks, check)
			}
		}
	}
	return save(filepath.Join(dir, ResultFile), o)
}

func save(path string, v any) error {
	data, err := json.MarshalIndent(v, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(data, '\n'), 0o600)
}

// ReadPlan opens the plan in a probe's folder.
func ReadPlan(dir string) (*Probe, error) {
	p := &Probe{}
	err := read(dir, PlanFile, "icetrial probe plan", p, &p.Subject)
	if err == nil && (len(p.Queries) == 0) == (p.Write == nil) {
		err = badInput("%s has neither queries nor a write, or both", filepath.Join(dir, PlanFile))
	}
	if slices.ContainsFunc(p.Queries, func(q Query) bool { return q.Controls < 0 || q.Controls > len(q.Want) }) {
		err = badInput("%s has a query with more controls than numbers", filepath.Join(dir, PlanFile))
	}
	return p, err
}

// ReadResult opens the result in a probe's folder.
func ReadResult(dir string) (*Result, error) {
	o := &Result{}
	err := read(dir, ResultFile, "icetrial probe judge", o, &o.Subject)
	if err == nil && slices.ContainsFunc(o.Checks, func(c Check) bool { return c.Outcome.Rank() < 0 }) {
		err = badInput("%s has a check with an unknown outcome", filepath.Join(dir, ResultFile))
	}
	return o, err
}

func read(dir, name, maker string, into any, s *Subject) error {
	path := filepath.Join(dir, name)
	data, err := os.ReadFile(path)
	if err != nil {
		return badInput("%v; `%s` writes that file", err, maker)
	}
	err = json.Unmarshal(data, into)
	if err := fileformat.Check(path, "a probe's file", s.Format, Format, err); err != nil {
		return badInput("%v", err)
	}
	if s.ID == "" {
		return badInput("%s was not written by `%s`", path, maker)
	}
	return nil
}
