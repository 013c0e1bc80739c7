package vocab

import (
	"slices"
	"strconv"
	"strings"
)

// CompareVersions orders versions by their numbers, so that 1.9.2 comes before 1.10. Missing numbers count as 0.
// Of a version in parts, such as 3.5.5+1.10.1, the first part counts first.
func CompareVersions(a, b string) int {
	a, b = WithoutLabel(a), WithoutLabel(b)
	return slices.CompareFunc(strings.Split(a, "+"), strings.Split(b, "+"), func(a, b string) int {
		return slices.Compare(numbers(a), numbers(b))
	})
}

// WithLabel marks a version, or NAME@VERSION, as that of a team's own build: 0.12.0~patched.
func WithLabel(version, label string) string { return strings.TrimSuffix(version+"~"+label, "~") }

// WithoutLabel undoes WithLabel.
func WithoutLabel(version string) string {
	version, _, _ = strings.Cut(version, "~")
	return version
}

// Label returns the label in a version or in NAME@VERSION, or "" for a release.
func Label(version string) string {
	_, label, _ := strings.Cut(version, "~")
	return label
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

// From and To are the format versions before and after the upgrade.
const From, To = 2, 3
