package fuzz

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/values"
)

// value draws one of a type, which is sometimes null.
func (g *generator) value(t table.Type) table.Value {
	if g.IntN(6) == 0 {
		return table.Value{}
	}
	return g.present(t)
}

// present draws a value that is null only if the type has no other.
func (g *generator) present(t table.Type) table.Value {
	if !t.Nested() {
		if t.Kind == table.Unknown {
			return table.Value{}
		}
		return oneOf(g.Rand, values.Edges(t))
	}
	entries := map[table.Kind]int{table.List: g.IntN(3), table.Map: g.IntN(2), table.Struct: 1}[t.Kind]
	children := make([]table.Value, entries*len(t.Fields))
	for i := range children {
		if children[i] = g.value(t.Child(i)); t.Kind == table.Map && i == 0 {
			children[i] = g.present(t.Child(i))
		}
	}
	return t.Join(children)
}

// defaultOf draws a default as a scenario spells it. Metadata is JSON, which has no NaN and no infinity.
func (g *generator) defaultOf(t table.Type) string {
	for {
		text := spell(t, g.present(t))
		if text != "NaN" && !strings.HasSuffix(text, "Infinity") {
			return text
		}
	}
}

// spell writes a value as a scenario does.
func spell(t table.Type, v table.Value) string {
	var children []table.Value
	if t.Nested() && !v.IsNull() {
		children, _ = t.Split(v) // the value is our own
	}
	parts := make([]string, 0, len(children))
	for i, child := range children {
		switch text := spell(t.Child(i), child); {
		case t.Kind == table.Struct:
			parts = append(parts, quote(t.Fields[i].Name)+": "+text)
		case t.Kind == table.Map && i%2 == 1:
			parts[i/2] += ": " + text
		default:
			parts = append(parts, text)
		}
	}
	switch {
	case v.IsNull(), t.Kind == table.Variant:
		return v.String()
	case t.Kind == table.List:
		return "[" + strings.Join(parts, ", ") + "]"
	case t.Nested():
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return quote(v.String())
}

var bare = regexp.MustCompile(`^-?\w[\w.-]*$`)

// quote returns text as YAML that reads back the same.
func quote(text string) string {
	if bare.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

// properties change how files are written, indexed, merged or pruned.
var properties = []string{
	"write.format.default: orc",
	"write.format.default: avro",
	"write.parquet.compression-codec: snappy",
	"write.parquet.compression-codec: gzip",
	"write.parquet.page-row-limit: 1",
	"write.parquet.dict-size-bytes: 64",
	"write.parquet.bloom-filter-enabled.column.c1: true",
	"write.metadata.metrics.default: none",
	"write.metadata.metrics.default: counts",
	"write.metadata.metrics.default: truncate(2)",
	"write.metadata.metrics.default: full",
	"commit.manifest.min-count-to-merge: 1",
	"write.distribution-mode: none",
	"write.delete.distribution-mode: none",
	"write.delete.granularity: partition",
	"write.delete.granularity: file",
	"read.split.target-size: 1024",
}

// transforms are patterns for a partition field.
var transforms = map[string]string{
	"identity": "%s", "year": "year(%s)", "month": "month(%s)", "day": "day(%s)", "hour": "hour(%s)",
	"bucket": "bucket(2, %s)", "truncate": "truncate(2, %s)",
}
