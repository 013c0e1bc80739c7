package avro

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/twmb/avro"

	"github.com/icetrial/icetrial/internal/lake/decode"
)

var anyName = avro.WithLaxNames(func(string) error { return nil })

// layout is what a schema says about the records of a file. It is immutable.
type layout struct {
	root     node
	hasUnion bool
	fields   func() []Field
	// narrowed is the schema without the unwanted fields. It is nil if all are read.
	narrowed *avro.Schema
}

// layouts spares each small manifest the work on a schema that is larger than its records.
var layouts, _ = lru.New[[2]string, *layout](32) // it refuses only a size below 1

// maxKeptNodes keeps the rare schema that is huge out of layouts.
const maxKeptNodes = 2000

func layoutOf(text string, unwanted []int64) (*layout, error) {
	key := [2]string{text, fmt.Sprint(unwanted)}
	if known, ok := layouts.Get(key); ok {
		return known, nil
	}
	var schema any
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		return nil, err
	}
	l, describer := &layout{}, &schemaReader{named: map[string]map[string]any{}}
	if err := describer.describe(&l.root, schema, "", 0); err != nil {
		return nil, err
	}
	l.hasUnion, l.fields = describer.union, sync.OnceValue(func() []Field { return l.root.flatten("", nil) })
	if len(unwanted) > 0 {
		dropFields(schema, unwanted)
		narrow, err := json.Marshal(schema)
		if err != nil {
			return nil, err
		}
		// A dropped field may define a type that a kept one uses. All fields are then read.
		l.narrowed, _ = avro.Parse(string(narrow), anyName)
	}
	if describer.nodes <= maxKeptNodes {
		layouts.Add(key, l)
	}
	return l, nil
}

func dropFields(schema any, ids []int64) {
	record, _ := schema.(map[string]any)
	fields, ok := record["fields"].([]any)
	if !ok {
		return
	}
	record["fields"] = slices.DeleteFunc(fields, func(f any) bool {
		field, _ := f.(map[string]any)
		id := jsonInt(field["field-id"])
		if id == decode.Some(2) {
			dropFields(field["type"], ids)
		}
		return id.Set && slices.Contains(ids, id.Value)
	})
}
