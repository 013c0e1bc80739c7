package lake_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
)

// The hashes are the examples in the spec's Appendix B.
func TestTransform(t *testing.T) {
	const widest = "bucket[2147483647]"
	hash := func(h int32) string { return fmt.Sprint(h & math.MaxInt32) }
	for _, c := range []struct{ transform, typ, value, want string }{
		{widest, "int", "34", hash(2017239379)},
		{widest, "decimal(4,2)", "14.20", hash(-500754589)},
		{widest, "date", "2017-11-16", hash(-653330422)},
		{widest, "time", "22:31:08", hash(-662762989)},
		{widest, "timestamptz", "2017-11-16T14:31:08-08:00", hash(-2047944441)},
		{widest, "timestamp_ns", "2017-11-16T22:31:08.000001001", hash(-1207196810)},
		{widest, "string", "iceberg", hash(1210000089)},
		{widest, "uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7", hash(1488055340)},
		{widest, "binary", "00010203", hash(-188683207)},
		{"truncate[10]", "int", "-1", "-10"},
		{"truncate[50]", "decimal(4,2)", "10.65", "10.50"},
		{"truncate[2]", "string", "Zürich", "Zü"},
		{"truncate[3]", "binary", "0102030405", "010203"},
		{"year", "date", "1969-12-31", "-1"},
		{"month", "timestamp", "1969-12-31T23:59:59", "-1"},
		{"day", "timestamptz", "1969-12-31T23:59:59Z", "1969-12-31"},
		{"hour", "timestamp", "1969-12-31T23:59:59.999999", "-1"},
		{"void", "int", "1", "null"},
	} {
		typ, _ := table.ParseType(c.typ)
		value, err := typ.Parse(c.value)
		got, ok := lake.Transform(lake.SpecField{Transform: c.transform}, typ, value)
		if err != nil || !ok ||
			got.String() != c.want {
			t.Errorf("%s of %s %s is %v (%v, %v), want %s", c.transform, c.typ, c.value, got, ok, err, c.want)
		}
	}
}
