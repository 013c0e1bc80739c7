//go:build integration

package remote_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
)

// Any team that reads may ask these, so an adapter that could not would leave it without a verdict.
func TestEachAdapterAnswersCommonQueriesUnlessItsEngineLacksThem(t *testing.T) {
	id, city := column("id", "long"), column("city", "string")
	id.Required = true
	columns := []table.Column{id, city}
	// The last writer of a group is not DuckDB, whose files iceberg-go cannot read.
	writers := slices.DeleteFunc(slices.Clone(running), func(p harness.Participant) bool {
		return slices.Contains(readOnly, p.Name)
	})
	tr := newTrial(t, writers[len(writers)-1], columns)
	tr.create(2)
	tr.insert(row(columns, "1", "Oslo"), row(columns, "2", "Lima"), row(columns, "3", "NULL"))

	inLima := is(city, table.Eq, table.Text("Lima"))
	tr.expect(
		table.Query{Where: table.Predicate{{Is: table.Not, Of: []table.Predicate{inLima}}}},
		row(columns, "1", "Oslo"),
	)
	tr.expect(
		table.Query{Where: table.Predicate{{Is: table.Or, Of: []table.Predicate{inLima, is(city, table.IsNull)}}}},
		row(columns, "2", "Lima"), row(columns, "3", "NULL"),
	)
	for _, reader := range running {
		rows, _, err := reader.Engine.Read(t.Context(), tr.table, table.Query{Columns: columns, Limit: 2})
		if err != nil || len(rows) != 2 {
			t.Errorf("%s: a limit of 2 gave %v, %v", reader.ID(), rows, err)
		}
		for _, c := range []struct {
			where table.Predicate
			want  []string
		}{
			{nil, []string{"1", "3", "Lima", "Oslo"}},
			{is(id, table.Gt, table.Text("7")), []string{"NULL", "NULL", "NULL", "NULL"}},
		} {
			q := table.Query{Columns: columns, Where: c.where, MinMax: true}
			rows, statement, err := reader.Engine.Read(t.Context(), tr.table, q)
			right := err == nil && spell(rows, q.Answered()) == row(q.Answered(), c.want...).String()
			if slices.Contains([]string{"pyiceberg", "iceberg-go"}, reader.Name) {
				right = errors.As(err, new(*harness.Lack))
			}
			if !right {
				t.Errorf("%s: got %v, %v\n%s", reader.ID(), rows, err, statement)
			}
		}
	}
}

func TestAnEngineThatIsOnlyReadHereIsNotSaidToLackWrites(t *testing.T) {
	for _, reader := range running {
		if !slices.Contains(readOnly, reader.Name) {
			continue
		}
		subject := newTrial(t, reader, []table.Column{column("id", "long")}).table
		_, err := reader.Engine.Write(t.Context(), subject, table.Op{Kind: table.Delete})
		if !errors.Is(err, harness.ErrUnsupported) || errors.As(err, new(*harness.Lack)) {
			t.Errorf("%s: %v", reader.ID(), err)
		}
	}
}
