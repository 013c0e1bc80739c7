package audit_test

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/variant"
	"github.com/google/uuid"

	"github.com/icetrial/icetrial/harness/table"
)

// bounded appends a file with one value in a new column, under a lower bound and an upper one that may be damaged.
func bounded(column, value string, lower, upper, damaged []byte) func(*trial) {
	return func(x *trial) {
		x.SetSchema(append(x.Fields(), x.Field("c "+column))...)
		x.Append(x.Data(`{"id":4,"c":`+value+`}`, `{"id":5}`).
			With("lower_bounds", metric(3, lower, lower)(x)).With("upper_bounds", metric(3, upper, damaged)(x)))
	}
}

func uuidStarting(digit string) uuid.UUID {
	return uuid.MustParse(digit + "0000000000000000000000000000000")
}

func boundedUUID(value, lower, upper, damaged string) func(*trial) {
	low, high, wrong := uuidStarting(lower), uuidStarting(upper), uuidStarting(damaged)
	return bounded("uuid", `"`+uuidStarting(value).String()+`"`, low[:], high[:], wrong[:])
}

func point(coordinates ...float64) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, coordinates)
	return data
}

func shape(text string) string {
	data, _ := table.Type{Kind: table.Geometry}.Bytes(table.Text(text))
	encoded, _ := json.Marshal(data)
	return string(encoded)
}

func boundedVariant(value, lower, upper, damaged string) func(*trial) {
	encode := func(text string) []byte {
		v, _ := variant.ParseJSON(text, false)
		return slices.Concat(v.Metadata().Bytes(), v.Bytes())
	}
	return bounded("variant", value, encode(lower), encode(upper), encode(damaged))
}

var boundCases = []ruleCase{
	{"metrics-match-rows", harm, 2, boundedUUID("9", "1", "a", "7")},
	{"metrics-match-rows", harm, 2, boundedUUID("2", "9", "3", "1")},
	{"metrics-match-rows", harm, 3, boundedVariant(`{"a":{"n":9007199254740993}}`,
		`{"$['a']['n']":0}`, `{"$['a']['n']":9007199254740993}`, `{"$['a']['n']":9007199254740992}`)},
	{"metrics-match-rows", harm, 3, boundedVariant(`{"t":["b","m"]}`,
		`{"$['t']":"b"}`, `{"$['t']":"m"}`, `{"$['t']":"l"}`)},
	{"metrics-match-rows", harm, 3, boundedVariant(`1.5`, `{"$":1.5}`, `{"$":1.50}`, `{"$":1.49}`)},
	{"metrics-match-rows", violation, 3, boundedVariant(`1`, `{"$":1}`, `{"$":1}`, `1`)},
}

// Arrow cannot write a shape's logical type, so these tables always break another rule too.
func TestShapesAreHeldToTheirBoundingBoxes(t *testing.T) {
	for i, c := range []ruleCase{
		{"metrics-match-rows", harm, 3, bounded("geometry", shape("LINESTRING (1 2, 3 4)"),
			point(1, 2), point(3, 4), point(3, 3.5))},
		{"metrics-match-rows", harm, 3, bounded("geometry", shape("GEOMETRYCOLLECTION M (POINT M (1 2 7))"),
			point(1, 2), point(1, 2, math.NaN(), 7), point(1, 2, math.NaN(), 6))},
		{"metrics-match-rows", harm, 3, bounded("geography", shape("LINESTRING (179 0, -179 1)"),
			point(179, 0), point(-179, 1), point(-179.5, 1))},
		{"metrics-match-rows", violation, 3, bounded("geometry", shape("POINT (1 2)"), point(1, 2), point(1, 2), point(1))},
	} {
		for _, damaged := range []bool{false, true} {
			x := newTrial(t, c.version, damaged)
			c.build(x)
			if findings := x.audit().New; has(findings, c.rule, c.severity) != damaged {
				t.Errorf("case %d, damaged %t: %v", i, damaged, findings)
			}
		}
	}
}
