package observe

import (
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// catalog adds the claim about the team's catalog.
func (t *Table) catalog() {
	claim := verdict.Claim{
		ID: inventory.Catalog, Topic: verdict.TeamCatalog, Consumer: inventory.Catalog,
		About: "The team's catalog stores what each declared write asks for on v3.",
	}
	defer func() { t.claim(claim, t.wrongUpgrader()...) }()
	if t.Facts.Scratch != nil {
		t.scratchCatalog(claim, t.Results.Run.Started)
		return
	}
	check := t.restCatalog
	if t.Catalog.Type != "" {
		check = t.directCatalog
		claim.About = "Each consumer's work is right on v3 through its own client for a " + t.Catalog.Type + " catalog."
	}
	o, basis := check()
	o.Cause, o.Consumers = inventory.Catalog, []string{inventory.Catalog}
	t.Basis[inventory.Catalog] = "No step went through the team's catalog."
	if o.Seen == verdict.Unjudged {
		o.ID = o.Cause
		t.claim(claim, o)
		return
	}
	claim.Reason, t.Basis[inventory.Catalog] = basis, "No step went through the team's own catalog; "+basis+"."
	t.claim(claim, o, right)
}

// restCatalog goes by a run that was attached to it, or by this rehearsal if it is the same as icetrial's.
func (t *Table) restCatalog() (_ verdict.Observation, basis string) {
	c, o := t.Catalog, right
	gap := func(format string, args ...any) (verdict.Observation, string) {
		o = said(verdict.Unjudged, "", format, args...)
		if c.Run != nil {
			o.Basis = verdict.Supplied
		}
		return o, ""
	}
	isSame := func(s history.Engine) bool { return s.Name == inventory.Catalog && s.Version == c.Version }
	var counts map[string]int
	switch {
	case c.Run != nil && c.Run.Fault != "":
		return gap("Run %s does not vouch for the team's catalog: %s.", c.Run.ID, c.Run.Fault)
	case c.Run != nil && len(t.untried(c.Run.Commits)) > 0:
		return gap(
			"Run %s does not vouch for the team's catalog: no %s passed on v3 in it. Attach a run with --profile standard.",
			c.Run.ID,
			strings.Join(t.untried(c.Run.Commits), " or "),
		)
	case c.Run != nil:
		counts, basis = c.Run.Commits, "in run "+c.Run.ID+", which was attached to it"
	case c.Software == record.OurCatalog && slices.ContainsFunc(t.Results.Services, isSame):
		var cells []results.Cell
		for _, trial := range t.Trials {
			cells = append(cells, trial.Steps...)
		}
		counts = record.Commits(cells)
		basis = "in this rehearsal, through icetrial's own catalog of the same software and version"
	default:
		return gap("The team's catalog writes the metadata, and was not tested.")
	}
	for _, n := range counts {
		t.Passed[inventory.Catalog] += n
	}
	if t.Passed[inventory.Catalog] == 0 {
		return gap("No commit passed on v3, so nothing shows that the team's catalog takes one.")
	}
	if c.Run == nil && c.Declared {
		o = said(
			verdict.Remark,
			"",
			"The team's catalog counts as tested only because the inventory says that it is the same as icetrial's, %s.",
			c.Name(),
		)
		o.Basis = verdict.Supplied
	}
	return o, prose.Count(t.Passed[inventory.Catalog], "commit") + " passed on v3 " + basis
}

// untried returns the team's writes that are not among the given commits.
func (t *Table) untried(counts map[string]int) (operations []string) {
	for _, c := range t.Inventory.Everyone() {
		operations = lists.Union(operations, vocab.Names(c.Changes())...)
	}
	return slices.DeleteFunc(operations, func(operation string) bool { return counts[operation] > 0 })
}

// directCatalog is for a catalog whose metadata the engines write. Each piece of work that passed on the copy must have
// passed on a catalog of that type too.
func (t *Table) directCatalog() (_ verdict.Observation, basis string) {
	kind := t.Catalog.Type
	gap := func(format string, args ...any) (verdict.Observation, string) {
		return said(verdict.Unjudged, "", format, args...), ""
	}
	at := slices.IndexFunc(t.Results.Services, func(s history.Engine) bool {
		return s.Name == inventory.Catalog && s.CatalogType() == kind
	})
	if at < 0 {
		return gap("With a %s catalog the engines write the metadata, and no step was tried on one.", kind)
	}
	passed := map[bool][]string{}
	for _, trial := range t.Trials {
		if m, madeUp := trial.Move, trial.Size == record.MadeUp; trial.Passed() && !trial.Today && trial.Aside == "" {
			if madeUp {
				t.Passed[inventory.Catalog] += len(trial.Steps)
			}
			// The pass has no copy for a job to run on, and no column of each type.
			if madeUp || m.Job == "" && m.Need == "" && m.Form != team.MergeOnRead {
				passed[madeUp] = lists.Union(passed[madeUp], m.Engine+"'s "+m.Operation)
			}
		}
	}
	served, major := t.Results.Services[at], func(version string) string { return strings.Split(version, ".")[0] }
	switch untried := lists.Without(passed[false], passed[true]); {
	case len(untried) > 0 || len(passed[true]) == 0:
		return gap(
			"With a %s catalog the engines write the metadata. This did not pass through an engine's own client: %s.",
			kind,
			strings.Join(untried, "; "),
		)
	case kind == vocab.Hive && t.Catalog.Version != "" && major(t.Catalog.Version) != major(served.Version):
		// Hive 4 lacks calls on which some clients rely.
		return gap("The engines' clients were tried on %s, and the team's metastore is version %s.",
			served.ID, t.Catalog.Version)
	}
	const warning = "The engines' clients were tried on %s, not on the team's own catalog, and with no two commits at once."
	steps := prose.Count(t.Passed[inventory.Catalog], "step")
	basis = steps + " passed on v3 through each engine's own client, on " + served.Label()
	return said(verdict.Remark, "", warning, served.Label()), basis
}
