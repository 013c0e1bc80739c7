package table

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// Value is null or canonical text. Two values of one type are equal exactly
// when their texts are, so values compare with ==. The zero Value is null, and
// in JSON a value is a string or null.
//
//	boolean          true, false
//	int, long        -12
//	float, double    the shortest text that reads back the same: 0.1, 1e+21, -0, NaN, Infinity, -Infinity
//	decimal(P,S)     exactly S digits after the point: 12.50
//	date             2024-02-29
//	time             13:05:00.000000
//	timestamp        2024-02-29T13:05:00.000000; nine digits for timestamp_ns
//	timestamptz      the same in UTC, followed by +00:00
//	string           itself
//	uuid             lower case, with hyphens
//	binary, fixed    lower-case hexadecimal
//	variant          compact JSON with sorted keys and plain numbers: {"a":1.5}
//	geometry         well-known text: POINT (1 2); likewise geography
//	unknown          always null
//	list             a JSON array: ["1",null]
//	struct           a JSON object in field order: {"k":"1"}
//	map              a JSON object keyed by the keys' texts, sorted: {"a":"1"}
//
// Inside a list, struct or map, a nested child stands as JSON and any other
// child as a JSON string of its canonical text.
type Value struct {
	text  string
	valid bool
}

// Text wraps text that is already canonical. Type.Parse takes any other spelling.
func Text(canonical string) Value { return Value{text: canonical, valid: true} }

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return !v.valid }

// String returns the canonical text, or "null". Only IsNull tells a null from the string "null".
func (v Value) String() string {
	if !v.valid {
		return "null"
	}
	return v.text
}

// MarshalJSON writes a string or null.
func (v Value) MarshalJSON() ([]byte, error) {
	if !v.valid {
		return []byte("null"), nil
	}
	return []byte(quote(v.text)), nil
}

// UnmarshalJSON reads a string or null.
func (v *Value) UnmarshalJSON(data []byte) error {
	var text *string
	if err := json.Unmarshal(data, &text); err != nil {
		return fmt.Errorf("a value is a JSON string or null: %w", err)
	}
	*v = Value{}
	if text != nil {
		*v = Text(*text)
	}
	return nil
}

// Row holds one value for each column.
type Row []Value

// String returns the row as a JSON array, which is equal for equal rows only.
func (r Row) String() string {
	parts := make([]string, len(r))
	for i, v := range r {
		parts[i] = "null"
		if v.valid {
			parts[i] = quote(v.text)
		}
	}
	return "[" + strings.Join(parts, ",") + "]"
}

// quote returns text as a JSON string, leaving <, > and & readable.
func quote(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return `"` + text + `"`
	}
	return compactJSON(text)
}

func compactJSON(v any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // strings and decoded JSON always encode
	return strings.TrimSuffix(out.String(), "\n")
}
