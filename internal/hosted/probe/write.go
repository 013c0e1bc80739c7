package probe

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Write is a statement for the user to run, and what the copy must hold afterwards.
type Write struct {
	SQL string `json:"sql"`
	// The statement is about the rows whose Column is From. An update sets it to To.
	Column int         `json:"column"`
	From   table.Value `json:"from"`
	To     table.Value `json:"to"`
	// Rows is all the rows afterwards. Bystanders is those whose Column is neither value, with their row ids.
	Rows       digest `json:"rows"`
	Bystanders digest `json:"bystanders"`
	// Standing is what the audit found before, which is not the write's doing.
	Standing []audit.Finding `json:"standing,omitempty"`
}

// digest is the stored form of an unsalted vocab.RowSum.
type digest struct {
	Count int64  `json:"count"`
	Sum   uint64 `json:"sum,string"`
}

func digestOf(sum vocab.RowSum) digest { return digest{sum.Count, sum.Short()} }

// plainText needs no escape in any dialect.
var plainText = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9 ._@/-]*[A-Za-z0-9])?$`)

// target is a value that picks out rows.
type target struct {
	column int
	value  table.Value
	// besideVector is set if its rows share a file with a live vector, which the write must then keep.
	besideVector bool
	matches      int
}

// pick chooses the value that the fewest rows of one file have. It prefers a file with a vector.
func (c *copyOf) pick(ctx context.Context) (best target, err error) {
	tasks := slices.Clone(c.tasks)
	slices.SortStableFunc(tasks, func(a, b lake.Task) int { return len(b.Vectors) - len(a.Vectors) })
	for _, task := range tasks {
		var candidates []target
		live := 0
		err := c.reader.Rows(ctx, task, c.fields, func(r *lake.Record) error {
			if r.Hidden != lake.Visible {
				return nil
			}
			for i, v := range r.Values {
				_, isWhole := whole(c.fields[i].Type, v)
				isPlainText := c.fields[i].Type.Kind == table.String && live == 0 && plainText.MatchString(v.String())
				if live == 0 && !v.IsNull() && (isWhole || isPlainText) {
					candidates = append(candidates, target{column: i, value: v, besideVector: len(task.Vectors) > 0})
				}
			}
			live++
			for i, t := range candidates {
				if r.Values[t.column] == t.value {
					candidates[i].matches++
				}
			}
			return nil
		})
		if err != nil {
			return best, err
		}
		// A statement that takes all of a file's rows lets an engine drop the file, vector and all.
		candidates = slices.DeleteFunc(candidates, func(t target) bool { return t.matches == live })
		if len(candidates) > 0 {
			return slices.MinFunc(candidates, func(a, b target) int { return a.matches - b.matches }), nil
		}
	}
	return best, badInput("no file of the copy has a whole number or plain text that picks out only some of its rows")
}

func (p *Probe) planWrite(
	ctx context.Context, c *copyOf, s speller, kind table.OpKind, standing []audit.Finding,
) error {
	if !slices.Contains(s.Writes, kind) {
		return badInput("for %s, a probe can write these, and not %q: %v", p.Engine, kind, s.Writes)
	}
	t, err := c.pick(ctx)
	if err != nil {
		return err
	}
	w := &Write{Column: t.column, From: t.value, To: table.Text("1"), Standing: standing}
	if w.From == w.To {
		w.To = table.Text("2")
	}
	column, from, to := s.columns[t.column], w.From.String(), w.To.String()
	if c.fields[t.column].Type.Kind == table.String {
		from, to = "'"+from+"'", "'"+to+"'"
	}
	w.SQL = map[table.OpKind]string{
		table.Insert: fmt.Sprintf("INSERT INTO %s SELECT * FROM %[1]s WHERE %s = %s", s.table, column, from),
		table.Delete: fmt.Sprintf("DELETE FROM %s WHERE %s = %s", s.table, column, from),
		table.Update: fmt.Sprintf("UPDATE %s SET %s = %s WHERE %[2]s = %[4]s", s.table, column, to, from),
		table.Merge:  fmt.Sprintf("MERGE INTO %s t USING (SELECT %s AS k) s ON t.%s = s.k\nWHEN MATCHED THEN UPDATE SET %[3]s = %s", s.table, from, column, to),
	}[kind]
	p.Operation, p.Write = string(kind), w
	if t.besideVector {
		p.Exercises = append(p.Exercises, vocab.DeletionVectors)
	}
	var rows vocab.RowSum
	w.Bystanders, err = w.scan(ctx, c.Table, func(row table.Row) {
		switch hit := row[w.Column] == w.From; {
		case hit && kind == table.Delete:
			return
		case hit && kind == table.Insert:
			rows.Add("", row)
		case hit:
			row[w.Column] = w.To
		}
		rows.Add("", row)
	})
	w.Rows = digestOf(rows)
	return err
}

// scan visits a table's rows, and returns the digest of the bystanders. That is empty if a row has no id yet.
func (w *Write) scan(ctx context.Context, t *lake.Table, visit func(table.Row)) (digest, error) {
	var bystanders vocab.RowSum
	n, allHaveID := len(t.Columns()), true
	_, err := t.Scan(ctx, lake.ScanOptions{Lineage: true}, func(row table.Row) error {
		allHaveID = allHaveID && !row[n].IsNull()
		if row[w.Column] != w.From && row[w.Column] != w.To {
			bystanders.Add("", row[:n+1])
		}
		visit(row[:n])
		return nil
	})
	if !allHaveID {
		return digest{}, err
	}
	return digestOf(bystanders), err
}

// JudgeWrite judges what has been committed to the copy since the plan. With refused, the user says that the statement
// raised an error.
func (p *Probe) JudgeWrite(ctx context.Context, after *lake.Table, refused bool, now time.Time) (*Result, error) {
	if err := p.Same(after); err != nil {
		return nil, err
	}
	o := &Result{Subject: p.Subject, Judged: now.UTC().Truncate(time.Second), Supplied: "commit"}
	switch unchanged := after.CurrentSnapshotID == p.Snapshot; {
	case unchanged && refused:
		o.Checks = []Check{{"rows", results.Refused, "the engine raised an error"}}
		return o, nil
	case unchanged:
		return nil, badInput(
			"the copy has no new snapshot. Run the statement first, and give the copy's newest metadata; if the platform refused it, and not for a grant or a name, say --refused %s",
			p.Operation,
		)
	case after.CurrentSchemaID != p.SchemaID || p.Write.Column >= len(after.Columns()):
		return nil, badInput("the copy's schema has changed since the probe was planned; plan again")
	}
	before, err := after.LoadOther(ctx, p.Metadata)
	if err != nil {
		return nil, fmt.Errorf("the metadata from before the write: %w", err)
	}
	report, err := audit.Commit(ctx, audit.Change{Before: before, After: after, Standing: p.Write.Standing})
	if err != nil {
		return nil, err
	}
	rows, err := p.Write.judgeRows(ctx, after)
	if refused {
		rows = Check{"rows", results.Corrupt, "the engine raised an error, and yet changed the table"}
	}
	o.Committed, o.Checks = after.CurrentSnapshotID, []Check{rows, judgeRules(report)}
	return o, err
}

func (w *Write) judgeRows(ctx context.Context, after *lake.Table) (Check, error) {
	var rows vocab.RowSum
	bystanders, err := w.scan(ctx, after, func(row table.Row) { rows.Add("", row) })
	switch {
	case errors.Is(err, lake.ErrUnreadable):
		return Check{"rows", results.Corrupt, "the table cannot be read any more"}, nil
	case err != nil:
		return Check{}, err
	case digestOf(rows) != w.Rows:
		return Check{
			"rows",
			results.Corrupt,
			fmt.Sprintf("the table's %d rows are not the %d that the statement should leave", rows.Count, w.Rows.Count),
		}, nil
	case w.Bystanders.Count > 0 && bystanders != w.Bystanders:
		return Check{"rows", results.Corrupt, "rows that the statement did not touch have lost their ids"}, nil
	}
	return Check{Name: "rows", Outcome: results.OK}, nil
}

func judgeRules(report audit.Report) Check {
	var broken []string
	outcome := results.Nonconforming
	for _, f := range report.New {
		if f.Severity == audit.Harm {
			outcome = results.Corrupt
		}
		if f.Severity.Fails() && !slices.Contains(broken, f.Rule) {
			broken = append(broken, f.Rule)
		}
	}
	switch {
	case outcome != results.Corrupt && len(report.NotChecked) > 0:
		return Check{
			"rules",
			results.Inconclusive,
			"some of the commit's files are in a form that the audit cannot read",
		}
	case len(broken) > 0:
		return Check{"rules", outcome, "the commit breaks the format rules " + strings.Join(broken, ", ")}
	}
	return Check{Name: "rules", Outcome: results.OK}
}
