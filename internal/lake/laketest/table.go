// Package laketest builds Iceberg tables file by file, for tests and benchmarks.
// What it writes follows the spec unless a test edits it, and every stored
// value can be edited. It shares no code with the decoders under test.
package laketest

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/store"
)

// Object is a JSON object or an Avro record.
type Object = map[string]any

// Table is a table under construction.
type Table struct {
	// ForEngines keeps manifest lists to their version's schema and writes the snapshot log, as some engines demand.
	ForEngines bool
	// Store holds the files, unless Put is replaced to send them elsewhere.
	Store *store.Memory
	Put   func(uri string, data []byte)
	// Meta is the metadata JSON. A change to it is stored by the next Save or Commit.
	Meta Object
	// MetadataLocation is the file that was saved last.
	MetadataLocation string
	// Plain leaves Avro files uncompressed, so that a changed byte reaches the decoder.
	Plain bool

	tb        testing.TB
	serial    int
	manifests map[int64][]*manifest // by snapshot
}

// New starts an unpartitioned table, which is stored by the first Save or
// Commit. Each column is written as "name type", and ids count from 1, depth first.
func New(tb testing.TB, version int, columns ...string) *Table {
	store := &store.Memory{}
	t := &Table{Store: store, Put: store.Put, tb: tb, manifests: map[int64][]*manifest{}}
	t.Meta = Object{
		"format-version": version, "table-uuid": "9c12d441-03fe-4693-9a96-a0705ddf69c1", "location": "s3://lake/t",
		"last-sequence-number": int64(0), "last-updated-ms": int64(epoch), "last-column-id": 0,
		"current-schema-id": 0, "default-spec-id": 0, "last-partition-id": 999, "default-sort-order-id": 0,
		"partition-specs": []Object{{"spec-id": 0, "fields": []Object{}}},
		"sort-orders":     []Object{{"order-id": 0, "fields": []Object{}}},
		"properties":      Object{}, "refs": Object{}, "snapshots": []Object{}, "metadata-log": []Object{},
	}
	if version >= 3 {
		t.Meta["next-row-id"] = int64(0)
	}
	fields := []Object{}
	for _, column := range columns {
		fields = append(fields, t.Field(column))
	}
	t.Meta["schemas"] = []Object{{"type": "struct", "schema-id": 0, "fields": fields}}
	return t
}

const epoch = 1_700_000_000_000

func (t *Table) check(err error) {
	t.tb.Helper()
	if err != nil {
		t.tb.Fatalf("laketest: %v", err)
	}
}

func (t *Table) json(v any) []byte {
	data, err := json.Marshal(v)
	t.check(err)
	return data
}

func (t *Table) path(folder, suffix string) string {
	t.serial++
	return fmt.Sprintf("%s/%s/%05d%s", t.Meta["location"], folder, t.serial, suffix)
}

func (t *Table) version() int { return t.Meta["format-version"].(int) }

func (t *Table) next(counter string) int {
	t.Meta[counter] = t.Meta[counter].(int) + 1
	return t.Meta[counter].(int)
}

func (t *Table) push(list string, item Object) {
	items, _ := t.Meta[list].([]Object)
	t.Meta[list] = append(items, item)
}

func (t *Table) last(list string) Object {
	items := t.Meta[list].([]Object)
	return items[len(items)-1]
}

// Field makes an optional field with fresh ids from "name type".
func (t *Table) Field(column string) Object {
	name, text, _ := strings.Cut(column, " ")
	typ, err := table.ParseType(text)
	t.check(err)
	return t.field(table.Column{Name: name, Type: typ})
}

func (t *Table) field(c table.Column) Object {
	f := Object{"id": t.next("last-column-id"), "name": c.Name, "required": c.Required, "type": c.Type.String()}
	var children []Object
	for _, child := range c.Type.Fields {
		children = append(children, t.field(child))
	}
	switch c.Type.Kind {
	case table.Struct:
		f["type"] = Object{"type": "struct", "fields": children}
	case table.List:
		f["type"] = Object{
			"type":             "list",
			"element-id":       children[0]["id"],
			"element":          children[0]["type"],
			"element-required": false,
		}
	case table.Map:
		f["type"] = Object{
			"type": "map", "key-id": children[0]["id"], "key": children[0]["type"],
			"value-id": children[1]["id"], "value": children[1]["type"], "value-required": false,
		}
	}
	return f
}

// Fields returns a copy of the current schema's columns, to edit and give to SetSchema.
func (t *Table) Fields() []Object {
	return clone(t.last("schemas")["fields"]).([]Object)
}

func clone(v any) any {
	switch v := v.(type) {
	case Object:
		out := Object{}
		for key, value := range v {
			out[key] = clone(value)
		}
		return out
	case []Object:
		out := make([]Object, len(v))
		for i, item := range v {
			out[i] = clone(item).(Object)
		}
		return out
	}
	return v
}

// SetSchema adds a schema and makes it current.
func (t *Table) SetSchema(fields ...Object) {
	t.push("schemas", Object{"type": "struct", "schema-id": t.next("current-schema-id"), "fields": fields})
}

// Partition adds a spec and makes it the default. Each field is a transform and a
// source id, as in "identity 2". Sources of identity must be int, long or string.
func (t *Table) Partition(fields ...string) {
	stored := []Object{}
	for _, field := range fields {
		var transform string
		var source int
		_, err := fmt.Sscan(field, &transform, &source)
		t.check(err)
		id := t.next("last-partition-id")
		stored = append(
			stored,
			Object{"name": fmt.Sprint("p", id), "field-id": id, "source-id": source, "transform": transform},
		)
	}
	t.push("partition-specs", Object{"spec-id": t.next("default-spec-id"), "fields": stored})
}

// Upgrade moves the table to v3, and saves it.
func (t *Table) Upgrade() {
	t.Meta["format-version"], t.Meta["next-row-id"] = 3, int64(0)
	t.Save()
}

// SetRef points a branch or tag at a snapshot. For main, that is a rollback.
func (t *Table) SetRef(name, kind string, snapshot int64) {
	t.Meta["refs"].(Object)[name] = Object{"snapshot-id": snapshot, "type": kind}
	if name == "main" {
		t.Meta["current-snapshot-id"] = snapshot
	}
}

// Snapshot returns a snapshot's JSON, to edit.
func (t *Table) Snapshot(id int64) Object {
	for _, s := range t.Meta["snapshots"].([]Object) {
		if s["snapshot-id"] == id {
			return s
		}
	}
	t.tb.Fatalf("laketest: no snapshot %d", id)
	return nil
}

// Save stores Meta as a new metadata file.
func (t *Table) Save() {
	if t.MetadataLocation != "" {
		t.push("metadata-log", Object{"metadata-file": t.MetadataLocation, "timestamp-ms": epoch})
	}
	t.MetadataLocation = t.path("metadata", ".metadata.json")
	t.Put(t.MetadataLocation, t.json(t.Meta))
}

// Load reads the last saved metadata from Store.
func (t *Table) Load() *lake.Table {
	t.tb.Helper()
	loaded, err := lake.Load(context.Background(), t.Store, t.MetadataLocation)
	t.check(err)
	return loaded
}
