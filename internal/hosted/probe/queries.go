package probe

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/fingerprint"
	"github.com/icetrial/icetrial/internal/hosted/platform"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/vocab"
)

// figuresPerQuery keeps an answer short enough for a console's cell.
const figuresPerQuery = 16

// speller writes SQL about one table. Names reach it only quoted.
type speller struct {
	platform.Dialect
	hash      fingerprint.SQL
	id, table string
	columns   []string
}

func newSpeller(r Request, fields []lake.Field, id string) (s speller, err error) {
	s = speller{Dialect: r.Dialect, id: id, columns: make([]string, len(fields))}
	s.hash = portable(r.Dialect)
	if r.Fingerprint != nil {
		s.hash = *r.Fingerprint
	}
	s.table, err = r.Dialect.Name(r.Name...)
	for i := 0; i < len(fields) && err == nil; i++ {
		name := fields[i].Name
		if r.UpperCase {
			name = strings.ToUpper(name)
		}
		s.columns[i], err = r.Dialect.Name(name)
	}
	if err != nil {
		return s, badInput("%v", err)
	}
	return s, nil
}

// fill makes one pass, so that a name which holds {} stays as it is.
func fill(template, value string) string {
	return strings.NewReplacer("{}", value, "{n}", strconv.Itoa(modulus)).Replace(template)
}

func sum(value string) string { return "COALESCE(SUM(CAST(" + value + " AS BIGINT)), 0)" }

// terms is the SQL for the sum of term over a column, or empty.
func (s speller) terms(kind table.Kind, column string) string {
	switch kind {
	case table.Int, table.Long:
		return sum("ABS(" + fill(s.Remainder, column) + ")")
	case table.Decimal:
		return sum(fill(s.Remainder, "FLOOR(ABS("+column+"))"))
	case table.String:
		return sum(fill(s.Length, column))
	case table.Date:
		return sum(fill(s.Day, column))
	}
	return ""
}

func present(column string, ifNull int) string {
	return sum(fmt.Sprintf("CASE WHEN %s IS NULL THEN %d ELSE 1 END", column, ifNull))
}

// figure is one number of an answer.
type figure struct {
	label, sql string
	of         func(*tally) int64
}

// query joins its numbers into one word, which no spreadsheet takes for a number, a date or a formula,
// and no separator splits. The word names the probe, and its end shows that nothing was cut off.
func (s speller) query(name, from string, right *tally, figures ...figure) Query {
	q, parts := Query{Name: name}, []string{}
	for _, f := range figures {
		q.Labels = append(q.Labels, f.label)
		q.Want = append(q.Want, f.of(right))
		parts = append(parts, fill(s.Text, f.sql))
	}
	join, whole := " "+s.Concat+" ", "{}"
	if strings.Contains(s.Concat, "{}") {
		join, whole = ", ", s.Concat
	}
	answer := fmt.Sprintf(
		"'icetrial_%s_%s_'\n %s%s\n %[3]s'_end'", s.id, name, join, strings.Join(parts, join+"'_'\n "+join),
	)
	q.SQL = fmt.Sprintf("SELECT %s AS answer\nFROM %s", fill(whole, answer), from)
	return q
}

func (s speller) control() Query {
	constant := func(label, sql string, n int64) figure { return figure{label, sql, func(*tally) int64 { return n }} }
	return s.query(
		"control",
		"(SELECT -10000 AS n, CAST(10001 AS DECIMAL) AS m, 'abc' AS s, CAST('2024-02-29' AS DATE) AS d) c",
		nil,
		constant("count", "COUNT(*)", 1),
		constant("null test", present("n", 0), 1),
		constant("remainder", s.terms(table.Long, "n"), 10000%modulus),
		constant("decimal", s.terms(table.Decimal, "m"), 10001%modulus),
		constant("length", s.terms(table.String, "s"), 3),
		constant("day", s.terms(table.Date, "d"), 29),
	)
}

func (p *Probe) planReads(ctx context.Context, c *copyOf, s speller) error {
	census, err := takeCensus(ctx, c, s)
	if err != nil {
		return err
	}
	exercised := map[string]bool{}
	add := func(name, from string, figures ...figure) {
		q := s.query(name, from, census.right, figures...)
		q.Ignoring = map[string][]int64{}
		for feature, wrong := range census.ignoring {
			if answer := s.query(name, from, wrong, figures...).Want; !slices.Equal(answer, q.Want) {
				q.Ignoring[feature], exercised[feature] = answer, true
			}
		}
		p.Queries = append(p.Queries, q)
	}
	// A bare count is often answered from metadata, so it is a test of its own.
	add("count", s.table, figure{"the number of rows", "COUNT(*)", func(t *tally) int64 { return t.rows }})
	figures, tellsRows := census.columnFigures(s)
	for chunk := range slices.Chunk(figures, figuresPerQuery) {
		add(fmt.Sprint("columns", len(p.Queries)), s.table, chunk...)
	}
	if k := census.key; k >= 0 {
		add(
			"filter",
			fmt.Sprintf("%s\nWHERE %s >= %d", s.table, s.columns[k], census.pivot),
			figure{"the number of rows", "COUNT(*)", func(t *tally) int64 { return t.filteredRows }},
			figure{
				"the values of " + c.fields[k].Name,
				s.terms(c.fields[k].Type.Kind, s.columns[k]),
				func(t *tally) int64 { return t.filteredSum },
			},
		)
	}
	withID := s.RowID != "" && census.allHaveID && census.right.rowIDs > 0
	controls := s.hashControls()
	add("rows", s.hashedRows(c.fields, withID), append(controls, figure{"whole rows", sum("h"), func(t *tally) int64 {
		if withID {
			return t.hashesWithID
		}
		return t.hashes
	}})...)
	p.Queries[len(p.Queries)-1].Controls, p.Unseen = len(controls), s.unseen(c.fields)
	if withID {
		add("lineage", s.table,
			figure{"the row ids", s.terms(table.Long, s.RowID), func(t *tally) int64 { return t.rowIDs }})
		exercised[vocab.RowLineage], tellsRows = true, true
	}
	// A count alone would pass an engine that hides the right number of the wrong rows.
	exercised[vocab.DeletionVectors] = exercised[vocab.DeletionVectors] && tellsRows
	maps.DeleteFunc(exercised, func(_ string, is bool) bool { return !is })
	p.Control, p.Exercises = s.control(), append(p.Exercises, slices.Sorted(maps.Keys(exercised))...)
	return nil
}

// columnFigures names every column, so that an engine which has dropped one cannot answer.
func (c *census) columnFigures(s speller) (figures []figure, tellsRows bool) {
	for i, f := range c.fields {
		// Platforms differ on whether a variant's own null is SQL's.
		if f.Type.Kind == table.Variant || slices.Contains(s.NeverNull, f.Type.Kind) {
			figures = append(
				figures,
				figure{"the rows of " + f.Name, present(s.columns[i], 1), func(t *tally) int64 { return t.rows }},
			)
			continue
		}
		figures = append(
			figures,
			figure{"the nulls of " + f.Name, present(s.columns[i], 0), func(t *tally) int64 { return t.present[i] }},
		)
		if sql := s.terms(f.Type.Kind, s.columns[i]); sql != "" && !c.unportable[i] {
			figures = append(figures, figure{"the values of " + f.Name, sql, func(t *tally) int64 { return t.sum[i] }})
			tellsRows = tellsRows || c.telling[i]
		}
	}
	return figures, tellsRows
}
