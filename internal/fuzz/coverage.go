package fuzz

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/values"
)

// feature is one thing that a history can have, such as the type date.
type feature struct{ sort, name string }

// The sorts of feature, as the coverage names them.
const (
	anOperation  = "operations"
	aType        = "types"
	aTransform   = "transforms"
	aPromotion   = "promotions"
	aDefault     = "defaults"
	aProperty    = "properties"
	aFieldChange = "fields"
)

// Coverage counts the judged steps that had each feature, and each feature of a table under each operation.
type Coverage struct {
	single map[feature]int
	pairs  map[[2]feature]int
}

// add counts a step, on a table that has the features so far.
func (c *Coverage) add(operation string, features []feature) {
	if c.single == nil {
		c.single, c.pairs = map[feature]int{}, map[[2]feature]int{}
	}
	step := feature{anOperation, operation}
	c.single[step]++
	for _, f := range features {
		c.single[f]++
		c.pairs[[2]feature{step, f}]++
	}
}

// rarest draws a few of the names, and returns the one that has been tried least, alone or with the given features.
func (c *Coverage) rarest(random *rand.Rand, sort string, names []string, with ...feature) string {
	tried := func(name string) (n int) {
		if len(with) == 0 {
			return c.single[feature{sort, name}]
		}
		for _, other := range with {
			n += min(c.pairs[[2]feature{{sort, name}, other}], 1)
		}
		return n
	}
	return slices.MinFunc(
		[]string{oneOf(random, names), oneOf(random, names), oneOf(random, names)},
		func(a, b string) int { return tried(a) - tried(b) },
	)
}

func promotionName(from table.Kind, to string) string { return string(from) + " to " + to }

func promotionNames() (names []string) {
	for _, from := range table.Kinds() {
		for _, to := range values.Promotions[from] {
			names = append(names, promotionName(from, to))
		}
	}
	return names
}

// typesWhere returns the names of the types that pass a test.
func typesWhere(pass func(table.Type) bool) []string {
	return slices.DeleteFunc(slices.Clone(values.Types), func(name string) bool {
		t, _ := table.ParseType(name) // a test parses each
		return !pass(t)
	})
}

// String says how much of each sort was judged, and names the rest.
func (c *Coverage) String() string {
	all := map[string][]string{
		anOperation:  slices.Compact(slices.Sorted(slices.Values(operations))),
		aType:        values.Types,
		aProperty:    properties,
		aTransform:   slices.Sorted(maps.Keys(transforms)),
		aPromotion:   promotionNames(),
		aDefault:     typesWhere(isOrdered),
		aFieldChange: fieldChangeNames(table.Struct, table.List, table.Map),
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Its steps covered %d pairs of an operation and a feature of the table.\n", len(c.pairs))
	for _, sort := range []string{anOperation, aType, aTransform, aPromotion, aDefault, aFieldChange, aProperty} {
		missed := slices.DeleteFunc(
			slices.Clone(all[sort]),
			func(name string) bool { return c.single[feature{sort, name}] > 0 },
		)
		fmt.Fprintf(&text, "  %-11s %d of %d", sort, len(all[sort])-len(missed), len(all[sort]))
		if len(missed) > 0 {
			text.WriteString("; not " + strings.Join(missed, ", "))
		}
		text.WriteString("\n")
	}
	return text.String()
}
