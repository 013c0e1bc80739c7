package audit

import (
	"fmt"
	"reflect"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
)

func (a *auditor) checkSchemas() {
	for i := range a.table.Schemas {
		for f := range a.table.Schemas[i].All() {
			at := a.inMetadata(fmt.Sprint(fieldSubject, f.ID))
			if a.table.FormatVersion < 3 && !f.Type.Nested() && f.Type.NeedsV3() {
				at.report("v3-types-not-in-v2", "type", "a type of v2 for "+f.Path, f.Type)
			}
			if f.Type.Kind == table.Unknown && f.Required {
				at.report("unknown-optional-unstored", "required", "false for "+f.Path, true)
			}
			a.checkDefault(at, f, "initial-default", f.InitialDefault)
			a.checkDefault(at, f, "write-default", f.WriteDefault)
		}
	}
}

func (a *auditor) checkDefault(at site, f lake.Placed, key string, stored any) {
	if stored == nil {
		return
	}
	if a.table.FormatVersion < 3 {
		in := at
		if key == "write-default" { // the reference code allows it
			in = at.as(Warning)
		}
		in.report("defaults-not-in-v2", key, "none for "+f.Path, "a value")
	}
	object, _ := stored.(map[string]any)
	switch kind := f.Type.Kind; {
	case kind == table.Unknown || kind == table.Variant || kind == table.Geometry || kind == table.Geography:
		at.report("default-null-types", key, "null for "+f.Path, "a value")
	case kind == table.Struct && len(object) > 0:
		at.report("struct-default-empty", key, "null or {} for "+f.Path, "values for its fields")
	default:
		if _, err := f.DefaultValue(stored, func(lake.Field) any { return nil }); err != nil {
			at.report("default-matches-type", key, fmt.Sprintf("a value of type %s for %s", f.Type, f.Path),
				"something else")
		}
	}
}

// checkEvolution compares the current schemas of two metadata files.
func (a *auditor) checkEvolution(before, after *lake.Table) {
	if reflect.DeepEqual(before.CurrentSchema().Fields, after.CurrentSchema().Fields) || replaced(before, after) {
		return
	}
	old := map[int]lake.Field{}
	for _, schema := range append(before.Schemas[:len(before.Schemas):len(before.Schemas)], *before.CurrentSchema()) {
		for f := range schema.All() {
			old[f.ID] = f.Field
		}
	}
	for f := range after.CurrentSchema().All() {
		at := a.in(after.MetadataLocation).
			about(fmt.Sprint(transitionSubject, after.MetadataLocation, " ", fieldSubject, f.ID))
		was, existed := old[f.ID]
		if !existed {
			parent, nested := old[f.ParentID]
			added := f.ParentID == 0 || nested && parent.Type.Kind == table.Struct // and not as part of a new field
			if added && f.Required && before.CurrentSnapshotID != 0 &&
				(f.InitialDefault == nil || f.WriteDefault == nil) {
				at.report("required-add-has-defaults", "initial-default", "both defaults for "+f.Path, "a null one")
			}
			continue
		}
		if !lake.Promotes(was.Type, f.Type, after.FormatVersion) {
			at.report("promotion-allowed", "type",
				fmt.Sprintf("%s, or a promotion of it, for %s", was.Type, f.Path), f.Type)
			continue
		}
		if !sameInitialDefault(was, f.Field) {
			at.report("initial-default-fixed", "initial-default", "no change for "+f.Path, "another value")
		}
		transform := unstableTransform(after, f.ID)
		if was.Type.Kind == table.Date && f.Type.Kind != table.Date &&
			transform != "" {
			at.report("promotion-partition-safe", "type",
				fmt.Sprintf("date for %s, the source of %s", f.Path, transform), f.Type)
		}
	}
}

// replaced reports whether the commit started the table afresh, as CREATE OR REPLACE does.
func replaced(before, after *lake.Table) bool {
	current := after.Snapshot(after.CurrentSnapshotID)
	if current == nil {
		return true // no row is read with the new schema, and an empty table that is replaced looks no different
	}
	return before.Snapshot(current.ID) == nil && !current.ParentID.Set
}

// sameInitialDefault compares values, since a promotion changes a default's spelling.
func sameInitialDefault(was, now lake.Field) bool {
	if reflect.DeepEqual(was.InitialDefault, now.InitialDefault) {
		return true
	}
	old, oldErr := was.Initial()
	current, err := now.Initial()
	switch {
	case oldErr != nil || err != nil || old.IsNull() != current.IsNull():
		return false
	case was.Type.Kind == table.Date:
		at, err := was.Type.Time(old)
		return err == nil && now.Type.FromTime(at) == current
	case was.Type.Kind == table.Float:
		current, err = was.Type.Parse(current.String())
	}
	return err == nil && old == current
}

// unstableTransform returns a transform of the field that tells a date from its midnight.
func unstableTransform(t *lake.Table, fieldID int) string {
	for _, spec := range t.Specs {
		for _, f := range spec.Fields {
			if name, _, _ := f.Parse(); f.Source() == fieldID && (name == "bucket" || name == "identity") {
				return f.Transform
			}
		}
	}
	return ""
}
