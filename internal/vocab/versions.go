package vocab

import (
	"slices"
	"strconv"
	"strings"
)

// CompareVersions orders versions by their numbers, so that 1.9.2 comes before 1.10. Missing numbers count as 0.
// Of a version in parts, such as 3.5.5+1.10.1, the first part counts first.
func CompareVersions(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "+"), strings.Split(b, "+"), func(a, b string) int {
		return slices.Compare(numbers(a), numbers(b))
	})
}

func numbers(version string) (all []int) {
	for text := range strings.SplitSeq(version, ".") {
		end := strings.IndexFunc(text+".", func(r rune) bool { return r < '0' || r > '9' })
		n, _ := strconv.Atoi(text[:end]) // a word counts as 0
		all = append(all, n)
	}
	for len(all) > 0 && all[len(all)-1] == 0 {
		all = all[:len(all)-1]
	}
	return all
}

// To is the format version that a rehearsal upgrades a table to.
const To = 3
