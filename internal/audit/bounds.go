package audit

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/parquet/variant"
	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/wkt"

	"github.com/icetrial/icetrial/harness/table"
)

// signedOrderCovers reports whether a uuid is within its bounds in Java's order, which takes each half as signed.
// The reference code has written bounds in that order and in the bytes' own, so either is accepted.
func signedOrderCovers(t table.Type, lower, value, upper table.Value) bool {
	compare := func(a, b table.Value) int {
		x, _ := t.Bytes(a) // canonical text always converts
		y, _ := t.Bytes(b)
		half := func(id []byte, at int) int64 { return int64(binary.BigEndian.Uint64(id[at:])) }
		return cmp.Or(cmp.Compare(half(x, 0), half(y, 0)), cmp.Compare(half(x, 8), half(y, 8)))
	}
	return t.Kind == table.UUID && !value.IsNull() &&
		(lower.IsNull() || compare(value, lower) >= 0) && (upper.IsNull() || compare(value, upper) <= 0)
}

// extent reports whether a value lies within the bounds of a type that has no order.
type extent func(value string) bool

// extents read those bounds. Either may be missing.
var extents = map[table.Kind]func(lower, upper []byte) (extent, error){
	table.Geometry:  func(lower, upper []byte) (extent, error) { return box(lower, upper, false) },
	table.Geography: func(lower, upper []byte) (extent, error) { return box(lower, upper, true) },
	table.Variant:   variantExtent,
}

// corner reads x, y, z and m. One that is not given is NaN, which rules nothing out.
func corner(data []byte) ([4]float64, error) {
	point := [4]float64{math.NaN(), math.NaN(), math.NaN(), math.NaN()}
	if !slices.Contains([]int{0, 16, 24, 32}, len(data)) {
		return point, errors.New("a corner has two to four coordinates")
	}
	_, err := binary.Decode(data, binary.LittleEndian, point[:len(data)/8])
	return point, err
}

// box holds a shape's vertices to a bounding box. On a sphere the box may cross the antimeridian.
func box(lower, upper []byte, spherical bool) (extent, error) {
	low, lowErr := corner(lower)
	high, highErr := corner(upper)
	outside := func(axis int, at float64) bool {
		if spherical && axis == 0 && low[0] > high[0] {
			return at < low[0] && at > high[0]
		}
		return at < low[axis] || at > high[axis]
	}
	var holds func(shape geom.T) bool
	holds = func(shape geom.T) bool {
		if collection, ok := shape.(*geom.GeometryCollection); ok {
			return !slices.ContainsFunc(collection.Geoms(), func(part geom.T) bool { return !holds(part) })
		}
		places := []int{0, 1, shape.Layout().ZIndex(), shape.Layout().MIndex()}
		for vertex := range slices.Chunk(shape.FlatCoords(), max(shape.Stride(), 1)) {
			// A pole has every longitude, and the antimeridian has two.
			otherLongitude := spherical &&
				(math.Abs(vertex[1]) == 90 || math.Abs(vertex[0]) == 180 && !outside(0, -vertex[0]))
			for axis, place := range places {
				if place >= 0 && outside(axis, vertex[place]) && (axis > 0 || !otherLongitude) {
					return false
				}
			}
		}
		return true
	}
	return func(value string) bool {
		shape, err := wkt.Unmarshal(value)
		return err != nil || holds(shape)
	}, errors.Join(lowErr, highErr)
}

// variantExtent holds the numbers, strings and booleans of a variant to the bounds of their paths.
func variantExtent(lower, upper []byte) (extent, error) {
	low, lowErr := variantBounds(lower)
	high, highErr := variantBounds(upper)
	var holds func(path string, value any) bool
	holds = func(path string, value any) bool {
		switch v := value.(type) {
		case map[string]any:
			strays := func(key string) bool { return !holds(path+"['"+pathEscapes.Replace(key)+"']", v[key]) }
			return !slices.ContainsFunc(slices.Collect(maps.Keys(v)), strays)
		case []any:
			return !slices.ContainsFunc(v, func(item any) bool { return !holds(path, item) })
		}
		return compareToBound(value, low[path]) >= 0 && compareToBound(value, high[path]) <= 0
	}
	return func(value string) bool {
		var tree any
		decoder := json.NewDecoder(strings.NewReader(value))
		decoder.UseNumber()
		return decoder.Decode(&tree) != nil || holds("$", tree)
	}, errors.Join(lowErr, highErr)
}

var pathEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\b", `\b`, "\f", `\f`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

// variantBounds returns the bound of each path.
func variantBounds(data []byte) (map[string]any, error) {
	if len(data) == 0 {
		return nil, nil
	}
	meta, err := variant.NewMetadata(data)
	if err != nil {
		return nil, err
	}
	whole, err := variant.NewWithMetadata(meta, data[meta.SizeBytes():])
	if err != nil {
		return nil, err
	}
	object, ok := whole.Value().(variant.ObjectValue)
	if !ok {
		return nil, errors.New("no object")
	}
	bounds := map[string]any{}
	for path, bound := range object.Values() {
		bounds[path] = bound.Value()
		switch bound.Type() {
		case variant.Int8, variant.Int16, variant.Int32, variant.Int64,
			variant.Decimal4, variant.Decimal8, variant.Decimal16:
			text, _ := bound.MarshalJSON() // a number always encodes
			bounds[path] = json.Number(text)
		}
	}
	return bounds, nil
}

// compareToBound is 0 where the two have no order. A decoded row spells dates, times, uuids and bytes as strings, so
// bounds of those types rule nothing out.
func compareToBound(value, bound any) int {
	number, isNumber := value.(json.Number)
	switch b := bound.(type) {
	case string:
		if text, ok := value.(string); ok {
			return strings.Compare(text, b)
		}
	case bool:
		if truth, ok := value.(bool); ok {
			return strings.Compare(strconv.FormatBool(truth), strconv.FormatBool(b))
		}
	case float32:
		if f, err := strconv.ParseFloat(string(number), 32); err == nil && !math.IsNaN(float64(b)) {
			return cmp.Compare(float32(f), b)
		}
	case float64:
		if f, err := number.Float64(); err == nil && !math.IsNaN(b) {
			return cmp.Compare(f, b)
		}
	case json.Number:
		x, _ := new(big.Rat).SetString(string(number))
		y, _ := new(big.Rat).SetString(string(b))
		if isNumber && x != nil && y != nil {
			return x.Cmp(y)
		}
	}
	return 0
}
