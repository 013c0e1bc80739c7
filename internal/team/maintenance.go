package team

import (
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/vocab"
)

func maintenanceForms(kind table.OpKind) []form {
	whole := func(d *draft) []scenario.Step {
		return []scenario.Step{{Op: table.Op{Kind: kind}, MayIdle: !d.needsMaintenance(kind)}}
	}
	forms := []form{plain("whole-table", whole)}
	if kind != table.Compact {
		return forms
	}
	return append(forms,
		rare(vocab.CompactDefaults, func(*draft) []scenario.Step {
			return []scenario.Step{{Op: table.Op{Kind: kind, Defaults: true}, MayIdle: true}}
		}),
		choice(vocab.CompactSort, func(d *draft) []scenario.Step {
			if len(d.key.fields) == 0 {
				return nil
			}
			return edited(whole, func(d *draft, op *table.Op) { op.SortBy = d.sortOrder() })(d)
		}),
		choice(vocab.CompactWhere, func(d *draft) []scenario.Step {
			isIdentity := func(f table.PartitionField) bool { return f.Transform == "identity" }
			at := slices.IndexFunc(d.model.PartitionBy, isIdentity)
			if at < 0 || len(d.file.Rows) == 0 {
				return nil
			}
			c := table.Index(d.model.Columns, d.model.PartitionBy[at].Column)
			if c < 0 || !nameable(d.model.Columns[c].Type, d.file.Rows[0][c]) {
				return nil
			}
			where := table.Predicate{
				{Field: fieldOf(d.model.Columns[c]), Is: table.Eq, Values: d.file.Rows[0][c : c+1]},
			}
			return []scenario.Step{{Op: table.Op{Kind: kind, Where: where}, MayIdle: true}}
		}).aimed(),
	)
}

// needsMaintenance reports whether the files show work for an operation. If not, it rightly does nothing.
func (t *Table) needsMaintenance(kind table.OpKind) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(t.Files, func(f state.File) bool { return f.Features.Has(name) })
	}
	partitions, manifests := map[string]bool{}, 0
	for _, f := range t.Files {
		partitions[f.Partition], manifests = true, manifests+rank(!f.Features.Has(state.LaterInManifest))
	}
	switch kind {
	case table.Compact:
		return len(partitions) < len(t.Files) || has(vocab.PositionDeletes) || has(vocab.DeletionVectors)
	case table.RewriteDeletes:
		return has(vocab.PositionDeletes)
	case table.RewriteManifests:
		return manifests > 1
	case table.ExpireSnapshots:
		heads := map[int64]bool{t.Snapshot(): true}
		for _, ref := range t.stored.Refs {
			heads[ref.SnapshotID] = true
		}
		return len(t.stored.Snapshots) > len(heads)
	}
	return true
}

func (d *draft) sortOrder() []table.SortField {
	return []table.SortField{{Column: d.key.fields[0].Path[0]}}
}

// otherForms has those of the operations that load whole files, or change only the table's metadata.
func otherForms(kind table.OpKind) []form {
	one := func(op table.Op) planner { return func(*draft) []scenario.Step { return writes(op) } }
	// newRef plans an operation that needs a snapshot, and a name that is still free.
	newRef := func(name string, plan planner) planner {
		return func(d *draft) []scenario.Step {
			if _, taken := d.stored.Refs[name]; taken || d.Snapshot() == 0 {
				return nil
			}
			return plan(d)
		}
	}
	switch kind {
	case table.Replace, table.AddFiles:
		return []form{plain(oneFile, func(d *draft) []scenario.Step { return d.load(kind, d.madeUp(newRows)) })}
	case table.SetSortOrder:
		return []form{common("by-key", func(d *draft) []scenario.Step {
			if len(d.key.fields) == 0 {
				return nil
			}
			return writes(table.Op{Kind: kind, SortBy: d.sortOrder()})
		})}
	case table.SetProperties:
		sets := func(properties map[string]string) planner { return one(table.Op{Kind: kind, Properties: properties}) }
		return []form{
			common("retries", sets(map[string]string{"commit.retry.num-retries": "7"})),
			choice(MergeOnRead, sets(state.MergeOnRead)),
			choice(vocab.CopyOnWrite, sets(scenario.ModeProperties(vocab.CopyOnWrite))),
		}
	case table.TableStats, table.PartitionStats, table.RewritePath:
		return []form{plain("whole-table", func(d *draft) []scenario.Step {
			unpartitioned := kind == table.PartitionStats && len(d.model.PartitionBy) == 0
			if d.Snapshot() == 0 || unpartitioned || kind == table.RewritePath && d.Large() {
				return nil
			}
			return writes(table.Op{Kind: kind})
		})}
	case table.Branch, table.Tag:
		name := "icetrial_new_" + string(kind)
		return []form{common("at-the-head", newRef(name, one(table.Op{Kind: kind, Name: name})))}
	case table.FastForward, table.CherryPick:
		return []form{
			plain("an-insert", newRef(scratchBranch, func(d *draft) []scenario.Step { return d.publish(kind) })),
		}
	case table.Rollback:
		return toEachEnd((*draft).earlier, func(_ *draft, to mark) []scenario.Step {
			return writes(table.Op{Kind: kind, Name: to.name})
		})
	}
	return []form{plain("whole-table", one(table.Op{Kind: kind}))}
}

// publish stages an insert on a branch, and brings it to main. A cherry-pick finds that main has moved on.
func (d *draft) publish(kind table.OpKind) []scenario.Step {
	staged := d.insert(d.madeUp(2))
	if staged == nil {
		return nil
	}
	staged[0].Op.Branch = scratchBranch
	if kind == table.CherryPick {
		staged = append(staged, d.insert(d.madeUp(2))...)
	}
	branch, publish := table.Op{Kind: table.Branch, Name: scratchBranch}, table.Op{Kind: kind, Name: scratchBranch}
	return slices.Concat(writes(branch), staged, writes(publish))
}
