package rest

import (
	"encoding/csv"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Split reads NAMESPACE.TABLE, where the namespace may have several levels and a part with a dot stands in double
// quotes.
func Split(name string) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(name))
	reader.Comma = '.'
	parts, err := reader.Read()
	if err != nil || len(parts) < 2 || slices.Contains(parts, "") {
		return nil, fmt.Errorf("%w: write %q as NAMESPACE.TABLE, with double quotes around a part that has a dot",
			ErrNoTable, name)
	}
	return parts, nil
}

// Join spells a name as Split reads it.
func Join(parts []string) string {
	var name strings.Builder
	writer := csv.NewWriter(&name)
	writer.Comma = '.'
	_ = writer.WriteAll([][]string{parts}) // a Builder cannot fail
	return strings.TrimSuffix(name.String(), "\n")
}

// escape encodes a plus too, which some catalogs read as a space.
func escape(part string) string { return strings.ReplaceAll(url.PathEscape(part), "+", "%2B") }
