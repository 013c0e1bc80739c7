package spark

import (
	"errors"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/engines/internal/dialect"
	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
)

// ticks lets a raw string stand for SQL that has backticks.
func ticks(text string) string { return strings.ReplaceAll(text, "~", "`") }

func typeOf(t *testing.T, text string) table.Type {
	t.Helper()
	parsed, err := table.ParseType(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestLiterals(t *testing.T) {
	for _, c := range [][3]string{
		{"string", "it's \\ ${x}\n", `'it\'s \\ $\u007Bx}\u000A'`},
		{"float", "-0", "CAST('-0' AS float)"},
		{"decimal(4,2)", "-1.50", "CAST('-1.50' AS decimal(4, 2))"},
		{"timestamp", "0001-01-01T00:00:00.000000", "TIMESTAMP_NTZ '0001-01-01T00:00:00.000000'"},
		{"variant", `"it's"`, `parse_json('"it\'s"')`},
		{"map<int,binary>", `{"1":"ff","2":null}`, "map(1, X'ff', 2, NULL)"},
		{"struct<from:list<int>>", `{"from":[]}`, "named_struct('from', array())"},
	} {
		if got, err := (speller{}).Literal(typeOf(t, c[0]), table.Text(c[1])); err != nil || got != c[2] {
			t.Errorf("%s %q: got %s, %v; want %s", c[0], c[1], got, err, c[2])
		}
	}
}

var (
	id      = table.Column{Name: "t", Type: table.Type{Kind: table.Long}}
	byID    = table.PartitionField{Column: "t", Transform: "bucket", Width: 4}
	byDay   = table.PartitionField{Column: "at", Transform: "day"}
	subject = table.Table{
		Namespace:   []string{"n"},
		Name:        "a`b",
		Columns:     []table.Column{id},
		PartitionBy: []table.PartitionField{byID},
		Location:    "s3://b/t",
	}
)

func TestStatements(t *testing.T) {
	const name = "~c~.~n~.~a~~b~"
	rows := []table.Row{{table.Text("1")}, {table.Text("2")}, {{}}}
	key := table.Field{Path: []string{"t"}, Type: id.Type}
	for want, op := range map[string]table.Op{
		"CREATE TABLE " + name + " (~t~ bigint) USING iceberg PARTITIONED BY (bucket(4, ~t~)) LOCATION 's3://b/t' TBLPROPERTIES ('format-version' = '2', 'k' = 'v')": {
			Kind: table.Create, FormatVersion: 2, Properties: map[string]string{"k": "v"},
		},
		"INSERT INTO " + name + " (~t~) VALUES (1) UNION ALL VALUES (2), (NULL)": {Kind: table.Insert, Columns: subject.Columns, Rows: rows, Files: 2},
		"DELETE FROM " + name + ".~branch_b~ WHERE ~t~ IN (1, 2) AND ~t~ IS NOT NULL": {
			Kind: table.Delete, Branch: "b",
			Where: table.Predicate{{Field: key, Is: table.In, Values: []table.Value{rows[0][0], rows[1][0]}}, {Field: key, Is: table.NotNull}},
		},
		"MERGE INTO " + name + " AS t_ USING (SELECT * FROM (VALUES (1)) AS v (~t~)) AS s ON t_.~t~ = s.~t~" +
			" WHEN MATCHED THEN UPDATE SET ~t~ = s.~t~ WHEN NOT MATCHED THEN INSERT (~t~) VALUES (s.~t~)": {
			Kind: table.Merge, Columns: subject.Columns, Rows: rows[:1], Key: []table.Field{key},
		},
		"ALTER TABLE " + name + " ADD PARTITION FIELD days(~at~)": {Kind: table.Repartition, PartitionBy: []table.PartitionField{byID, byDay}},
		"ALTER TABLE " + name + " REPLACE PARTITION FIELD bucket(4, ~t~) WITH days(~at~)": {
			Kind: table.Repartition, PartitionBy: []table.PartitionField{byDay},
		},
		"CALL ~c~.system.rollback_to_snapshot(table => '" + name + "', snapshot_id => 7L)": {Kind: table.Rollback, Snapshot: 7},
	} {
		statements, err := newWriter("c", subject).write(subject, op)
		if got := dialect.Script(statements); err != nil || got != ticks(want) {
			t.Errorf(" got %s, %v\nwant %s", got, err, ticks(want))
		}
	}
}

func TestWhatCannotBeSaidIsNotSent(t *testing.T) {
	old := &engine{spark: "3.5.5", iceberg: "1.7.1"}
	variant := table.Column{Name: "v", Type: typeOf(t, "variant")}
	for _, c := range []struct {
		op         table.Op
		sparkLacks bool
	}{
		{table.Op{Kind: table.EqualityDelete}, true},
		{table.Op{Kind: table.AddColumn, Column: table.Column{Name: "u", Type: typeOf(t, "list<uuid>")}}, true},
		{table.Op{Kind: table.AddColumn, Column: variant}, true},
		{table.Op{Kind: table.Insert, Columns: []table.Column{variant}, Rows: []table.Row{{{}}}}, false},
		{table.Op{Kind: table.RemoveOrphans}, false},
		{table.Op{Kind: "an-operation-to-come"}, false},
	} {
		statement, err := old.Write(t.Context(), subject, c.op)
		lacks := errors.As(err, new(*harness.Lack))
		if statement != "" || !errors.Is(err, harness.ErrUnsupported) || lacks != c.sparkLacks {
			t.Errorf("%v: got %q, %v", c.op, statement, err)
		}
	}
}
