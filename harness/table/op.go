package table

import (
	"fmt"
	"strconv"
	"strings"
)

// Table names a table and describes it as it stands before an operation.
type Table struct {
	Namespace []string `json:"namespace"`
	Name      string   `json:"name"`
	// Columns and PartitionBy are the current ones; for Create, the ones to create.
	Columns     []Column         `json:"columns"`
	PartitionBy []PartitionField `json:"partition_by,omitempty"`
	// Location is the table's folder. Create must put the table there.
	Location string `json:"location,omitempty"`
	// Cached asks the engine to keep its default caches on, and to hold on to the
	// table between calls as a long-lived application would.
	Cached bool `json:"cached,omitempty"`
	// FileCaches says that no file will go missing, so the engine may keep the caches of files' contents that it has
	// by default.
	FileCaches bool `json:"file_caches,omitempty"`
	// Parallel asks the engine to use its own defaults for tasks and threads, and several tasks
	// for one file where it can. Otherwise one task writes one file for each partition.
	Parallel bool `json:"parallel,omitempty"`
}

// PartitionField is one field of a partition spec.
type PartitionField struct {
	Column string `json:"column"`
	// Transform is identity, year, month, day, hour, bucket or truncate.
	Transform string `json:"transform"`
	// Width is the number of buckets, or the width to truncate to.
	Width int `json:"width,omitempty"`
}

// String spells the field as scenarios do: city, day(ts), bucket(4, id).
func (p PartitionField) String() string {
	switch {
	case p.Transform == "identity":
		return p.Column
	case p.Width > 0:
		return fmt.Sprintf("%s(%d, %s)", p.Transform, p.Width, p.Column)
	}
	return fmt.Sprintf("%s(%s)", p.Transform, p.Column)
}

// Field is a column, or a field of a struct column at any depth.
type Field struct {
	Path []string `json:"path"`
	Type Type     `json:"type"`
}

// String joins the path with dots.
func (f Field) String() string { return strings.Join(f.Path, ".") }

// Comparison is the test that a Condition makes.
type Comparison string

// The comparisons. As in SQL, a null passes only IsNull.
const (
	Eq      Comparison = "eq"
	Ne      Comparison = "ne"
	Lt      Comparison = "lt"
	Le      Comparison = "le"
	Gt      Comparison = "gt"
	Ge      Comparison = "ge"
	In      Comparison = "in"
	IsNull  Comparison = "is-null"
	NotNull Comparison = "not-null"
	// Or holds when one of a condition's Of does, and Not when its only one is false. As in SQL, a test of a null is
	// neither.
	Or  Comparison = "or"
	Not Comparison = "not"
)

// Condition tests one field. Values holds no null and no NaN: several values
// for In, none for the null tests, otherwise one. Or and Not have only Of.
type Condition struct {
	Field  Field       `json:"field,omitzero"`
	Is     Comparison  `json:"is"`
	Values []Value     `json:"values,omitempty"`
	Of     []Predicate `json:"of,omitempty"`
}

// Predicate holds when all of its conditions do, so an empty one matches every row.
type Predicate []Condition

// Fields returns the fields that the predicate tests, at any depth.
func (p Predicate) Fields() (fields []Field) {
	for _, c := range p {
		if len(c.Of) == 0 {
			fields = append(fields, c.Field)
		}
		for _, part := range c.Of {
			fields = append(fields, part.Fields()...)
		}
	}
	return fields
}

// SortField is one column of a sort order. Nulls count as the least values.
type SortField struct {
	Column     string `json:"column"`
	Descending bool   `json:"descending,omitempty"`
}

// MergeDelete is a clause of a merge that deletes those of the table's rows that pass Where.
type MergeDelete struct {
	// Matched limits it to the rows whose key the source has. Otherwise it is for the rows whose key the source lacks.
	Matched bool      `json:"matched,omitempty"`
	Where   Predicate `json:"where,omitempty"`
}

// Statement is one statement of a team's own SQL.
type Statement struct {
	Text string `json:"text"`
	// Query is set if its rows are wanted.
	Query bool `json:"query,omitempty"`
}

// Assignment gives a top-level column a value.
type Assignment struct {
	Column Column `json:"column"`
	Value  Value  `json:"value"`
	// From, if set, names a column of the same type, whose old value is taken instead.
	// Value, unless it is null, is then added to that number or appended to that string.
	From string `json:"from,omitempty"`
}

// OpKind names an operation that an engine can be asked to make.
type OpKind string

// The operations, each with the fields of Op that it uses.
const (
	// Create makes the table at FormatVersion, with Properties.
	Create OpKind = "create"
	// SetProperties sets Properties, which never include the format version.
	SetProperties OpKind = "set-properties"
	// Insert appends Rows or Generate in one commit. They hold Columns; the
	// engine must fill any other column of the table by itself. It writes one
	// file for each partition, unless Files asks for that many.
	Insert OpKind = "insert"
	// Delete removes the rows that match Where.
	Delete OpKind = "delete"
	// Update applies Set to the rows that match Where.
	Update OpKind = "update"
	// Merge replaces the rows whose Key equals that of one of Rows, and inserts
	// the other Rows. They hold Columns, which are all the table's. No key is null.
	// Deletes go before the replacing.
	Merge OpKind = "merge"
	// EqualityDelete commits an equality delete file for Key, whose values are in
	// Rows. With Set, which gives the source column of each identity partition
	// field, it applies to that partition; without, to the whole table.
	EqualityDelete OpKind = "equality-delete"
	// Upgrade sets the format version to FormatVersion, which may be lower than the table's.
	Upgrade OpKind = "upgrade"
	// AddColumn adds Column at the end. Its Default is both the initial and the write default.
	AddColumn OpKind = "add-column"
	// DropColumn drops Column.
	DropColumn OpKind = "drop-column"
	// RenameColumn renames Column to Name.
	RenameColumn OpKind = "rename-column"
	// WidenColumn changes the column named Column.Name to Column.Type.
	WidenColumn OpKind = "widen-column"
	// SetDefault changes the write default of the column named Column.Name to Column.Default.
	SetDefault OpKind = "set-default"
	// Repartition replaces the partition spec with PartitionBy, which may be empty.
	Repartition OpKind = "repartition"
	// Compact rewrites the data files, however small, and applies their deletes. Where limits it to the files
	// that may match, SortBy sorts the rows, and Defaults leaves the choice of files to the engine's own thresholds.
	Compact OpKind = "compact"
	// RewriteManifests rewrites the manifests.
	RewriteManifests OpKind = "rewrite-manifests"
	// RewriteDeletes rewrites the position deletes, as vectors on v3.
	RewriteDeletes OpKind = "rewrite-deletes"
	// ExpireSnapshots keeps only the snapshot at the head of each branch and tag, and deletes the files that it frees.
	ExpireSnapshots OpKind = "expire-snapshots"
	// RemoveOrphans deletes the files under the table's location that it does not use, however new.
	RemoveOrphans OpKind = "remove-orphans"
	// Branch creates the branch Name at the current snapshot, which is Snapshot.
	Branch OpKind = "branch"
	// Rollback makes Snapshot, an ancestor, the current snapshot.
	Rollback OpKind = "rollback"
	// Overwrite removes the rows that match Where and adds Rows, in one commit. With Dynamic, it removes the partitions
	// that Rows fall in instead. They hold Columns, which are all the table's.
	Overwrite OpKind = "overwrite"
	// Replace is CREATE OR REPLACE TABLE AS, with the table's own columns and partitioning, and Rows.
	// It names no format version.
	Replace OpKind = "replace"
	// Truncate removes every row.
	Truncate OpKind = "truncate"
	// AddFiles adds the Parquet file at Path, which has no field ids and is alone in its folder.
	AddFiles OpKind = "add-files"
	// SetSortOrder makes SortBy the table's sort order.
	SetSortOrder OpKind = "set-sort-order"
	// Tag creates the tag Name at the current snapshot, which is Snapshot.
	Tag OpKind = "tag"
	// FastForward moves main to the head of the branch Name, which is Snapshot.
	FastForward OpKind = "fast-forward"
	// CherryPick applies Snapshot, an append at the head of the branch Name, to main.
	CherryPick OpKind = "cherry-pick"
	// TableStats computes the columns' statistics for the current snapshot, and PartitionStats the partitions'.
	TableStats     OpKind = "compute-table-stats"
	PartitionStats OpKind = "compute-partition-stats"
	// RewritePath prepares a copy of the table whose paths begin with Path in place of Name. It stages its files in the
	// folder Path-staged, where file-list pairs each file to copy with its target, as CSV.
	RewritePath OpKind = "rewrite-table-path"
)

// Op is one change to a table.
type Op struct {
	Kind          OpKind            `json:"kind"`
	FormatVersion int               `json:"format_version,omitempty"`
	Properties    map[string]string `json:"properties,omitempty"`
	Columns       []Column          `json:"columns,omitempty"`
	Rows          []Row             `json:"rows,omitempty"`
	Generate      *Generate         `json:"generate,omitempty"`
	Files         int               `json:"files,omitempty"`
	Where         Predicate         `json:"where,omitempty"`
	Set           []Assignment      `json:"set,omitempty"`
	Key           []Field           `json:"key,omitempty"`
	Column        Column            `json:"column,omitzero"`
	// Within leads to the nested field that holds Column, in a change of schema. It is empty for a top-level column.
	// A list's field is named element, and a map's value.
	Within      []string         `json:"within,omitempty"`
	Name        string           `json:"name,omitempty"`
	PartitionBy []PartitionField `json:"partition_by,omitempty"`
	Snapshot    int64            `json:"snapshot,omitempty,string"`
	// Branch sends an Insert, Delete, Update, Merge or Overwrite to that branch instead of main.
	Branch   string        `json:"branch,omitempty"`
	Deletes  []MergeDelete `json:"deletes,omitempty"`
	SortBy   []SortField   `json:"sort_by,omitempty"`
	Dynamic  bool          `json:"dynamic,omitempty"`
	Defaults bool          `json:"defaults,omitempty"`
	Path     string        `json:"path,omitempty"`
}

// Generate stands for Count rows numbered upwards from From. In row n each int,
// long and string column holds n, and every other column is null.
type Generate struct {
	Count int64 `json:"count"`
	From  int64 `json:"from"`
}

// AllRows returns Rows, or the rows that Generate stands for.
func (op Op) AllRows() []Row {
	if op.Generate == nil {
		return op.Rows
	}
	rows := make([]Row, op.Generate.Count)
	for i := range rows {
		n := Text(strconv.FormatInt(op.Generate.From+int64(i), 10))
		rows[i] = make(Row, len(op.Columns))
		for j, c := range op.Columns {
			if c.Type.Kind == Int || c.Type.Kind == Long || c.Type.Kind == String {
				rows[i][j] = n
			}
		}
	}
	return rows
}

// Query is one read. Columns and Where may name the lineage columns.
type Query struct {
	// Columns are the columns to return, in order.
	Columns []Column `json:"columns,omitempty"`
	// Count asks for the engine's own count(*) instead: one row that holds one long.
	Count bool      `json:"count,omitempty"`
	Where Predicate `json:"where,omitempty"`
	// Snapshot or Branch, if set, is read instead of the current snapshot.
	Snapshot int64  `json:"snapshot,omitempty,string"`
	Branch   string `json:"branch,omitempty"`
	// Buckets, if set, asks for a fingerprint of the rows instead: the number, count and sum of hashes of each bucket
	// that has any. With InBuckets, it asks for the rows of those buckets. Only an engine that offers a hash is asked.
	Buckets   int   `json:"buckets,omitempty"`
	InBuckets []int `json:"in_buckets,omitempty"`
	// MinMax asks for one row instead, with the least and the greatest value of each of Columns in turn.
	MinMax bool `json:"min_max,omitempty"`
	// Limit, if set, asks for any so many of the rows.
	Limit int `json:"limit,omitempty"`
	// Of, if set, asks for Columns of something else than the table's rows: of the metadata table "files",
	// "partitions" or "snapshots", or of the "appends" or "changes" after Since, up to Snapshot.
	Of    string `json:"of,omitempty"`
	Since int64  `json:"since,omitempty,string"`
}

// Answered returns the columns of the query's answer.
func (q Query) Answered() []Column {
	long := Type{Kind: Long}
	switch {
	case q.Count:
		return []Column{{Name: "count", Type: long}}
	case q.MinMax:
		var columns []Column
		for _, c := range q.Columns {
			columns = append(
				columns,
				Column{Name: "min(" + c.Name + ")", Type: c.Type},
				Column{Name: "max(" + c.Name + ")", Type: c.Type},
			)
		}
		return columns
	case q.Buckets > 0 && len(q.InBuckets) == 0:
		return []Column{{Name: "bucket", Type: long}, {Name: "count", Type: long}, {Name: "sum", Type: long}}
	}
	return q.Columns
}
