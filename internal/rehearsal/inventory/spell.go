package inventory

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/icetrial/icetrial/internal/catalog/rest"
)

// Spell puts a table's name into a statement that the team is to run, where the quoted words namespace and name, both
// patterns, stand for it. It puts NAMESPACE and TABLE there instead, and reports false, for a metadata file and for a
// name that needs escaping, which differs between a name and a string that holds one.
func Spell(statement, namespace, name, table string) (_ string, spelt bool) {
	parts, err := rest.Split(table)
	needsEscaping := func(part string) bool {
		return strings.ContainsAny(part, "\"'`\\") || strings.ContainsFunc(part, unicode.IsControl)
	}
	spelt = err == nil && !IsFile(table) && !slices.ContainsFunc(parts, needsEscaping)
	if !spelt {
		parts = []string{"NAMESPACE", "TABLE"}
	}
	levels, last := parts[:len(parts)-1], parts[len(parts)-1]
	words := regexp.MustCompile("(" + namespace + ")(`\\.`|\", \"|', ')?|" + name)
	return words.ReplaceAllStringFunc(statement, func(found string) string {
		match := words.FindStringSubmatch(found)
		switch between := match[2]; {
		case match[1] == "":
			return last
		case between == "":
			// Standard SQL has one level of schemas, so its engines join the levels within one name.
			return strings.Join(levels, ".")
		default:
			return strings.Join(levels, between) + between
		}
	}), spelt
}
