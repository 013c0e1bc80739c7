//go:build integration

package remote_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
)

var readOnly = []string{"clickhouse", "polars", "daft", "iceberg-rust"}

var tables atomic.Int64

// trial is one table, written by one engine.
type trial struct {
	*testing.T
	writer harness.Participant
	table  table.Table
}

func eachWriter(t *testing.T, test func(t *testing.T, writer harness.Participant)) {
	for _, writer := range running {
		if !slices.Contains(readOnly, writer.Name) {
			t.Run(writer.ID(), func(t *testing.T) { test(t, writer) })
		}
	}
}

func column(name, spelling string) table.Column {
	parsed, err := table.ParseType(spelling)
	if err != nil {
		panic(err)
	}
	return table.Column{Name: name, Type: parsed}
}

// row reads one text for each column, with "NULL" for null.
func row(columns []table.Column, texts ...string) table.Row {
	values := make(table.Row, len(texts))
	for i, text := range texts {
		if text == "NULL" {
			continue
		}
		var err error
		if values[i], err = columns[i].Type.Parse(text); err != nil {
			panic(err)
		}
	}
	return values
}

func is(c table.Column, comparison table.Comparison, values ...table.Value) table.Predicate {
	return table.Predicate{{Field: table.Field{Path: []string{c.Name}, Type: c.Type}, Is: comparison, Values: values}}
}

func newTrial(
	t *testing.T,
	writer harness.Participant,
	columns []table.Column,
	partitionBy ...table.PartitionField,
) *trial {
	name := fmt.Sprint("t", tables.Add(1))
	return &trial{
		t,
		writer,
		table.Table{
			Namespace: []string{
				namespace,
			},
			Name:        name,
			Location:    services.Store.Location() + "/" + name,
			Columns:     columns,
			PartitionBy: partitionBy,
		},
	}
}

func (tr *trial) create(version int) {
	tr.Helper()
	tr.write(table.Op{Kind: table.Create, FormatVersion: version, Properties: map[string]string{
		"write.delete.mode": "merge-on-read", "write.update.mode": "merge-on-read", "write.merge.mode": "merge-on-read",
	}})
}

func (tr *trial) insert(rows ...table.Row) {
	tr.Helper()
	tr.write(table.Op{Kind: table.Insert, Columns: tr.table.Columns, Rows: rows})
}

func (tr *trial) write(op table.Op) {
	tr.Helper()
	statement, err := tr.writer.Engine.Write(tr.Context(), tr.table, op)
	if errors.Is(err, harness.ErrGone) {
		if err := tr.writer.Restart(tr.Context()); err != nil {
			tr.Fatal(err)
		}
	}
	if err != nil {
		if limit := limitOf(tr.Name(), tr.writer, err, err.Error()); limit != "" {
			tr.Skip(limit)
		}
		tr.Fatalf("%s: %.400v\n%.1500s", op.Kind, err, statement)
	}
	if statement == "" {
		tr.Errorf("%s gave no statement", op.Kind)
	}
}

// expect has every engine answer the query.
func (tr *trial) expect(q table.Query, want ...table.Row) {
	tr.Helper()
	if q.Count {
		want = []table.Row{{table.Text(fmt.Sprint(len(want)))}}
	} else if q.Columns == nil {
		q.Columns = tr.table.Columns
	}
	for _, reader := range running {
		rows, statement, err := reader.Engine.Read(tr.Context(), tr.table, q)
		got, wanted := spell(rows, q.Columns), spell(want, q.Columns)
		if err == nil && got == wanted {
			continue
		}
		symptom := fmt.Sprintf("got %.400s\nwant %.400s", got, wanted)
		if err != nil {
			symptom = err.Error()
		}
		if limitOf(tr.Name(), reader, err, symptom) == "" {
			tr.Errorf("%s reads: %.900s\n%.600s", reader.ID(), symptom, statement)
		}
	}
}

func spell(rows []table.Row, columns []table.Column) string {
	lines := make([]string, len(rows))
	for i, r := range rows {
		r = slices.Clone(r)
		for j, c := range columns {
			if !r[j].IsNull() {
				if parsed, err := c.Type.Parse(r[j].String()); err == nil {
					r[j] = parsed
				}
			}
		}
		lines[i] = r.String()
	}
	slices.Sort(lines)
	return strings.Join(lines, " ")
}
