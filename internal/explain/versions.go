package explain

import (
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/verdict"
)

// lowestVersion returns the lowest later version that is measured to pass the failures of all the items, and a sentence
// that names it or says that none is. Only a known fault is measured on other versions.
func lowestVersion(r *record.Record, items ...verdict.Item) (id, sentence string) {
	items = slices.DeleteFunc(
		slices.Clone(items),
		func(item verdict.Item) bool { return item.Engine == "" || item.Kind == verdict.NotTested },
	)
	if r.Measured == nil || len(items) == 0 {
		return "", ""
	}
	name, version, _ := strings.Cut(items[0].Engine, "@")
	var faults []string
	for _, item := range items {
		if faults = append(faults, item.Known); item.Engine != items[0].Engine {
			return "", "Several engines fail it, and each item names a version."
		}
	}
	lowest := r.Measured[name].Lowest(version, faults...)
	if lowest == "" {
		return "", "No later version of " + name + " is known to fix it."
	}
	return name + "@" + lowest, "It is fixed in " + name + "@" + lowest + "."
}
