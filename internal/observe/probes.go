package observe

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/hosted/platform"
	"github.com/icetrial/icetrial/internal/hosted/probe"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

type probes []*probe.Result

// prove reports whether one of them passed the operation on a copy that exercises the feature.
func (all probes) prove(operation, feature string) bool {
	return slices.ContainsFunc(all, func(o *probe.Result) bool { return o.Operation == operation && o.Proves(feature) })
}

// unseen returns those of a table's columns whose values none of the probes of reads has compared.
func (all probes) unseen(columns []string) []string {
	reads := lists.Where(all, func(o *probe.Result) bool { return o.Operation == vocab.Read })
	if len(reads) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(reads[0].Unseen), func(name string) bool {
		isIt := func(column string) bool { return strings.HasPrefix(column, strings.ToLower(name)+" ") }
		sees := func(o *probe.Result) bool { return !slices.Contains(o.Unseen, name) }
		return !slices.ContainsFunc(columns, isIt) || slices.ContainsFunc(reads, sees)
	})
}

// unfit says why a probe cannot vouch for the table, or is empty.
func (u HostedUse) unfit(o *probe.Result, now time.Time) string {
	missing := lists.Without(u.facts.Columns, o.Columns)
	switch {
	case o.CopyOf != u.facts.Name || o.Engine != u.consumer.Engine:
		return "it is about " + o.Engine + " on " + o.CopyOf
	case !o.Passed():
		return o.Worst().Name + ": " + o.Worst().Detail
	case o.Table == o.CopyOf && o.UUID != u.facts.Profile.UUID:
		return "it read another table of that name"
	case len(missing) > 0:
		return "its copy has no column " + missing[0]
	case !strings.EqualFold(strings.Join(o.PartitionBy, ","), strings.Join(u.facts.Profile.PartitionBy, ",")):
		return "its copy is partitioned otherwise"
	case now.Sub(o.Judged) > platform.MaxAge:
		return "it is too old for a service that changes by itself"
	}
	return ""
}

func (u HostedUse) passedProbes(now time.Time) probes {
	return lists.Where(u.Probes, func(o *probe.Result) bool { return u.unfit(o, now) == "" })
}

// supplied gives each probe of the table an item, so that the approver sees what rests on the team's word.
// A failure counts even where a pass would not.
func (u HostedUse) supplied(now time.Time) (items []verdict.Observation) {
	for _, o := range u.Probes {
		if o.CopyOf != u.facts.Name {
			continue
		}
		kind, worst, found := verdict.Remark, o.Worst(), "It passed."
		switch why := u.unfit(o, now); {
		case worst.Outcome.Fails() && !o.Passed():
			kind, found = verdict.Refused, fmt.Sprintf("It failed: %s, in %s.", worst.Detail, worst.Name)
			if worst.Outcome.Silent() {
				kind = verdict.Damaged
			}
			bars := func(f platform.Match) bool { return f.Effect != platform.Warns }
			if len(u.Platform.Limits) > 0 && !slices.ContainsFunc(u.Platform.Check(u.Use), bars) {
				found += " By " + u.Source() + ", nothing stands in the way."
			}
		case why != "":
			found = "It does not count: " + why + "."
		case worst.Outcome == results.Nonconforming:
			found = "The rows are right, but " + worst.Detail + "."
		}
		const format = "The team supplied probe %s of %s's %s, by %s, on %s. %s Its copy is %s, uuid %s, at snapshot %d."
		items = append(items, u.item(
			kind,
			verdict.Supplied,
			"probe:"+o.ID,
			format,
			o.ID,
			o.Engine,
			o.Operation,
			o.Supplied,
			o.Judged.Format(time.DateOnly),
			found,
			o.Table,
			o.UUID,
			o.Snapshot,
		))
	}
	return items
}

// untested starts from all that the consumer does, and strikes out only what a probe has shown.
func (u HostedUse) untested(passed probes) (items []verdict.Observation) {
	const noTest = ", and `icetrial probe` has no test for it."
	gap := func(id, format string, args ...any) {
		items = append(items, u.item(verdict.Unjudged, verdict.Measured, id, format, args...))
	}
	engine, has, does := u.consumer.Engine, u.WillHave(), u.Does
	if slices.ContainsFunc(vocab.Reads, func(read string) bool { return slices.Contains(does, read) }) {
		does = lists.Union(does, vocab.Read)
	}
	for _, operation := range does {
		switch {
		case operation == platform.Upgrade:
			if !slices.ContainsFunc(passed, func(o *probe.Result) bool { return o.Upgraded }) {
				gap(operation, "%s's upgrade was not tested. Upgrade a v2 copy with it, and probe that copy.", engine)
			}
		case operation == vocab.ReadLineage && u.Platform.Dialect.RowID != "":
			if !passed.prove(vocab.Read, vocab.RowLineage) {
				gap(operation, "No probe of %s has read row ids.", engine)
			}
		case operation != vocab.Read && !slices.Contains(u.Platform.Dialect.Writes, table.OpKind(operation)):
			gap(operation, "%s's %s was not tested"+noTest, engine, operation)
		case !passed.prove(operation, vocab.DeletionVectors):
			const format = "%s's %s was not tested. " +
				"It needs a passing `icetrial probe` on a copy with live deletion vectors."
			gap(operation, format, engine, operation)
		}
	}
	// A change to rows reads them first.
	reads := slices.ContainsFunc(does, func(operation string) bool {
		return operation == vocab.Read || vocab.Is(operation, vocab.RowLevel)
	})
	for _, feature := range []string{platform.InitialDefaults, platform.EqualityDeletes, platform.PositionDeletes} {
		// A platform that upgrades a table may clear its position deletes first, and then no copy has any.
		cleared := feature == platform.PositionDeletes && u.byHosted
		if reads && !cleared && slices.Contains(has, feature) && !passed.prove(vocab.Read, feature) {
			const format = "No probe of %s has read a copy whose rows depend on %s."
			gap(feature, format, engine, strings.ReplaceAll(feature, "-", " "))
		}
	}
	if unseen := passed.unseen(u.facts.Columns); reads && len(unseen) > 0 {
		gap("columns", "No probe of %s has compared every value of: %s.", engine, strings.Join(unseen, ", "))
	}
	isNew := func(k table.Kind) bool { return slices.Contains(has, string(k)) && table.Type{Kind: k}.NeedsV3() }
	if types := lists.Where(table.Kinds(), isNew); len(types) > 0 {
		const format = "%s was not tested on the values of these types, which a probe does not compare: %s."
		gap("types", format, engine, strings.Trim(fmt.Sprint(types), "[]"))
	}
	inserts := u.consumer.Declares(string(table.Insert)) || u.consumer.Declares(string(table.Merge))
	if inserts && slices.Contains(has, vocab.DefaultValues) {
		gap("write-defaults", "%s was not tested on filling in a column's default"+noTest, engine)
	}
	if u.consumer.KeepsRunning {
		gap(vocab.KeepsRunning, "%s was not tested on keeping running across the upgrade"+noTest, engine)
	}
	if len(u.Others) > 0 && (len(u.consumer.Changes()) > 0 || slices.Contains(u.Does, platform.Upgrade)) {
		gap("with-others", "The other engines were not rehearsed on what %s writes.", engine)
	}
	return items
}

// contradiction returns a probe that passed although the limit applies to the probe's own copy and work.
func (u HostedUse) contradiction(limit string, passed probes) (id string) {
	applies := func(use platform.Use, has []string) bool {
		use.Has = has
		return slices.ContainsFunc(u.Platform.Check(use), func(f platform.Match) bool { return f.ID == limit })
	}
	for _, o := range passed {
		probed := platform.Use{
			Version: u.Version,
			Details: u.Details,
			Does:    []string{o.Operation},
			Traits:  platform.Traits{Has: slices.Clone(o.Exercises)},
		}
		if o.Proves(platform.InitialDefaults) {
			probed.Has = append(probed.Has, vocab.DefaultValues)
		}
		if o.Proves(vocab.RowLineage) {
			probed.Does = append(probed.Does, vocab.ReadLineage)
		}
		for _, column := range o.Columns {
			probed.Has = append(probed.Has, column[strings.LastIndex(column, " ")+1:])
		}
		// What the copy lacked must not be a reason of its own for the limit.
		if applies(probed, probed.Has) &&
			(applies(probed, nil) || !applies(probed, lists.Without(u.WillHave(), probed.Has))) {
			return o.ID
		}
	}
	return ""
}
