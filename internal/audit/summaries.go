package audit

import (
	"fmt"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/decode"
)

// checkSummaries compares a manifest list's account of each partition field with the manifest's live entries.
func (a *auditor) checkSummaries(s *lake.Snapshot, m *lake.Listed) {
	const rule = "partition-summaries-match"
	at, spec := a.in(s.ManifestList).about(m.Path), a.table.Spec(m.SpecID)
	if spec == nil || len(m.Summaries) == 0 {
		return
	}
	if len(m.Summaries) < len(spec.Fields) {
		at.as(Violation).
			report(rule, "partitions", fmt.Sprintf("the %d fields of spec %d", len(spec.Fields), spec.ID), len(m.Summaries))
		return
	}
	var files []lake.Tracked
	seen := map[*lake.Partition]bool{}
	for f := range m.Entries() {
		if f.Live() && !seen[f.Partition] {
			seen[f.Partition], files = true, append(files, f)
		}
	}
	for i, field := range spec.Fields {
		source, found := a.table.FieldFor(m, field.Source())
		if _, _, known := field.Parse(); !known || !found {
			continue
		}
		for _, f := range files {
			// A value of the wrong type is another rule's.
			if value, err := a.table.PartitionValue(f, i, source.Type); err == nil {
				if key := contradicted(m.Summaries[i], field.ResultType(source.Type), value); key != "" {
					at.report(rule, key+" of "+field.Name, "one that covers "+f.Path, "one that rules it out")
				}
			}
		}
	}
}

// contradicted returns the key of a summary by which a planner would rule out a value, if there is one.
func contradicted(s lake.PartitionSummary, t table.Type, value table.Value) string {
	excludes := func(stored []byte, side int) bool {
		bound, err := decode.Bound(t, stored)
		compare, ordered := orders[t.Kind]
		switch {
		case stored == nil:
			return true // no bound means that there are only nulls and NaNs
		case !ordered || isNaN(t, bound):
			return false
		}
		return err != nil || compare(value.String(), bound.String())*side > 0
	}
	lower, _ := decode.Bound(t, s.Lower)
	upper, _ := decode.Bound(t, s.Upper)
	switch {
	case value.IsNull() && s.NoNulls:
		return "contains_null"
	case isNaN(t, value) && s.NoNaNs:
		return "contains_nan"
	case value.IsNull() || isNaN(t, value):
	case !lower.IsNull() && !upper.IsNull() && signedOrderCovers(t, lower, value, upper):
	case excludes(s.Lower, -1):
		return "lower_bound"
	case excludes(s.Upper, 1):
		return "upper_bound"
	}
	return ""
}
