package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Child returns the type of the i-th child of a nested value, counted as Split returns them.
func (t Type) Child(i int) Type { return t.Fields[i%len(t.Fields)].Type }

// Join builds a nested value from canonical children: a list's elements, a
// struct's fields in order, or a map's keys and values in turn.
func (t Type) Join(children []Value) Value {
	part := func(i int) string {
		if !children[i].valid || t.Child(i).Nested() {
			return children[i].String()
		}
		return quote(children[i].text)
	}
	var parts []string
	for i := range children {
		switch {
		case t.Kind == List:
			parts = append(parts, part(i))
		case t.Kind == Struct:
			parts = append(parts, quote(t.Fields[i].Name)+":"+part(i))
		case i%2 == 1:
			parts = append(parts, quote(children[i-1].String())+":"+part(i))
		}
	}
	if t.Kind == List {
		return Text("[" + strings.Join(parts, ",") + "]")
	}
	if t.Kind == Map {
		slices.Sort(parts)
	}
	return Text("{" + strings.Join(parts, ",") + "}")
}

// Split is the inverse of Join. The value must not be null.
func (t Type) Split(v Value) ([]Value, error) {
	raw, err := t.rawChildren(v.text)
	if err != nil {
		return nil, err
	}
	children := make([]Value, len(raw))
	for i, child := range raw {
		text := string(child)
		if text == "null" || text == "" {
			if t.Kind == Map && i%2 == 0 {
				return nil, errors.New("a map's key cannot be null")
			}
			continue
		}
		if text[0] == '"' {
			if err := json.Unmarshal(child, &text); err != nil {
				return nil, err
			}
		}
		if children[i], err = t.Child(i).Parse(text); err != nil {
			return nil, err
		}
	}
	return children, nil
}

func (t Type) canonicalNested(text string) (string, error) {
	children, err := t.Split(Text(text))
	if err != nil {
		return "", err
	}
	return t.Join(children).text, nil
}

func (t Type) rawChildren(text string) ([]json.RawMessage, error) {
	var items []json.RawMessage
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		if err := json.Unmarshal([]byte(text), &items); err != nil {
			return nil, err
		}
		if t.Kind == Map {
			return flattenPairs(items)
		}
		if t.Kind == Struct && len(items) != len(t.Fields) {
			return nil, fmt.Errorf("it has %d fields", len(items))
		}
		return items, nil
	}
	var object map[string]json.RawMessage
	if t.Kind == List || json.Unmarshal([]byte(text), &object) != nil || object == nil {
		return nil, errors.New("write a list as [...] and a map or struct as {...}")
	}
	if t.Kind == Struct {
		items = make([]json.RawMessage, len(t.Fields))
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if t.Kind == Map {
			items = append(items, json.RawMessage(quote(key)), object[key])
		} else if i := Index(t.Fields, key); i >= 0 {
			items[i] = object[key]
		} else {
			return nil, fmt.Errorf("it has no field %q", key)
		}
	}
	return items, nil
}

func flattenPairs(pairs []json.RawMessage) ([]json.RawMessage, error) {
	var flat []json.RawMessage
	for _, raw := range pairs {
		var pair []json.RawMessage
		if json.Unmarshal(raw, &pair) != nil || len(pair) != 2 {
			return nil, errors.New("each entry of a map is [key, value]")
		}
		flat = append(flat, pair...)
	}
	return flat, nil
}

// canonicalVariant spells numbers by value, since engines choose freely among
// a variant's integer, decimal and floating types when they read JSON.
func canonicalVariant(text string) (string, error) {
	if !json.Valid([]byte(text)) {
		return "", errors.New("write JSON")
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		return "", err
	}
	return compactJSON(plainNumbers(tree)), nil
}

func plainNumbers(node any) any {
	switch node := node.(type) {
	case json.Number:
		if n, err := parseNumber(node.String()); err == nil {
			digits, _ := n.FloatPrec()
			return json.Number(n.FloatString(digits))
		}
	case []any:
		for i, child := range node {
			node[i] = plainNumbers(child)
		}
	case map[string]any:
		for key, child := range node {
			node[key] = plainNumbers(child)
		}
	}
	return node
}
