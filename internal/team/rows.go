package team

import (
	"maps"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/values"
	"github.com/icetrial/icetrial/internal/vocab"
)

func insertForms(columns []state.Column) []form {
	insert := func(n int) planner { return func(d *draft) []scenario.Step { return d.insert(d.madeUp(n)) } }
	forms := []form{
		plain(oneFile, insert(newRows)),
		rare(SeveralFiles, edited(insert(9), func(_ *draft, op *table.Op) { op.Files = 3 })),
		rare("several-partitions", func(d *draft) []scenario.Step {
			rows, like := []table.Row{}, map[string]state.File{}
			for _, file := range d.Files {
				like[file.Partition] = file
			}
			if len(like) < 2 {
				return nil
			}
			for _, partition := range slices.Sorted(maps.Keys(like))[:min(len(like), 3)] {
				rows = append(rows, d.madeUpLike(like[partition], 3)...)
			}
			return d.insert(rows)
		}),
		rare("merged-manifests", aged(mergedManifests, insert(newRows))),
	}
	for _, c := range columns {
		if !c.HasDefault || len(c.Path) > 1 {
			continue
		}
		forms = append(forms, rare("without-"+c.Kind, edited(insert(2), func(d *draft, op *table.Op) {
			at := table.Index(op.Columns, c.Path[0])
			op.Columns = slices.Delete(slices.Clone(op.Columns), at, at+1)
			for i, row := range op.Rows {
				op.Rows[i] = slices.Delete(slices.Clone(row), at, at+1)
			}
		})))
	}
	return forms
}

// Nulls is what Reach.Brings has for the form that leaves out the values of every column at once.
const Nulls = "nulls"

// valueForms brings each kind of column its edge values alone, so that a value that fails hides no other type's.
func valueForms(kind table.OpKind, columns []state.Column) []form {
	load := func(d *draft, rows []table.Row) []scenario.Step {
		if kind == table.Overwrite && len(rows) > 0 {
			// Filters need other values to tell these from.
			rows = append(rows, d.madeUp(2)...)
		}
		return d.load(kind, rows)
	}
	nulls := rare(Nulls, func(d *draft) []scenario.Step {
		rows := d.madeUp(4)
		for r := range rows[:len(rows)/2] {
			for c, column := range d.model.Columns {
				if !column.Required && !d.key.has(column.Name) {
					rows[r] = with(rows[r], c, table.Value{})
				}
			}
		}
		return load(d, rows)
	})
	nulls.Brings = Nulls
	forms := []form{nulls}
	for _, c := range columns {
		if len(c.Path) > 1 || len(values.Edges(c.Type)) == 0 {
			continue
		}
		bring := func(name string, edges []table.Value) {
			f := rare(name+c.Kind, func(d *draft) []scenario.Step {
				at, edges := table.Index(d.model.Columns, c.Path[0]), slices.Clip(edges)
				if !d.model.Columns[at].Required {
					edges = append(edges, table.Value{})
				}
				rows := d.madeUp(len(edges))
				for r := range rows {
					rows[r] = with(rows[r], at, edges[r])
				}
				if d.Large() && d.key.has(c.Path[0]) {
					return nil // such keys lie outside the window
				}
				return load(d, rows)
			})
			f.Brings = c.Kind
			forms = append(forms, f)
		}
		// Some engines refuse these, which would hide what they do with the others.
		edges := values.Edges(c.Type)
		nonFinite := lists.Where(edges, func(v table.Value) bool {
			return c.Type.Has(table.Float, table.Double) &&
				(v.String() == "NaN" || strings.HasSuffix(v.String(), "Infinity"))
		})
		bring("edges-of-", lists.Without(edges, nonFinite))
		if len(nonFinite) > 0 {
			bring("non-finite-", nonFinite)
		}
		if c.Kind == string(table.String) {
			bring("long-", longTexts)
		}
	}
	return forms
}

// longTexts are a file's least and greatest, and a writer that cuts its bounds at an even byte splits a character.
var longTexts = []table.Value{table.Text("a" + strings.Repeat("é", 40)), table.Text("z" + strings.Repeat("ö", 40))}

func changeForms(kind table.OpKind, columns []state.Column) []form {
	of := func(rows func(*draft) []table.Row) planner {
		return func(d *draft) []scenario.Step { return d.change(kind, rows(d)) }
	}
	some, whole := of((*draft).someRows), func(d *draft) []scenario.Step { return d.dropFile(kind) }
	// A commit that merges manifests must carry over the ids of the files beside the one that it drops.
	merging := rare("merged-manifests", aged(mergedManifests, whole)).aimed()
	merging.Also = state.PassesOnRowIDs
	forms := []form{
		plain(oneFile, some).aimed(),
		common(SeveralFiles, of((*draft).rowsOfSeveralFiles)).aimed(),
		rare("whole-file", whole).aimed(),
		merging,
	}
	switch kind {
	case table.Merge:
		return append(forms,
			choice(vocab.MergeDeleteMatched, edited(some, func(_ *draft, op *table.Op) {
				op.Deletes = []table.MergeDelete{{Matched: true}}
			})).aimed(),
			choice(vocab.MergeDeleteUnmatched, edited(some, func(d *draft, op *table.Op) {
				gone := append(d.someRows(), op.Rows[0])
				op.Deletes = []table.MergeDelete{{Where: d.key.where(d.model, gone)}}
			})).aimed(),
		)
	case table.Update:
		forms = append(forms, updateForms(some, columns)...)
	case table.Overwrite:
		all := func(d *draft) []scenario.Step { return d.load(kind, d.madeUp(newRows)) }
		dynamic := choice(vocab.OverwriteDynamic, func(d *draft) []scenario.Step {
			if len(d.model.PartitionBy) == 0 {
				return nil
			}
			return edited(all, func(_ *draft, op *table.Op) { op.Dynamic = true })(d)
		})
		forms = append(forms, plain("whole-table", all), dynamic.aimed())
	}
	return append(forms, filterForms(columns, writeTests, func(d *draft, f filter) []scenario.Step {
		return d.changeWhere(kind, f.where, f.row)
	})...)
}

// updateForms assigns a value that is computed, a null, and a value that moves the row to another partition.
func updateForms(some planner, columns []state.Column) []form {
	forms := []form{
		choice(vocab.ComputedUpdate, edited(some, func(_ *draft, op *table.Op) {
			op.Set[0].From, op.Set[0].Value = op.Set[0].Column.Name, table.Value{}
		})).aimed(),
	}
	for _, c := range columns {
		if !c.Partitions || len(c.Path) > 1 {
			continue
		}
		for _, to := range []table.Value{values.Sample(c.Type, 9), {}} {
			name := "moves-by-" + c.Kind
			if to.IsNull() {
				name += "-to-null"
			}
			forms = append(forms, rare(name, func(d *draft) []scenario.Step {
				column := d.model.Columns[table.Index(d.model.Columns, c.Path[0])]
				if column.Required && to.IsNull() {
					return nil
				}
				set := []table.Assignment{{Column: column, Value: to}}
				return edited(some, func(_ *draft, op *table.Op) { op.Set = set })(d)
			}).aimed())
		}
	}
	return forms
}

func equalityForms() []form {
	keyedBy := func(fields func(*draft) []table.Field) planner {
		return func(d *draft) []scenario.Step {
			op, rows := table.Op{Kind: table.EqualityDelete, Key: fields(d)}, d.someRows()
			// A delete that is filed under the current spec does not apply to a file under another.
			if len(op.Key) == 0 || len(rows) == 0 || d.file.Features.Has(vocab.MixedPartitionSpecs) {
				return nil
			}
			op.Key = d.withPartitionSources(op.Key)
			op.Rows = []table.Row{make(table.Row, len(op.Key))}
			for i, f := range op.Key {
				op.Rows[0][i] = valueOf(d.model, rows[0], f)
			}
			return writes(op)
		}
	}
	column := func(is func(*draft, state.Column) bool) func(*draft) []table.Field {
		return func(d *draft) []table.Field {
			at := slices.IndexFunc(d.Columns, func(c state.Column) bool {
				return slices.Contains(keyKinds, c.Type.Kind) && c.Type.Kind != table.Double && is(d, c)
			})
			if at < 0 || d.Large() {
				return nil
			}
			return []table.Field{d.Columns[at].Field}
		}
	}
	byKey := plain(oneFile, keyedBy(func(d *draft) []table.Field { return d.key.fields }))
	byKey.leaves = []string{vocab.EqualityDeletes}
	nested := func(_ *draft, c state.Column) bool { return len(c.Path) > 1 }
	other := func(d *draft, c state.Column) bool { return len(c.Path) == 1 && !d.key.has(c.Path[0]) && !c.Partitions }
	return []form{
		byKey.aimed(),
		choice("nested-equality-key", keyedBy(column(nested))).aimed(),
		choice("other-equality-key", keyedBy(column(other))).aimed(),
	}
}
