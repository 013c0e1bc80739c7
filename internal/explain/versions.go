package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/lists"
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
		return "", "No later version of " + name + " is measured to pass it."
	}
	return name + "@" + lowest, "The lowest version that is measured to pass it is " + name + "@" + lowest + "."
}

// versionAdvice names, for each engine, the one step up that passes all of its failures that any version does.
func versionAdvice(rec *record.Record, v *verdict.Verdict) (sentences []string) {
	liftable, others := map[string][]verdict.Item{}, map[string]bool{}
	for _, t := range v.Tables {
		for _, item := range t.Items {
			switch {
			case item.Allows() == verdict.Go, item.Harm == "":
			case item.PassesFrom != "":
				liftable[item.Engine] = append(liftable[item.Engine], item)
			default:
				others[item.Engine] = true
			}
		}
	}
	for _, engine := range slices.Sorted(maps.Keys(liftable)) {
		if id, _ := lowestVersion(rec, liftable[engine]...); id != "" {
			var faults []string
			for _, item := range liftable[engine] {
				faults = lists.Union(faults, item.Known)
			}
			text := fmt.Sprintf("%s is the lowest version that is measured to pass these faults of %s: %s.",
				id, engine, strings.Join(faults, ", "))
			if others[engine] {
				text += " No version is measured to pass its other failures."
			}
			sentences = append(sentences, text+" Rehearse with it, as it may have faults of its own.")
		}
	}
	return sentences
}
