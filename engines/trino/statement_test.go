package trino

import (
	"errors"
	"testing"

	"github.com/icetrial/icetrial/engines/internal/dialect"
	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
)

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
		{"string", `it's \ ${x}`, `'it''s \ ${x}'`},
		{"string", "a'\n\\", `U&'a''\000A\005C'`},
		{"float", "-0", "REAL '-0'"},
		{"double", "NaN", "DOUBLE 'NaN'"},
		{"decimal(4,2)", "-1.50", "DECIMAL '-1.50'"},
		{"timestamptz_ns", "1969-12-31T23:59:59.999999999+00:00", "TIMESTAMP '1969-12-31 23:59:59.999999999 UTC'"},
		{"fixed[2]", "00ff", "X'00ff'"},
		{"variant", `"it's"`, `CAST(JSON '"it''s"' AS variant)`},
		{"map<int,string>", `{"1":"a","2":null}`, "CAST(MAP(ARRAY[1, 2], ARRAY['a', NULL]) AS map(integer, varchar))"},
		{"struct<from:list<int>>", `{"from":[]}`, `CAST(ROW(CAST(ARRAY[] AS array(integer))) AS row("from" array(integer)))`},
	} {
		if got, err := (speller{}).Literal(typeOf(t, c[0]), table.Text(c[1])); err != nil || got != c[2] {
			t.Errorf("%s %q: got %s, %v; want %s", c[0], c[1], got, err, c[2])
		}
	}
}

var (
	id      = table.Column{Name: `I"d`, Type: table.Type{Kind: table.Long}}
	subject = table.Table{
		Namespace: []string{"n"}, Name: "t", Columns: []table.Column{id}, Location: "s3://b/it's",
		PartitionBy: []table.PartitionField{{Column: id.Name, Transform: "bucket", Width: 4}},
	}
	current = server{release: 483, tableProperties: []string{"format", "target_max_file_size"}}
)

func TestStatements(t *testing.T) {
	const name = `"c"."n"."t"`
	for want, op := range map[string]table.Op{
		`CREATE TABLE ` + name + ` ("I""d" bigint) WITH (format_version = 2, location = 's3://b/it''s', partitioning = ARRAY['bucket("i""d", 4)'])`: {
			Kind: table.Create, FormatVersion: 2,
		},
		`ALTER TABLE ` + name + ` SET PROPERTIES target_max_file_size = '9B', extra_properties = MAP(ARRAY['write.parquet.compression-codec'], ARRAY['gzip'])`: {
			Kind: table.SetProperties, Properties: map[string]string{"write.target-file-size-bytes": "9", "write.parquet.compression-codec": "gzip"},
		},
		`INSERT INTO ` + name + `@"b" ("I""d") SELECT CAST(sequential_number AS bigint) FROM TABLE(sequence(start => 5, stop => 7))`: {
			Kind: table.Insert, Columns: subject.Columns, Generate: &table.Generate{From: 5, Count: 3}, Branch: "b",
		},
		"SET SESSION \"c\".expire_snapshots_min_retention = '0s';\nALTER TABLE " + name + " EXECUTE expire_snapshots(retention_threshold => '0s')": {
			Kind: table.ExpireSnapshots,
		},
	} {
		statements, err := newWriter(current, "c", subject).write(subject, op)
		if got := dialect.Script(statements); err != nil || got != want {
			t.Errorf(" got %s, %v\nwant %s", got, err, want)
		}
	}
}

func TestWhatCannotBeSaidIsUnsupported(t *testing.T) {
	withDefault := id
	withDefault.Default = table.Text("7")
	for _, c := range []struct {
		op      table.Op
		current bool
	}{
		{table.Op{Kind: table.EqualityDelete}, false},
		{table.Op{Kind: table.Insert, Files: 2}, false},
		{table.Op{Kind: table.AddColumn, Column: table.Column{Name: "f", Type: typeOf(t, "list<fixed[2]>")}}, false},
		{table.Op{Kind: table.AddColumn, Column: withDefault}, true},
		{table.Op{Kind: table.Branch, Name: "b"}, true},
	} {
		for release, sayable := range map[int]bool{476: false, 483: c.current} {
			_, err := newWriter(server{release: release}, "c", subject).write(subject, c.op)
			if errors.As(err, new(*harness.Lack)) == sayable {
				t.Errorf("%s on %d: got %v", c.op.Kind, release, err)
			}
		}
	}
	_, err := newWriter(current, "c", subject).write(subject, table.Op{Kind: "an-operation-to-come"})
	if !errors.Is(err, harness.ErrUnsupported) || errors.As(err, new(*harness.Lack)) {
		t.Errorf("an operation that the driver does not know is no lack of Trino's: %v", err)
	}
}

func TestRead(t *testing.T) {
	lineage := table.LineageColumns()
	got, err := newWriter(current, "c", subject).read(subject, table.Query{
		Columns:  []table.Column{lineage[0], {Name: "m", Type: typeOf(t, "list<map<date,int>>")}},
		Where:    table.Predicate{{Field: table.Field{Path: []string{lineage[1].Name}}, Is: table.NotNull}},
		Snapshot: 12,
	})
	want := `SELECT "$row_id", transform("m", e0 -> map_entries(e0)) FROM "c"."n"."t" FOR VERSION AS OF 12 WHERE "$last_updated_sequence_number" IS NOT NULL`
	if err != nil || got != want {
		t.Errorf(" got %s, %v\nwant %s", got, err, want)
	}
}

func TestAnElementIsWidenedThroughItsCollection(t *testing.T) {
	columns := []table.Column{{Name: "s", Type: typeOf(t, "struct<k:int,m:map<string,list<int>>>")}}
	for want, path := range map[string][]string{
		`"s"."k" SET DATA TYPE bigint`:                      {"s", "k"},
		`"s"."m" SET DATA TYPE map(varchar, array(bigint))`: {"s", "m", "value", "element"},
	} {
		last := len(path) - 1
		op := table.Op{Kind: table.WidenColumn, Within: path[:last]}
		op.Column = table.Column{Name: path[last], Type: typeOf(t, "long")}
		if got := newWriter(current, "c", table.Table{Columns: columns}).alteration(op); got != "ALTER COLUMN "+want {
			t.Errorf(" got %s\nwant %s", got, want)
		}
	}
}
