package table

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkbcommon"
	"github.com/twpayne/go-geom/encoding/wkt"
)

// Parse reads any common spelling of a value of type t and returns it in
// canonical form: 1.0E10, inf, "2024-02-29 14:05:00+01", upper-case hexadecimal,
// a geometry as hexadecimal WKB. In a nested value, leaves may be JSON numbers
// or booleans, a map may be an array of pairs, a struct an array in field order,
// and a variant plain JSON unless it is a string. Parse never rounds a decimal
// or a time: digits that t cannot hold are an error.
func (t Type) Parse(text string) (Value, error) {
	canonical, err := t.canonical(text)
	if err != nil {
		if numeric := new(strconv.NumError); errors.As(err, &numeric) {
			err = numeric.Err
		}
		return Value{}, fmt.Errorf("%.80q is not a valid %s: %w", text, t, err)
	}
	return Text(canonical), nil
}

func (t Type) canonical(text string) (string, error) {
	switch t.Kind {
	case String:
		if !utf8.ValidString(text) {
			return "", errors.New("it is not UTF-8")
		}
		return text, nil
	case Boolean:
		if lower := strings.ToLower(text); lower == "true" || lower == "false" {
			return lower, nil
		}
		return "", errors.New("write true or false")
	case Int, Long:
		n, err := strconv.ParseInt(text, 10, t.bits())
		return strconv.FormatInt(n, 10), err
	case Float, Double:
		f, err := strconv.ParseFloat(text, t.bits())
		return t.FromFloat(f).text, err
	case Decimal:
		return t.canonicalDecimal(text)
	case Date, Time, Timestamp, TimestampTz, TimestampNs, TimestampTzNs:
		at, err := t.parseTime(text)
		return t.FromTime(at).text, err
	case UUID:
		id, err := uuid.Parse(text)
		return id.String(), err
	case Fixed, Binary:
		data, err := hex.DecodeString(text)
		if err != nil {
			return "", errors.New("write two hexadecimal digits for each byte")
		}
		if t.Kind == Fixed && len(data) != t.Length {
			return "", fmt.Errorf("it has %d bytes", len(data))
		}
		return hex.EncodeToString(data), nil
	case Geometry, Geography:
		return canonicalShape(text)
	case Variant:
		return canonicalVariant(text)
	case List, Map, Struct:
		return t.canonicalNested(text)
	}
	return "", errors.New("it can only be null")
}

func (t Type) bits() int {
	if t.Kind == Int || t.Kind == Float {
		return 32
	}
	return 64
}

// FromFloat returns a float or double.
func (t Type) FromFloat(f float64) Value {
	if math.IsInf(f, 0) {
		return Text(map[bool]string{true: "Infinity", false: "-Infinity"}[f > 0])
	}
	return Text(strconv.FormatFloat(f, 'g', -1, t.bits()))
}

// The exponent is bounded because big.Rat expands it.
var numberPattern = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$`)

func parseNumber(text string) (*big.Rat, error) {
	if numberPattern.MatchString(text) {
		if n, ok := new(big.Rat).SetString(text); ok {
			return n, nil
		}
	}
	return nil, errors.New("write digits with an optional point, such as 1234.5")
}

func (t Type) canonicalDecimal(text string) (string, error) {
	n, err := parseNumber(text)
	if err != nil {
		return "", err
	}
	if digits, _ := n.FloatPrec(); digits > t.Scale {
		return "", fmt.Errorf("it has more than %d digits after the point", t.Scale)
	}
	out := n.FloatString(t.Scale)
	whole, _, _ := strings.Cut(strings.TrimLeft(out, "-0"), ".")
	if len(whole) > t.Precision-t.Scale {
		return "", fmt.Errorf("it has more than %d digits before the point", t.Precision-t.Scale)
	}
	return out, nil
}

var emptyPointsAsNaN = wkbcommon.WKBOptionEmptyPointHandling(wkbcommon.EmptyPointHandlingNaN)

func canonicalShape(text string) (string, error) {
	if data, err := hex.DecodeString(text); err == nil {
		shape, err := wkb.Unmarshal(data, emptyPointsAsNaN)
		if err != nil {
			return "", err
		}
		return wkt.Marshal(shape)
	}
	shape, err := wkt.Unmarshal(text)
	if err != nil {
		return "", errors.New("write well-known text, such as POINT (1 2)")
	}
	return wkt.Marshal(shape)
}

// Bytes returns the bytes of a binary, fixed or uuid, or the little-endian WKB of a geometry or geography.
func (t Type) Bytes(v Value) ([]byte, error) {
	if t.Kind != Geometry && t.Kind != Geography {
		return hex.DecodeString(strings.ReplaceAll(v.text, "-", ""))
	}
	shape, err := wkt.Unmarshal(v.text)
	if err != nil {
		return nil, err
	}
	return wkb.Marshal(shape, wkb.NDR, emptyPointsAsNaN)
}
