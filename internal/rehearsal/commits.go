package rehearsal

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/stack/service"
	"github.com/icetrial/icetrial/internal/vocab"
)

var vendorSuffix = regexp.MustCompile(`\d\.\d+-([a-z]{3,})`)

// CommitsOf groups the writers' snapshots by engine, version and kind, for an inventory to account for.
func CommitsOf(engines []*service.Service, writers []audit.Writer) (all []inventory.Commits) {
	for _, w := range writers {
		for _, s := range w.Commits {
			c := inventory.Commits{Writer: w.String(), Operations: vocab.Names(ableToMake(s))}
			c.Engines, c.Version = identify(engines, w, s)
			if suffix := vendorSuffix.FindStringSubmatch(w.Version + " " + w.Library); suffix != nil &&
				c.Version != "" {
				c.Vendor = suffix[1]
			}
			i := slices.IndexFunc(all, func(other inventory.Commits) bool {
				return other.Writer == c.Writer && other.ID() == c.ID() && slices.Equal(other.Operations, c.Operations)
			})
			if i < 0 {
				i, all = len(all), append(all, c)
			}
			all[i].Count++
			all[i].Sequence = max(all[i].Sequence, s.SequenceNumber.Value)
			all[i].TimestampMS = max(all[i].TimestampMS, s.TimestampMS)
		}
	}
	return all
}

// identify returns the engines that may have made a snapshot, and the version that it gives.
func identify(engines []*service.Service, w audit.Writer, s *lake.Snapshot) (names []string, version string) {
	if engine, reference := EngineOf(engines, w); engine != nil {
		_, version, _ = strings.Cut(reference, "@")
		return []string{engine.Name}, version
	}
	if name := strings.ToLower(strings.TrimSpace(s.Summary["engine-name"])); name != "" {
		// A platform's name may be one word of a longer signature.
		return lists.Union(
			[]string{name},
			strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })...), ""
	}
	names = []string{inventory.UnknownEngine}
	keys := slices.Sorted(maps.Keys(s.Summary))
	for _, engine := range engines {
		// An engine that does not sign may still leave a key of its own, such as trino_query_id.
		if slices.ContainsFunc(keys, func(key string) bool {
			rest, found := strings.CutPrefix(key, engine.Name)
			return found && strings.IndexFunc(rest, unicode.IsPunct) == 0
		}) {
			return []string{engine.Name}, ""
		}
		// An engine that is known only by its files leaves no trace in a commit that adds none.
		if w.Name == "unnamed" && w.Library == "" && w.FileName == "" && len(engine.Signatures) > 0 {
			names = append(names, engine.Name)
		}
	}
	return names, ""
}

// ableToMake adds to PossibleWork the operations that make such a snapshot only now and then, such as a merge that
// matches no row, or an overwrite that commits a delete and then an append.
func ableToMake(s *lake.Snapshot) []table.OpKind {
	likely := PossibleWork(s)
	counted := s.Summary["total-data-files"] != ""
	switch likely[0] {
	case table.Insert:
		if counted && s.Summary["added-data-files"] == "" {
			// Creating a table can leave an empty append, and so can any write that finds nothing to do.
			return lists.Union(likely, vocab.Writes...)
		}
		return lists.Union(likely, table.Merge, table.Overwrite, table.Replace, table.AddFiles, table.CherryPick)
	case table.Delete:
		if !counted && s.Operation() == "overwrite" {
			likely = append(likely, table.Update)
		}
		return lists.Union(likely, table.Merge, table.Overwrite, table.Replace, table.Truncate)
	case table.Merge:
		return lists.Union(likely, table.Replace, table.CherryPick)
	case table.RewriteManifests:
		if !counted || s.Summary["removed-delete-files"] != "" || s.Summary["deleted-data-files"] != "" {
			return lists.Union(likely, table.Compact, table.RewriteDeletes)
		}
	}
	return likely
}
