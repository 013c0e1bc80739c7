package fuzz

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// step draws an operation's arguments and engine. It reports false if the table offers the operation nothing.
func (g *generator) step(operation string) (s Step, ok bool) {
	s.Operation = operation
	if g.now.Table == nil {
		return s, false
	}
	switch kind := table.OpKind(operation); {
	case operation == scenario.Read:
		s.Arguments = g.read()
		return s, true
	case operation == scenario.Race:
		for range 2 {
			part, _ := g.step(oneOf(g.Rand, []string{"insert", "delete", "delete", "update", "merge", "compact"}))
			s.parts = append(s.parts, part)
		}
		// A team's runbook has one writer make the first commit alone.
		paused := g.like != nil && g.now.states[vocab.RowIDsUnassigned]
		return s, s.parts[0].Engine != "" && s.parts[1].Engine != "" && !paused &&
			g.like.mayRace(s.parts[0], s.parts[1])
	case vocab.Is(kind, vocab.ChangesRows):
		ok = g.changeRows(&s)
	case vocab.Is(kind, vocab.ChangesSchema):
		ok = g.changeSchema(&s)
	default:
		ok = g.changeTable(&s)
	}
	s.Engine = g.pick(operation, g.now)
	return s, ok
}

func (g *generator) changeRows(s *Step) bool {
	var arguments []string
	marks, branches := g.now.Refs()
	switch table.OpKind(s.Operation) {
	case table.Insert:
		s.rows = g.newRows(4 + g.IntN(4))
		if len(g.now.PartitionBy) == 0 && g.IntN(3) == 0 {
			s.Arguments = "files: 2"
			return true
		}
	case table.Delete:
		arguments = append(arguments, "where: "+g.fewRows())
	case table.Update:
		arguments = append(arguments, "set: "+g.assignment(), "where: "+g.fewRows())
	case table.Merge:
		s.rows = append(g.newRows(1), g.row(g.existing(g.key)))
		arguments = append(arguments, "key: ["+quote(g.key.Name)+"]")
		if clause := oneOf(g.Rand, []string{"", "", "delete-matched", "delete-unmatched"}); clause != "" {
			arguments = append(arguments, clause+": "+g.fewRows())
		}
	case table.EqualityDelete:
		s.Arguments = fmt.Sprintf("key: [%s], rows: [[%s]]", quote(g.key.Name), spell(g.key.Type, g.existing(g.key)))
		return true
	case table.Overwrite:
		s.rows = g.newRows(1)
		if filter := g.partitionFilter(s.rows[0]); filter != "" && g.IntN(2) == 0 {
			arguments = append(arguments, "where: "+filter)
		} else if len(g.now.PartitionBy) > 0 && g.IntN(3) > 0 {
			arguments = append(arguments, "dynamic: true")
		}
	case table.Replace:
		s.rows = g.newRows(2)
		return len(marks)+len(branches) == 0
	case table.AddFiles:
		s.rows = g.newRows(1)
		all := table.Type{Fields: g.now.Columns}
		return !all.NeedsV3() && !all.Has(table.UUID, table.Fixed) && len(g.now.PartitionBy) == 0
	default:
		return true
	}
	if len(branches) > 0 && len(g.draft.Steps) > 1 && g.IntN(3) == 0 {
		arguments = append(arguments, "branch: "+oneOf(g.Rand, branches))
	}
	s.Arguments = strings.Join(arguments, ", ")
	return true
}

func (g *generator) changeSchema(s *Step) bool {
	c := oneOf(g.Rand, g.now.Columns)
	if c.Type.Nested() && g.IntN(2) == 0 {
		return g.changeField(s, c)
	}
	s.changes, s.Arguments = g.firstName(c), "name: "+quote(c.Name)
	switch table.OpKind(s.Operation) {
	case table.AddColumn:
		t, name := g.newType(g.now.Version)
		withDefault := g.now.Version >= 3 && g.IntN(3) > 0 && (g.like == nil || g.like.Defaults)
		if withDefault && g.like == nil {
			name = g.coverage.rarest(g.Rand, aDefault, typesWhere(isOrdered))
			t, _ = table.ParseType(name) // a test parses each
		}
		*s = g.newColumn(name)
		if withDefault && isOrdered(t) {
			s.Arguments += ", default: " + g.defaultOf(t)
			s.features = append(s.features, feature{aDefault, name})
		}
		return true
	case table.RenameColumn:
		name := g.newName("r")
		g.firstNames[name], s.Arguments = g.firstName(c), s.Arguments+", to: "+name
	case table.WidenColumn:
		return g.widen(s)
	case table.SetDefault:
		s.Arguments += ", default: " + g.defaultOf(c.Type)
		return isOrdered(c.Type)
	}
	return c.Name != g.key.Name
}

func (g *generator) newColumn(typeName string) Step {
	name := g.newName("a")
	return Step{
		Operation: string(table.AddColumn), Arguments: fmt.Sprintf("name: %s, type: %s", name, quote(typeName)),
		adds: name, features: []feature{{aType, typeName}},
	}
}

// widen draws the promotion first, and adds a column with values if the table has none for it.
// Otherwise most tables would offer no promotion at all.
func (g *generator) widen(s *Step) bool {
	name := g.coverage.rarest(g.Rand, aPromotion, promotionNames())
	kind, to, _ := strings.Cut(name, " to ")
	from := table.Kind(kind)
	needsV3 := from == table.Date || from == table.Unknown
	// The format forbids a promotion that would change a partition's value, which the model does not follow.
	if needsV3 && (g.now.Version < 3 || g.like != nil) ||
		from == table.Date && g.now.states[vocab.PartitionedBy(from)] {
		return false
	}
	wide, _ := table.ParseType(to) // the names are our own
	fits := func(t table.Type) bool { return t.Kind == from && t.Scale == wide.Scale }
	suits := func(c table.Column) bool { return fits(c.Type) && c.Name != g.key.Name }
	if !slices.ContainsFunc(g.now.Columns, suits) && g.like == nil {
		add := g.newColumn(oneOf(g.Rand, typesWhere(fits)))
		add.Engine = g.pick(add.Operation, g.now)
		g.add(add)
		g.setUp("insert")
	}
	i := slices.IndexFunc(g.now.Columns, suits)
	if i < 0 {
		return false
	}
	s.changes = g.firstName(g.now.Columns[i])
	s.Arguments = fmt.Sprintf("name: %s, to: %s", quote(g.now.Columns[i].Name), quote(to))
	s.features = []feature{{aPromotion, name}}
	return true
}

func (g *generator) changeTable(s *Step) bool {
	marks, branches := g.now.Refs()
	newest := func(names []string) string {
		return slices.MaxFunc(
			append(names, ""),
			func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) },
		)
	}
	switch table.OpKind(s.Operation) {
	case table.Upgrade:
		s.Arguments = "to: 3"
	case table.Compact:
		forms := []string{"", "", "thresholds: default", "sort-by: " + g.sortOrder()}
		if filter := g.partitionFilter(g.row(table.Value{})); filter != "" {
			forms = append(forms, "where: "+filter)
		}
		s.Arguments = oneOf(g.Rand, forms)
	case table.SetSortOrder:
		s.Arguments = "sort-by: " + g.sortOrder()
	case table.SetProperties:
		s.Arguments = strings.ReplaceAll("write.delete.mode: M, write.update.mode: M, write.merge.mode: M", "M",
			oneOf(g.Rand, []string{"copy-on-write", "merge-on-read"}))
	case table.Repartition:
		field, transform := g.partitionField(g.now.Columns)
		s.Arguments, s.features = "partition-by: ["+field+"]", []feature{transform}
	case table.Branch:
		s.Arguments = "name: " + g.newName("b")
	case table.Tag:
		s.Arguments = "name: " + g.newName("m")
	case table.FastForward, table.CherryPick:
		s.Arguments = "from: " + newest(branches)
	case table.Rollback:
		s.Arguments = "to: " + newest(marks)
		return g.now.Follows(newest(marks))
	}
	return true
}

func (g *generator) read() string {
	marks, branches := g.now.Refs()
	switch n := g.IntN(10); {
	case n == 8:
		return "of: " + oneOf(g.Rand, []string{vocab.Files, vocab.Partitions, vocab.Snapshots})
	case n == 9 && len(marks) > 0:
		return "of: " + oneOf(g.Rand, []string{vocab.Appends, vocab.Changes}) + ", since: " + oneOf(g.Rand, marks)
	case n == 0 && len(marks)+len(branches) > 0:
		return "at: " + oneOf(g.Rand, append(marks, branches...))
	case n == 1:
		return "min-max: true, columns: [" + quote(oneOf(g.Rand, g.now.Columns).Name) + "]"
	case n == 2:
		return "limit: 2"
	case n < 6 && g.now.Version >= 3:
		return "lineage: true, where: " + g.where()
	}
	return "where: " + g.where()
}

func isOrdered(t table.Type) bool {
	return !t.Nested() && !t.Has(table.Variant, table.Geometry, table.Geography, table.Unknown)
}

func (g *generator) sortOrder() string {
	return "[" + quote(oneOf(g.Rand, g.now.Columns).Name+oneOf(g.Rand, []string{"", " desc"})) + "]"
}

func (g *generator) firstName(c table.Column) string { return cmp.Or(g.firstNames[c.Name], c.Name) }

func (g *generator) newRows(n int) (rows [][]cell) {
	for range n {
		rows = append(rows, g.row(table.Text(g.newName(""))))
	}
	return rows
}

func (g *generator) row(key table.Value) (row []cell) {
	for _, c := range g.now.Columns {
		v := key
		if c.Name != g.key.Name {
			v = g.value(c.Type)
		}
		row = append(row, cell{g.firstName(c), spell(c.Type, v)})
	}
	return row
}

// existing draws a value that some row holds, of an old file or a new one.
func (g *generator) existing(c table.Column) table.Value {
	if len(g.now.Rows) == 0 {
		return g.present(c.Type)
	}
	return oneOf(g.Rand, g.now.Rows)[table.Index(g.now.Columns, c.Name)]
}

// partitionFilter returns a filter on the row's partition, if one takes whole files only.
func (g *generator) partitionFilter(row []cell) string {
	if spec := g.now.PartitionBy; len(spec) > 0 && spec[0].Transform == "identity" &&
		!g.now.states[vocab.MixedPartitionSpecs] {
		return "{" + quote(spec[0].Column) + ": " + row[table.Index(g.now.Columns, spec[0].Column)].text + "}"
	}
	return ""
}

func (g *generator) assignment() string {
	c := oneOf(g.Rand, g.now.Columns)
	name := quote(c.Name)
	if c.Name == g.key.Name ||
		slices.Contains([]table.Kind{table.Int, table.Long, table.String}, c.Type.Kind) && g.IntN(2) == 0 {
		return fmt.Sprintf("{%s: {from: %[1]s, add: 100}}", name)
	}
	return "{" + name + ": " + spell(c.Type, g.value(c.Type)) + "}"
}

// fewRows mostly picks one of the older rows, so that files outlive several changes and gather deletes.
func (g *generator) fewRows() string {
	if len(g.now.Rows) == 0 || g.IntN(4) == 0 {
		return g.where()
	}
	row := g.now.Rows[g.IntN(1+g.IntN(len(g.now.Rows)))]
	return "{" + quote(g.key.Name) + ": " + spell(g.key.Type, row[table.Index(g.now.Columns, g.key.Name)]) + "}"
}

func (g *generator) where() string {
	switch g.IntN(10) {
	case 0:
		return "{or: [" + g.test() + ", " + g.test() + "]}"
	case 1:
		return "{not: " + g.test() + "}"
	}
	return g.test()
}

func (g *generator) test() string {
	c, v := g.filtered()
	name := quote(c.Name)
	switch comparison := oneOf(g.Rand, []string{"eq", "eq", "eq", "in", "ne", "lt", "le", "gt", "ge"}); {
	case v.IsNull():
		return "{" + name + ": null}"
	case !isOrdered(c.Type):
		return "{" + name + ": {not-null: true}}"
	case comparison == "in":
		other := g.present(c.Type)
		if table.Index(g.now.Columns, c.Name) >= 0 {
			other = cmp.Or(g.existing(c), other)
		}
		return fmt.Sprintf("{%s: {in: [%s, %s]}}", name, spell(c.Type, v), spell(c.Type, other))
	default:
		return fmt.Sprintf("{%s: {%s: %s}}", name, comparison, spell(c.Type, v))
	}
}
