package audit

import (
	"maps"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
)

// checkContents reads each data and delete file that a snapshot brings, once.
func (a *auditor) checkContents(c *change) {
	files := c.added
	if c.parent == nil && a.before == nil {
		files = slices.Collect(c.now.Live()) // the snapshots that added the rest have expired
	}
	byManifest := map[string]map[string]lake.Tracked{}
	files = slices.DeleteFunc(
		slices.Clone(files),
		func(f lake.Tracked) bool { return f.IsVector() || a.contents[f.Key()] },
	)
	for f := range a.reader.Ahead(a.ctx, files) {
		if a.contents[f.Key()] || a.stopped() {
			continue
		}
		a.contents[f.Key()] = true
		footer, err := a.reader.Footer(a.ctx, f)
		if !a.ok(err) {
			continue
		}
		expect(a.in(f.Path), "file-exists", "record_count", footer.Rows, f.Rows)
		switch f.Content {
		case lake.PositionDeletes:
			if content, err := a.reader.PositionFile(a.ctx, f); a.ok(err) && !content.Sorted {
				a.in(f.Path).report("position-delete-sorted", "", "rows in order of file_path and pos", "another order")
			}
		case lake.EqualityDeletes:
			a.checkEqualityFile(f, footer)
		case lake.Data:
			a.checkStoredColumns(c, f, footer)
		}
		if !footer.HasFieldIDs() && !a.table.HasNameMapping() && f.Content != lake.PositionDeletes {
			a.in(f.Path).
				about(wholeTable).
				report("field-ids-or-mapping", "", "field ids, or a name mapping in the table", "neither")
		}
		if byManifest[f.In.Path] == nil {
			byManifest[f.In.Path] = map[string]lake.Tracked{}
		}
		byManifest[f.In.Path][f.Path] = f
	}
	for _, manifest := range slices.Sorted(maps.Keys(byManifest)) {
		a.ok(a.reader.Metrics(a.ctx, manifest, func(path string, metrics lake.Metrics) error {
			if f, ok := byManifest[manifest][path]; ok {
				a.checkValues(a.columnsOf(c.now.Snapshot, f), f, metrics)
			}
			return a.err
		}))
	}
}

// columnsOf returns the fields whose metrics a planner uses. Those of a delete file decide which data files it is
// applied to.
func (a *auditor) columnsOf(s *lake.Snapshot, f lake.Tracked) (fields []lake.Placed) {
	switch f.Content {
	case lake.Data:
		return slices.Collect(a.table.SchemaOf(s).All())
	case lake.PositionDeletes:
		return slices.Collect((&lake.Schema{Fields: lake.PositionFields()}).All())
	}
	for _, id := range f.EqualityIDs {
		if key, known := a.table.FieldFor(f.In, id); known {
			fields = append(fields, key)
		}
	}
	return fields
}

func (a *auditor) checkEqualityFile(f lake.Tracked, footer *lake.Footer) {
	for _, key := range a.columnsOf(nil, f) {
		if footer.HasFieldIDs() && !footer.Stores(key.ID) {
			a.in(f.Path).as(Harm).report("equality-ids", "", "the key column "+key.Path, "no such column")
		}
	}
}

// checkStoredColumns holds a writer only to the columns that it must have known:
// a column may be added between the start of a write and its commit.
func (a *auditor) checkStoredColumns(c *change, f lake.Tracked, footer *lake.Footer) {
	if !footer.HasFieldIDs() || c.parent == nil || a.files.get(f.Path).snapshot != c.now.Snapshot.ID {
		return
	}
	at, schema := a.in(f.Path), a.table.SchemaOf(c.now.Snapshot)
	known := schema
	if a.before != nil {
		known = a.before.CurrentSchema()
	} else if c.parent.Snapshot != nil {
		// A long-running job may know an older schema still.
		known, at = a.table.SchemaOf(c.parent.Snapshot), at.as(Warning)
	}
	types := map[int]table.Kind{}
	for field := range known.All() {
		types[field.ID] = field.Type.Kind
	}
	for field := range schema.All() {
		if want, found := footer.Mistyped(field.ID, field.Type.Kind); want != "" {
			a.in(f.Path).report("parquet-type-matches", field.Path, want, found)
		}
		switch was, ok := types[field.ID]; {
		case !ok || field.Type.Nested():
		case field.Type.Kind == table.Unknown:
			if footer.Stores(field.ID) {
				a.in(f.Path).report("unknown-optional-unstored", field.Path, "no such column", "a column")
			}
		case was != table.Unknown && !footer.Stores(field.ID):
			at.report("write-default-stored", field.Path, "a column", "none")
		}
	}
}
