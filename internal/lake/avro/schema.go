package avro

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/lake/decode"
)

// maxNodes bounds a schema, which a few named types that use each other could make exponentially large.
const maxNodes = 100_000

// node is as much of an Avro schema as it takes to find fields by id.
type node struct {
	name    string
	id      decode.Optional
	logical string
	scale   int
	// null is set for the type that has no other value.
	null bool
	// shape is record, array or map. It is empty for a primitive.
	shape    string
	children []*node // a record's fields, an array's element, or a map's key and value
}

func jsonInt(v any) decode.Optional {
	n, ok := v.(float64)
	return decode.Optional{Value: int64(n), Set: ok}
}

// schemaReader turns the JSON of a schema into nodes.
type schemaReader struct {
	// named holds the types that have been defined, by full name. A later use gives only the name.
	named map[string]map[string]any
	nodes int
	// union is set once a union of several types, not counting null, has been met.
	union bool
}

func (r *schemaReader) describe(n *node, schema any, namespace string, depth int) error {
	r.nodes++
	if depth > decode.MaxNesting || r.nodes > maxNodes {
		return fmt.Errorf("the schema has more than %d levels or %d nodes", decode.MaxNesting, maxNodes)
	}
	switch schema := schema.(type) {
	case string:
		n.null = schema == "null"
		for _, name := range []string{namespace + "." + schema, "." + schema, schema} {
			if defined, ok := r.named[name]; ok {
				return r.describe(n, defined, name[:strings.LastIndex(name, ".")], depth)
			}
		}
	case []any:
		branches := slices.DeleteFunc(slices.Clone(schema), func(branch any) bool { return branch == "null" })
		n.null, r.union = len(branches) == 0, r.union || len(branches) > 1
		for _, branch := range branches {
			if err := r.describe(n, branch, namespace, depth); err != nil {
				return err
			}
		}
	case map[string]any:
		return r.describeObject(n, schema, namespace, depth)
	}
	return nil
}

func (r *schemaReader) describeObject(n *node, schema map[string]any, namespace string, depth int) error {
	if name, ok := schema["name"].(string); ok {
		if own, ok := schema["namespace"].(string); ok {
			namespace = own
		}
		if !strings.Contains(name, ".") {
			name = namespace + "." + name
		}
		r.named[name], namespace = schema, name[:strings.LastIndex(name, ".")]
	}
	n.logical, _ = schema["logicalType"].(string)
	n.scale = int(jsonInt(schema["scale"]).Value)
	add := func(name string, id, childSchema any) error {
		child := &node{name: name, id: jsonInt(id)}
		n.children = append(n.children, child)
		return r.describe(child, childSchema, namespace, depth+1)
	}
	switch schema["type"] {
	case "fixed", "enum":
		return nil // These are no references, even where a writer has named such a type "fixed".
	case "array":
		n.shape = "array"
		return add("element", schema["element-id"], schema["items"])
	case "map":
		n.shape = "map"
		return errors.Join(add("key", schema["key-id"], "string"), add("value", schema["value-id"], schema["values"]))
	case "record":
		n.shape = "record"
		fields, _ := schema["fields"].([]any)
		for _, field := range fields {
			field, _ := field.(map[string]any)
			name, _ := field["name"].(string)
			if err := add(name, field["field-id"], field["type"]); err != nil {
				return err
			}
		}
		return nil
	}
	return r.describe(n, schema["type"], namespace, depth+1)
}

// child finds a field by id. Failing that it goes by name, as several engines do.
func (n *node) child(id int64, name string) *node {
	if i := slices.IndexFunc(n.children, func(c *node) bool { return c.id == decode.Some(id) }); i >= 0 {
		return n.children[i]
	}
	if i := slices.IndexFunc(n.children, func(c *node) bool { return c.name == name }); i >= 0 {
		return n.children[i]
	}
	return &node{}
}

func (n *node) flatten(prefix string, into []Field) []Field {
	for _, c := range n.children {
		into = c.flatten(prefix+c.name+".", append(into, Field{prefix + c.name, c.id}))
	}
	return into
}
