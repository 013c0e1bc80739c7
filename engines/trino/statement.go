package trino

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/engines/internal/dialect"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/vocab"
)

// The first releases whose grammar has each feature. To an older one it would
// be a syntax error, which must always mean that we are at fault.
const (
	branchesSince   = 477
	defaultsSince   = 477
	setDefaultSince = 479
)

// writer writes the statements for one table.
type writer struct {
	dialect.Writer
	server
	catalog, name string
	columns       []table.Column
}

// server is what the statements depend on, as the running Trino states it.
type server struct {
	release         int
	tableProperties []string
}

func newWriter(s server, catalog string, t table.Table) *writer {
	catalog = quoteName(catalog)
	name := catalog + "." + quoteName(strings.Join(t.Namespace, ".")) + "." + quoteName(t.Name)
	return &writer{
		Writer:  dialect.Writer{Speller: speller{}},
		server:  s,
		catalog: catalog,
		name:    name,
		columns: t.Columns,
	}
}

func (w *writer) need(release int, feature string) {
	if w.release < release {
		w.Keep("", dialect.Lacks("Trino has no syntax for %s before %d", feature, release))
	}
}

// write returns the statements that make op. Only the last changes the table.
func (w *writer) write(t table.Table, op table.Op) ([]string, error) {
	var statements []string
	session := func(name, value string) {
		statements = append(statements, fmt.Sprintf("SET SESSION %s.%s = '%s'", w.catalog, name, value))
	}
	switch {
	case op.Kind == table.ExpireSnapshots:
		session("expire_snapshots_min_retention", "0s")
	case op.Kind == table.RemoveOrphans:
		session("remove_orphan_files_min_retention", "0s")
	case op.Files > 1:
		return nil, dialect.Lacks("Trino cannot ask one insert for several files")
	}
	statements = append(statements, w.change(t, op))
	return statements, w.Err
}

func (w *writer) change(t table.Table, op table.Op) string {
	target := w.name
	if op.Branch != "" {
		w.need(branchesSince, "branches")
		target += "@" + quoteName(op.Branch)
	}
	switch op.Kind {
	case table.Create:
		return w.create(t, op)
	case table.Insert:
		return "INSERT INTO " + target + " (" + w.Names(op.Columns) + ") " + w.source(op)
	case table.Delete:
		return "DELETE FROM " + target + w.Where(op.Where)
	case table.Update:
		return w.Update(target, op)
	case table.Merge:
		if slices.Contains(vocab.WriteNeeds(op), vocab.MergeDeleteUnmatched) {
			return w.Keep("", dialect.Lacks("Trino's MERGE has no clause for rows that the source lacks"))
		}
		return w.Merge(target, w.source(op), op)
	case table.Replace:
		var with string
		if len(t.PartitionBy) > 0 {
			with = " WITH (" + partitioning(t.PartitionBy) + ")"
		}
		return "CREATE OR REPLACE TABLE " + w.name + with + " AS " + w.Typed(op.Columns, w.source(op))
	case table.Truncate:
		return "TRUNCATE TABLE " + w.name
	case table.TableStats:
		return "ANALYZE " + w.name
	case table.FastForward:
		w.need(branchesSince, "branches")
		return "ALTER BRANCH main IN TABLE " + w.name + " FAST FORWARD TO " + quoteName(op.Name)
	case table.Branch:
		w.need(branchesSince, "branches")
		return "CREATE BRANCH " + quoteName(op.Name) + " IN TABLE " + w.name
	}
	return "ALTER TABLE " + w.name + " " + w.alteration(op)
}

// throughCollections widens a list's element or a map's value by the type of its collection, as Trino cannot name it.
func (w *writer) throughCollections(op table.Op) table.Op {
	for len(op.Within) > 0 {
		parent := table.Column{Type: table.Type{Fields: w.columns}}
		for _, name := range op.Within {
			parent = parent.Type.Fields[table.Index(parent.Type.Fields, name)]
		}
		if parent.Type.Kind == table.Struct {
			break
		}
		parent.Type.Fields = slices.Clone(parent.Type.Fields)
		parent.Type.Fields[len(parent.Type.Fields)-1].Type = op.Column.Type
		op.Column, op.Within = parent, op.Within[:len(op.Within)-1]
	}
	return op
}

func (w *writer) alteration(op table.Op) string {
	column := w.Within(op) + quoteName(op.Column.Name)
	switch op.Kind {
	case table.SetProperties:
		return "SET PROPERTIES " + strings.Join(w.properties(op.Properties), ", ")
	case table.Upgrade:
		return fmt.Sprintf("SET PROPERTIES format_version = %d", op.FormatVersion)
	case table.Repartition:
		return "SET PROPERTIES " + partitioning(op.PartitionBy)
	case table.AddColumn:
		return "ADD COLUMN " + w.Within(op) + w.definition(op.Column)
	case table.DropColumn:
		return "DROP COLUMN " + column
	case table.RenameColumn:
		return "RENAME COLUMN " + column + " TO " + quoteName(op.Name)
	case table.WidenColumn:
		op = w.throughCollections(op)
		return "ALTER COLUMN " + w.Within(op) + quoteName(op.Column.Name) + " SET DATA TYPE " + w.Type(op.Column.Type)
	case table.SetDefault:
		w.need(setDefaultSince, "changing a default")
		if op.Column.Default.IsNull() {
			return "ALTER COLUMN " + column + " DROP DEFAULT"
		}
		w.checkDefault(op.Column)
		return "ALTER COLUMN " + column + " SET DEFAULT " + w.Literal(op.Column.Type, op.Column.Default)
	case table.Compact:
		if len(op.SortBy) > 0 {
			return w.Keep("", dialect.Lacks("Trino's optimize takes no sort order but the table's own"))
		}
		return "EXECUTE optimize" + w.Where(op.Where)
	case table.AddFiles:
		return "EXECUTE add_files(location => " + quoteText(op.Path) + ", format => 'PARQUET')"
	case table.SetSortOrder:
		return "SET PROPERTIES sorted_by = ARRAY[" + dialect.List(op.SortBy, func(f table.SortField) string {
			f.Column = strings.ToLower(f.Column)
			return quoteText(w.SortOrder([]table.SortField{f}))
		}) + "]"
	case table.RewriteManifests:
		return "EXECUTE optimize_manifests"
	case table.ExpireSnapshots:
		return "EXECUTE expire_snapshots(retention_threshold => '0s')"
	case table.RemoveOrphans:
		return "EXECUTE remove_orphan_files(retention_threshold => '0s')"
	case table.Rollback:
		return fmt.Sprintf("EXECUTE rollback_to_snapshot(%d)", op.Snapshot)
	case table.EqualityDelete, table.RewriteDeletes, table.Overwrite, table.Tag, table.CherryPick,
		table.PartitionStats, table.RewritePath:
		return w.Keep("", dialect.Lacks("Trino has no statement for %s", op.Kind))
	}
	return w.Keep("", dialect.Unsupported("the driver has no statement for %s", op.Kind))
}

func (w *writer) create(t table.Table, op table.Op) string {
	with := []string{fmt.Sprintf("format_version = %d", op.FormatVersion)}
	if t.Location != "" {
		with = append(with, "location = "+quoteText(t.Location))
	}
	if len(t.PartitionBy) > 0 {
		with = append(with, partitioning(t.PartitionBy))
	}
	with = append(with, w.properties(op.Properties)...)
	columns := dialect.List(t.Columns, w.definition)
	return "CREATE TABLE " + w.name + " (" + columns + ") WITH (" + strings.Join(with, ", ") + ")"
}

func (w *writer) definition(c table.Column) string {
	if !c.Default.IsNull() {
		w.need(defaultsSince, "defaults")
		w.checkDefault(c)
	}
	return w.Definition(c)
}

func (w *writer) checkDefault(c table.Column) {
	if c.Type.Has(table.List, table.Map, table.Struct, table.Variant, table.Geometry, table.Geography) {
		w.Keep("", dialect.Unsupported("a default must be a plain literal, and %s has none", c.Type))
	}
}

// source returns the query that gives the rows of an insert or a merge.
func (w *writer) source(op table.Op) string {
	if g := op.Generate; g != nil {
		return fmt.Sprintf("SELECT %s FROM TABLE(sequence(start => %d, stop => %d))",
			w.Generated(op.Columns, "sequential_number"), g.From, g.From+g.Count-1)
	}
	// Without ROW, a lone struct would be taken for the whole row.
	open := "("
	if len(op.Columns) == 1 {
		open = "ROW("
	}
	return "VALUES " + dialect.List(
		op.Rows,
		func(row table.Row) string { return open + w.Literals(op.Columns, row) + ")" },
	)
}

// ownNames are the Iceberg properties that Trino takes only under a name of its
// own, in the releases that have that name. The suffix is the value's unit.
var ownNames = map[string]struct{ name, suffix string }{
	"write.format.default":               {"format", ""},
	"write.parquet.compression-codec":    {"compression_codec", ""},
	"write.parquet.row-group-size-bytes": {"parquet_writer_row_group_size", "B"},
	"write.target-file-size-bytes":       {"target_max_file_size", "B"},
}

func (w *writer) properties(all map[string]string) []string {
	var clauses, keys, values []string
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if own := ownNames[key]; slices.Contains(w.tableProperties, own.name) {
			value := strings.Replace(strings.ToUpper(all[key]), "UNCOMPRESSED", "NONE", 1)
			clauses = append(clauses, own.name+" = "+quoteText(value+own.suffix))
		} else {
			keys, values = append(keys, key), append(values, all[key])
		}
	}
	if len(keys) > 0 {
		names, texts := dialect.List(keys, quoteText), dialect.List(values, quoteText)
		clauses = append(clauses, "extra_properties = MAP(ARRAY["+names+"], ARRAY["+texts+"])")
	}
	return clauses
}

func partitioning(fields []table.PartitionField) string {
	return "partitioning = ARRAY[" + dialect.List(fields, func(f table.PartitionField) string {
		// Trino knows every column by its name in lower case, and here accepts no other.
		text := quoteName(strings.ToLower(f.Column))
		if f.Width > 0 {
			text += fmt.Sprintf(", %d", f.Width)
		}
		if f.Transform != "identity" {
			text = f.Transform + "(" + text + ")"
		}
		return quoteText(text)
	}) + "]"
}

func (w *writer) read(t table.Table, q table.Query) (string, error) {
	from := w.name
	switch {
	case q.Of == vocab.Appends:
		return "", dialect.Lacks("Trino has no read of appends alone")
	case q.Of == vocab.Changes:
		schema, name := quoteText(strings.Join(t.Namespace, ".")), quoteText(t.Name)
		from = fmt.Sprintf(
			"TABLE(%s.system.table_changes(%s, %s, %d, %d))",
			w.catalog,
			schema,
			name,
			q.Since,
			q.Snapshot,
		)
	case q.Of != "":
		from = strings.TrimSuffix(w.name, `"`) + "$" + q.Of + `"`
		if q.Of == vocab.Partitions {
			// A table with no partitions and no files has one row of zeros.
			from += " WHERE file_count > 0"
		}
	case q.Branch != "":
		from += " FOR VERSION AS OF " + quoteText(q.Branch)
	case q.Snapshot != 0:
		from += fmt.Sprintf(" FOR VERSION AS OF %d", q.Snapshot)
	}
	return w.Select(q, from, Fingerprint, project), w.Err
}

// project rewrites what the client protocol would bend: it flattens a map's keys
// to text, and gives shapes as rounded text. Everything else is selected as it is.
func project(t table.Type, value string, depth int) string {
	if !t.Has(table.Map, table.Geometry, table.Geography) {
		return value
	}
	item := fmt.Sprintf("e%d", depth)
	row := func(of string) string {
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = project(f.Type, fmt.Sprintf("%s[%d]", of, i+1), depth+1)
		}
		return "ROW(" + strings.Join(fields, ", ") + ")"
	}
	switch t.Kind {
	case table.Geometry:
		return "ST_AsBinary(" + value + ")"
	case table.Geography:
		return "ST_AsBinary(to_geometry(" + value + "))"
	case table.List:
		return fmt.Sprintf("transform(%s, %s -> %s)", value, item, project(t.Child(0), item, depth+1))
	case table.Struct:
		return fmt.Sprintf("IF(%s IS NOT NULL, %s)", value, row(value))
	}
	if !(table.Type{Fields: t.Fields}).Has(table.Map, table.Geometry, table.Geography) {
		return "map_entries(" + value + ")"
	}
	return fmt.Sprintf("transform(map_entries(%s), %s -> %s)", value, item, row(item))
}
