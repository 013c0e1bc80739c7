package scenario

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/vocab"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

func columns(n node) (out []table.Column) {
	items := must(n.List())
	if len(items) == 0 || len(items) > MaxColumns {
		n.Failf("a table has from 1 to %d columns", MaxColumns)
	}
	for _, item := range items {
		c := column(item)
		// Most engines fold the case of names.
		if slices.ContainsFunc(out, func(other table.Column) bool { return strings.EqualFold(other.Name, c.Name) }) {
			item.Failf("column %q is given twice", c.Name)
		}
		out = append(out, c)
	}
	return out
}

func column(n node) table.Column {
	for _, entry := range must(n.Entries()) {
		text, _ := entry.Value.Text()
		unclosed := strings.ContainsAny(text, "(<") && !strings.ContainsAny(text[len(text)-1:], ")>")
		if entry.Name == "type" && unclosed {
			entry.Value.Failf(`type %q is cut short; inside {...}, a type with a comma needs quotes: "decimal(10,2)"`,
				text)
		}
	}
	f := must(n.Fields("name!", "type!", "required", "default"))
	c := table.Column{Name: columnName(f["name"]), Type: typeOf(f["type"])}
	c.Required = f["required"].Exists() && must(f["required"].Bool())
	c.Default = value(f["default"], c.Type)
	return c
}

func columnName(n node) string {
	name := must(n.Text())
	if name == "" || isLineage(name) {
		n.Failf("%q cannot be a column's name", name)
	}
	return name
}

func typeOf(n node) table.Type {
	t, err := table.ParseType(must(n.Text()))
	if unknown, ok := errors.AsType[*table.UnknownTypeError](err); ok {
		if iceberg, ok := sqlSpellings[strings.ToLower(unknown.Name)]; ok {
			n.Failf("unknown type %q; did you mean %q?", unknown.Name, iceberg)
		}
		n.Failf("%s", yamlfile.Unknown("type", unknown.Name, vocab.Names(table.Kinds())))
	}
	if err != nil {
		n.Failf("%v", err)
	}
	return t
}

// sqlSpellings holds the SQL names that edit distance would answer badly, as "int" for "bigint".
var sqlSpellings = map[string]table.Kind{
	"bigint": table.Long, "integer": table.Int, "varchar": table.String, "text": table.String,
	"real": table.Float, "bool": table.Boolean, "array": table.List, "row": table.Struct, "varbinary": table.Binary,
}

func names(columns []table.Column) []string {
	out := make([]string, len(columns))
	for i, c := range columns {
		out[i] = c.Name
	}
	return out
}

func pickColumns(items []node, from []table.Column) (picked []table.Column) {
	for _, item := range items {
		c := pickColumn(item, from)
		if table.Index(picked, c.Name) >= 0 {
			item.Failf("column %q is given twice", c.Name)
		}
		picked = append(picked, c)
	}
	return picked
}

func pickColumn(n node, from []table.Column) table.Column {
	return from[table.Index(from, must(n.Word("column", names(from)...)))]
}

// field resolves a column's name or, failing that, a dotted path into structs.
func field(n node, from []table.Column) table.Field {
	var fields []table.Field
	var valid []string
	var collect func(path []string, columns []table.Column)
	collect = func(path []string, columns []table.Column) {
		for _, c := range columns {
			f := table.Field{Path: append(slices.Clip(path), c.Name), Type: c.Type}
			fields, valid = append(fields, f), append(valid, f.String())
		}
		for _, c := range columns {
			if c.Type.Kind == table.Struct {
				collect(append(slices.Clip(path), c.Name), c.Type.Fields)
			}
		}
	}
	collect(nil, from)
	return fields[slices.Index(valid, must(n.Word("column", valid...)))]
}

func keyFields(n node, from []table.Column) (key []table.Field) {
	for _, item := range n.Items() {
		f := field(item, from)
		if !Comparable(f.Type) || f.Type.Has(table.Float, table.Double) {
			item.Failf("a %s cannot be a key", f.Type)
		}
		key = append(key, f)
	}
	if len(key) == 0 {
		n.Failf("key needs at least one column")
	}
	return key
}

// Comparable reports whether values of the type have an order.
func Comparable(t table.Type) bool {
	return !t.Nested() && !t.Has(table.Variant, table.Geometry, table.Geography, table.Unknown)
}

var (
	transformPattern = regexp.MustCompile(`^(\w+)\(\s*(?:(\d+)\s*,\s*)?(.*?)\s*\)$`)
	timestamps       = []table.Kind{table.Timestamp, table.TimestampTz, table.TimestampNs, table.TimestampTzNs}
	dates            = append([]table.Kind{table.Date}, timestamps...)
	truncatable      = []table.Kind{table.Int, table.Long, table.Decimal, table.String, table.Binary}
	bucketable       = slices.Concat(truncatable, dates, []table.Kind{table.Time, table.UUID, table.Fixed})
	transforms       = []string{"identity", "year", "month", "day", "hour", "bucket", "truncate"}
	transformSources = map[string][]table.Kind{
		"identity": slices.Concat(bucketable, []table.Kind{table.Boolean, table.Float, table.Double}),
		"year":     dates,
		"month":    dates,
		"day":      dates,
		"hour":     timestamps,
		"bucket":   bucketable,
		"truncate": truncatable,
	}
)

// Partitions reports whether a transform can partition a table by a column of the type.
func Partitions(transform string, t table.Type) bool {
	return slices.Contains(transformSources[transform], t.Kind)
}

func partitionFields(n node, from []table.Column) (spec []table.PartitionField) {
	for _, item := range n.Items() {
		text := must(item.Text())
		p := table.PartitionField{Column: text, Transform: "identity"}
		if m := transformPattern.FindStringSubmatch(text); m != nil && table.Index(from, text) < 0 {
			p.Transform, p.Column = m[1], m[3]
			p.Width, _ = strconv.Atoi(m[2])
		}
		item.CheckWord("transform", p.Transform, transforms)
		c := table.Index(from, p.Column)
		takesWidth := p.Transform == "bucket" || p.Transform == "truncate"
		unparsed := c < 0 && strings.Contains(p.Column, "(")
		switch {
		case (p.Width > 0) != takesWidth, unparsed:
			item.Failf(
				`partition field %q: write city, "day(ts)", "bucket(4, id)" or "truncate(2, city)", with the quotes`,
				text,
			)
		case c < 0:
			item.Failf("%s", yamlfile.Unknown("column", p.Column, names(from)))
		case !Partitions(p.Transform, from[c].Type):
			item.Failf("%s cannot partition a %s", p.Transform, from[c].Type)
		case slices.Contains(spec, p):
			item.Failf("partition field %q is given twice", text)
		}
		spec = append(spec, p)
	}
	return spec
}

// sortFields reads a list such as [city, id desc].
func sortFields(n node, from []table.Column) (order []table.SortField) {
	for _, item := range n.Items() {
		f := table.SortField{Column: must(item.Text())}
		if table.Index(from, f.Column) < 0 {
			f.Column, f.Descending = strings.CutSuffix(f.Column, " desc")
		}
		item.CheckWord("column", f.Column, names(from))
		if t := from[table.Index(from, f.Column)].Type; !Comparable(t) {
			item.Failf("a %s cannot be sorted by", t)
		}
		order = append(order, f)
	}
	return order
}
