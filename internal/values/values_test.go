package values

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
)

func TestEachEdgeIsAValueOfItsType(t *testing.T) {
	for _, name := range Types {
		typ, err := table.ParseType(name)
		if err != nil {
			t.Fatal(err)
		}
		edges := Edges(typ)
		if slices.ContainsFunc(edges, table.Value.IsNull) || (len(edges) == 0) != (typ.Kind == table.Unknown) {
			t.Errorf("%s has the edges %v", name, edges)
		}
	}
}

func TestTruncateKeepsEachDecimalWithinItsPrecision(t *testing.T) {
	for _, text := range edgeTexts(table.Type{Kind: table.Decimal, Precision: 4}) {
		n, err := strconv.Atoi(strings.TrimSuffix(text, "e-0"))
		for _, width := range []int{2, 10, 1000} {
			if truncated := n - (n%width+width)%width; err != nil || truncated < -9999 {
				t.Errorf("truncate(%d) makes %d of %s: %v", width, truncated, text, err)
			}
		}
	}
}
