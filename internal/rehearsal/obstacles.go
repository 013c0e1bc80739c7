package rehearsal

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/job"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/observe"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/stack"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// standing returns all that is known to keep a table from GO before any engine starts. noScratch says why the scratch
// namespace cannot be used, if that is known.
func (t *Team) standing(rec *record.Record, s *Subject, noScratch error, now time.Time) explain.Standing {
	var more []verdict.Observation
	gap, unshown := t.catalogGap(rec, s, noScratch)
	if gap != "" {
		const id = inventory.Catalog
		more = append(
			more,
			verdict.Observation{Item: verdict.Item{ID: id, Cause: id, Summary: gap, Consumers: []string{id}}},
		)
	}
	on := t.on(s)
	standing := explain.Standing{
		Name: s.Name, Inventory: on.Inventory, Commits: s.Commits, Budget: s.Budget,
		Open: observe.Foreseen(rec, s.Facts, now, unshown, more...),
	}
	for _, e := range t.Exposures(s) {
		standing.Likely = append(standing.Likely, t.likely(on, e))
	}
	t.addJobObstacles(rec, s, &standing)
	return standing
}

// likely words a known fault whose trigger holds, with the version and the remedies that are measured to avoid it.
func (t *Team) likely(on *team.Team, e Exposure) verdict.Item {
	item := verdict.Item{
		ID: e.Version + ":" + e.ID, Kind: verdict.StopsWorking, Consumers: []string{e.Consumer}, Engine: e.Version,
		Known: e.ID, Summary: fmt.Sprintf("%s on %s: %s (known fault %s)", e.Consumer, e.Version, e.About, e.ID),
	}
	name, version, _ := strings.Cut(e.Version, "@")
	if lowest := t.measured[name].Lowest(version, e.ID); lowest != "" {
		item.PassesFrom = name + "@" + lowest
	}
	for _, s := range t.oneOffs() {
		if !slices.Contains(e.Remedies, s.Name) {
			continue
		}
		// A step helps only if another engine makes it, and copy-on-write only if the team can do without vectors.
		for _, by := range t.performers(on.Inventory, s, "") {
			helps := by.Engine != e.Version
			if remedyBy(s, by).Op.Kind == table.SetProperties {
				helps = !slices.Contains(on.Needs, vocab.DeletionVectors)
			}
			if helps {
				item.Fixes = append(item.Fixes, explain.Adopt(s.Name, s.Remedy.Advice, by))
				break
			}
		}
	}
	return item
}

// catalogGap goes through the ways in which the catalog's claim can be shown. unshown is set if the inventory alone
// decides it, and gap is otherwise what is known against it.
func (t *Team) catalogGap(rec *record.Record, s *Subject, noScratch error) (gap string, unshown bool) {
	c := rec.Catalog
	served, _ := stack.CatalogOf(t.catalogType()) // the inventory's reader has checked the type
	major := func(version string) string { return strings.Split(version, ".")[0] }
	switch {
	case c.Type != "":
		var unreached []string
		for _, consumer := range t.on(s).Consumers {
			if !t.reaches(consumer.Engine) {
				unreached = lists.Union(unreached, consumer.Engine)
			}
		}
		if len(unreached) > 0 {
			const format = "With a %s catalog the engines write the metadata, and icetrial cannot connect %s to one."
			return fmt.Sprintf(format, c.Type, prose.List(unreached)), false
		} else if c.Type == vocab.Hive && c.Version != "" && major(c.Version) != major(served.Version) {
			const format = "The engines' clients are tried on %s, and the team's metastore is version %s."
			return fmt.Sprintf(format, served.ID(), c.Version), false
		}
		return "", false
	case c.Scratch != "" && !inventory.IsFile(s.Name) && noScratch != nil:
		return "The team's catalog cannot be tried: " + noScratch.Error() + ".", false
	case c.Scratch != "" && !inventory.IsFile(s.Name):
		return "", false
	}
	isOurs := c.Run == nil && c.Software == record.OurCatalog && c.Version == served.Version
	return "", !isOurs
}

// addJobObstacles goes by the text of the jobs' SQL, in which a name may also be a view, or a table that the job
// creates.
func (t *Team) addJobObstacles(rec *record.Record, s *Subject, to *explain.Standing) {
	for _, use := range s.Jobs {
		c := t.Consumers[slices.IndexFunc(t.Consumers, func(c inventory.Consumer) bool { return c.Name == use.Consumer })]
		own := c.Jobs[slices.IndexFunc(c.Jobs, func(j *job.Job) bool { return j.File == use.File })]
		unlisted := slices.DeleteFunc(slices.Sorted(maps.Keys(own.Work)), func(key string) bool {
			names := func(entry string) bool { return inventory.Matches(entry, key) }
			isInput := func(c inventory.Consumer) bool { return slices.ContainsFunc(c.Inputs, names) }
			return slices.ContainsFunc(rec.Inventory.Tables, names) || slices.ContainsFunc(t.Consumers, isInput)
		})
		cause := c.Name + ":sql:" + use.File
		item := verdict.Item{
			ID:        "untested:" + cause,
			Cause:     cause,
			Kind:      verdict.NotTested,
			Consumers: []string{c.Name},
		}
		switch {
		case !t.on(s).Upgrades():
			item.Summary = use.File + " cannot be rehearsed: " + noTwin + "."
			to.Open = append(to.Open, item)
		case len(unlisted) > 0:
			const format = "%s names %s, which it will not find unless that is a view or the job creates it."
			item.Summary = fmt.Sprintf(format, use.File, prose.List(unlisted))
			edits := explain.In(c, verdict.Add, "inputs", unlisted...)
			item.Fixes = []verdict.Fix{explain.FixBy(c, "List the other tables that "+c.Name+" opens.", edits)}
			to.Likely = append(to.Likely, item)
		}
	}
}

// Actions returns what is known to need doing before any engine starts. Only a dry run has what is merely likely.
func (p *Prepared) Actions(ctx context.Context) []verdict.Action {
	// With nothing left to run, the verdict follows at once.
	if p.from.whole && !p.request.DryRun {
		return nil
	}
	noScratch, now := p.source.CheckScratch(ctx), time.Now()
	var tables []explain.Standing
	for _, s := range p.Subjects {
		standing := p.standing(p.Record, s, noScratch, now)
		if !p.request.DryRun {
			standing.Likely = nil
		}
		tables = append(tables, standing)
	}
	return explain.Actions(p.Record, tables, now)
}

// Survey audits each of the team's tables, and keeps none. It returns the actions for those that visit wants them for.
func (t *Team) Survey(
	ctx context.Context, status io.Writer, visit func(*Subject) (wanted bool),
) ([]verdict.Action, error) {
	src, err := t.surveyor().list(ctx)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	noScratch := src.CheckScratch(ctx)
	// A catalog says what it is when it first answers.
	describe := sync.OnceValues(func() (*record.Record, error) {
		rec := t.record(nil)
		rec.Setups, rec.All = maps.Clone(rec.Setups), src.names()
		for _, name := range rec.All {
			rec.Tables = append(rec.Tables, &record.Facts{Name: name})
		}
		return rec, src.complete(rec, t)
	})
	now := time.Now()
	var tables []explain.Standing
	err = src.eachOnce(ctx, status, func(s *Subject) {
		if !visit(s) {
			// A change for another table can leave this one's past commits unaccounted for.
			tables = append(tables, explain.Standing{Name: s.Name, Inventory: t.on(s).Inventory, Commits: s.Commits})
			return
		}
		rec, err := describe()
		s.Predicted = t.predict(s)
		standing := t.standing(rec, s, noScratch, now)
		if err != nil {
			standing.Open = append(standing.Open, verdict.Item{
				ID: "input", Final: true, Summary: "A rehearsal would not start: " + err.Error(),
				Fixes: []verdict.Fix{{Do: "Correct that entry of the inventory.", Owner: explain.Rehearser}},
			})
		}
		tables = append(tables, standing)
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(tables, func(a, b explain.Standing) int { return strings.Compare(a.Name, b.Name) })
	rec, _ := describe() // its error is among the tables' items
	return explain.Actions(rec, tables, now), nil
}
