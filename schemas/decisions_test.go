package schemas

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/fleet"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/verdict"
)

// compareFields walks a type and its schema side by side.
func compareFields(t *testing.T, kind reflect.Type, schema *jsonschema.Schema, seen map[reflect.Type]bool) {
	for schema.Ref != nil {
		schema = schema.Ref
	}
	switch {
	case kind.Kind() == reflect.Pointer:
		compareFields(t, kind.Elem(), schema, seen)
	case kind.Kind() == reflect.Slice:
		compareFields(t, kind.Elem(), schema.Items2020, seen)
	case schema.Properties != nil && !seen[kind]:
		seen[kind] = true
		unused := maps.Clone(schema.Properties)
		for _, field := range reflect.VisibleFields(kind) {
			name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "" || name == "-" {
				continue
			}
			if unused[name] == nil {
				t.Errorf("the schema lacks the field %s of %s", name, kind)
				continue
			}
			// A claim's status is empty only before it is settled.
			if strings.HasPrefix(option, "omit") && slices.Contains(schema.Required, name) && name != "status" {
				t.Errorf("the schema requires the field %s, which %s may leave out", name, kind)
			}
			compareFields(t, field.Type, unused[name], seen)
			delete(unused, name)
		}
		if len(unused) > 0 {
			t.Errorf("%s lacks the schema's fields %v", kind, slices.Sorted(maps.Keys(unused)))
		}
	}
}

func TestTheSchemasOfDecisionsHaveEveryFieldAndWord(t *testing.T) {
	compareFields(t, reflect.TypeFor[verdict.Verdict](), compile("verdict"), map[reflect.Type]bool{})
	compareFields(t, reflect.TypeFor[fleet.Survey](), compile("survey"), map[reflect.Type]bool{})
	for _, pair := range [][2]any{
		{part("verdict", "$defs", "kind", "enum"), verdict.Kinds},
		{part("survey", "$defs", "status", "enum"), fleet.Statuses},
	} {
		if fmt.Sprint(pair[0]) != fmt.Sprint(pair[1]) {
			t.Errorf("the schema has %v, and the code %v", pair[0], pair[1])
		}
	}
}

func TestRealDecisionsAreValid(t *testing.T) {
	const stored, sample = "../cmd/icetrial/testdata/release-", "../internal/evidence/testdata/record-3"
	validate := func(name string, data []byte) error {
		return compile(name).Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(data))))
	}
	rec := must(record.Decode(must(os.ReadFile(sample + "/" + record.FileName))))
	rec.Catalog, rec.Inventory.Waivers = record.Catalog{}, nil
	v, _ := evidence.Decide(rec, must(history.Open(sample)))
	verdicts := map[string][]byte{
		"today's":             must(json.Marshal(v)),
		"the first release's": must(os.ReadFile(stored + "94eb742/evidence/verdict.json")),
	}
	zipped := must(os.ReadFile(stored + "d2e9d88/evidence.zip"))
	archive := must(zip.NewReader(bytes.NewReader(zipped), int64(len(zipped))))
	for _, file := range must(fs.Glob(archive, "*/verdict.json")) {
		verdicts[file] = must(fs.ReadFile(archive, file))
	}
	for name, data := range verdicts {
		if err := validate("verdict", data); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	if err := validate("survey", must(os.ReadFile(stored+"d2e9d88/survey/survey.json"))); err != nil {
		t.Error(err)
	}
	v.Actions[0].Edits[0].Op = "guess"
	if validate("verdict", must(json.Marshal(v))) == nil {
		t.Error("an unknown kind of edit is valid")
	}
}
