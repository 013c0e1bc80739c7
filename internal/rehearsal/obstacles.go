package rehearsal

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/icetrial/icetrial/internal/job"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/observe"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/stack"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// obstacles returns all that is known to keep a table from GO before any engine starts, with what to write for each.
// noScratch says why the scratch namespace cannot be used, if that is known.
func (t *Team) obstacles(rec *record.Record, s *Subject, noScratch error, now time.Time) (all []verdict.Obstacle) {
	var more []verdict.Observation
	fixes := map[string]string{}
	gap, fix, unshown := t.catalogGap(rec, s, noScratch)
	fixes[inventory.Catalog] = fix
	if gap != "" {
		item := verdict.Item{
			ID:        inventory.Catalog,
			Cause:     inventory.Catalog,
			Summary:   gap,
			Consumers: []string{inventory.Catalog},
		}
		more = append(more, verdict.Observation{Item: item})
	}
	inv := t.on(s).Inventory
	for _, c := range inv.Unaccounted(s.Commits) {
		fixes["writer:"+c.ID()] = fmt.Sprintf(
			"under consumers, `- {name: NAME, engine: %s, does: [%s]}`; or `retired: [%[1]s]`",
			c.Engine(),
			c.Operations[0],
		)
	}
	for _, item := range observe.Foreseen(rec, s.Facts, now, unshown, more...) {
		all = append(all, verdict.Obstacle{
			ID: item.ID, Consumers: item.Consumers, Summary: item.Summary, Tables: []string{s.Name},
			Fix: fixFor(item, cmp.Or(fixes[item.Cause], t.lineFor(item, inv, s)), now),
		})
	}
	for _, e := range t.Exposures(s) {
		all = append(all, verdict.Obstacle{
			ID:        e.Version + ":" + e.ID,
			Consumers: []string{e.Consumer},
			Tables:    []string{s.Name},
			Predicted: true,
			Summary: fmt.Sprintf(
				"%s is likely to meet its known fault %s: %s",
				e.Version,
				e.ID,
				e.About,
			),
			Fix: t.wayAround(e),
		})
	}
	return append(all, t.jobObstacles(rec, s)...)
}

// catalogGap goes through the ways in which the catalog's claim can be shown. unshown is set if the inventory alone
// decides it, and gap is otherwise what is known against it.
func (t *Team) catalogGap(rec *record.Record, s *Subject, noScratch error) (gap, fix string, unshown bool) {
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
			return fmt.Sprintf(format, c.Type, prose.List(unreached)), "", false
		} else if c.Type == vocab.Hive && c.Version != "" && major(c.Version) != major(served.Version) {
			const format = "The engines' clients are tried on %s, and the team's metastore is version %s."
			return fmt.Sprintf(format, served.ID(), c.Version), "", false
		}
		return "", "", false
	case c.Scratch != "" && !inventory.IsFile(s.Name) && noScratch != nil:
		return "The team's catalog cannot be tried: " + noScratch.Error() + ".", "create that namespace", false
	case c.Scratch != "" && !inventory.IsFile(s.Name):
		return "", "", false
	case inventory.IsFile(s.Name):
		fix = "under source, `catalog: {uri: URI, scratch: NAMESPACE}`, and the table's name in place of its file"
	default:
		fix = "under source.catalog, `scratch: NAMESPACE`"
	}
	isOurs := c.Run == nil && c.Software == record.OurCatalog && c.Version == served.Version
	return "", fix, !isOurs
}

// jobObstacles goes by the text of the jobs' SQL, in which a name may also be a view, or a table that the job creates.
func (t *Team) jobObstacles(rec *record.Record, s *Subject) (all []verdict.Obstacle) {
	for _, use := range s.Jobs {
		c := t.Consumers[slices.IndexFunc(t.Consumers, func(c inventory.Consumer) bool { return c.Name == use.Consumer })]
		own := c.Jobs[slices.IndexFunc(c.Jobs, func(j *job.Job) bool { return j.File == use.File })]
		unlisted := slices.DeleteFunc(slices.Sorted(maps.Keys(own.Work)), func(key string) bool {
			names := func(entry string) bool { return inventory.Matches(entry, key) }
			isInput := func(c inventory.Consumer) bool { return slices.ContainsFunc(c.Inputs, names) }
			return slices.ContainsFunc(rec.Inventory.Tables, names) || slices.ContainsFunc(t.Consumers, isInput)
		})
		o := verdict.Obstacle{
			ID: "untested:" + c.Name + ":sql:" + use.File, Consumers: []string{c.Name}, Tables: []string{s.Name},
		}
		switch {
		case !t.on(s).Upgrades():
			o.Summary, o.Fix = use.File+" cannot be rehearsed: "+noTwin+".", "say what it does under `does` instead"
		case len(unlisted) > 0:
			const format = "%s names %s, which it will not find unless that is a view or the job creates it."
			o.Summary, o.Predicted = fmt.Sprintf(format, use.File, prose.List(unlisted)), true
			o.Fix = fmt.Sprintf("for %s, `inputs: [%s]`", c.Name, strings.Join(slices.Concat(c.Inputs, unlisted), ", "))
		default:
			continue
		}
		all = append(all, o)
	}
	return all
}

// lineFor returns what would settle an item other than a waiver, or "".
func (t *Team) lineFor(item verdict.Item, inv *inventory.Inventory, s *Subject) string {
	who := cmp.Or(append(slices.Clip(item.Consumers), "")...)
	isHosted := slices.ContainsFunc(inv.Hosted, func(c inventory.Consumer) bool { return c.Name == who })
	switch cause := strings.TrimPrefix(item.Cause, who+":"); {
	case item.ID == observe.WrongUpgrader:
		only := t.Source.OnlyUpgrader()
		at := slices.IndexFunc(
			inv.Hosted,
			func(c inventory.Consumer) bool { return vocab.EngineName(c.Engine) == only },
		)
		if at >= 0 {
			return "`upgrade-by: " + inv.Hosted[at].Name + "`"
		}
		return fmt.Sprintf(
			"under consumers, `- {name: %s, engine: %[1]s, does: [read]}`, and `upgrade-by: %[1]s`",
			only,
		)
	case cause == "built-in":
		return "leave --no-built-in out"
	case cause == observe.NoConsumer:
		return "under consumers, `- {name: NAME, engine: ENGINE, does: [read]}`; or take the table out of tables"
	case cause == "sample" && s.plan != nil:
		return fmt.Sprintf("`budget: %s`", s.plan.Needs)
	case cause == "history":
		return "a larger `budget: {bytes: BYTES, files: FILES}`"
	case cause == "engine":
		return "for " + who + ", `engine: NAME@VERSION`"
	case !isHosted:
		return ""
	case cause == "stand-in":
		return "`platforms: [FILE]`"
	case strings.HasPrefix(cause, "limit:") && item.Kind == verdict.NotTested:
		return "for " + who + ", those details as `with: {DETAIL: VALUE}`"
	case strings.Contains(item.Summary, "probe") && !strings.Contains(item.Summary, "has no test") && cause != "types":
		return "for " + who + ", `probes: [FOLDER]`, from `icetrial probe`"
	}
	return ""
}

// fixFor adds the waiver, where one can cover the item.
func fixFor(item verdict.Item, line string, now time.Time) string {
	if item.Allows() == verdict.NoGo || item.Final {
		return cmp.Or(line, "no line lifts this; the table or its consumers must change")
	}
	waiver := fmt.Sprintf("`waivers: [{for: %q, name: NAME, reason: REASON, expires: %s}]`", item.ID,
		now.AddDate(0, 1, 0).Format(time.DateOnly))
	if line == "" {
		return waiver
	}
	return line + "; or " + waiver
}

// wayAround names the version that is measured to pass a known fault, and the remedies for it.
func (t *Team) wayAround(e Exposure) string {
	var ways []string
	name, version, _ := strings.Cut(e.Version, "@")
	if lowest := t.measured[name].Lowest(version, e.ID); lowest != "" {
		ways = append(ways, fmt.Sprintf("for %s, `engine: %s@%s`", e.Consumer, name, lowest))
	}
	for _, remedy := range e.Remedies {
		ways = append(ways, "`remedies: ["+remedy+"]`")
	}
	return cmp.Or(
		strings.Join(ways, "; or "),
		"none is known; a rehearsal shows whether the team meets it, and looks for one",
	)
}

// Obstacles returns those of all the tables.
func (p *Prepared) Obstacles(ctx context.Context) (all []verdict.Obstacle) {
	// With nothing left to run, the verdict follows at once.
	if p.from.whole && !p.request.DryRun {
		return nil
	}
	noScratch := p.source.CheckScratch(ctx)
	for _, s := range p.Subjects {
		all = verdict.JoinObstacles(all, p.obstacles(p.Record, s, noScratch, time.Now())...)
	}
	return all
}

// Survey audits each of the team's tables, and gives it with its obstacles. It keeps none.
func (t *Team) Survey(ctx context.Context, status io.Writer, visit func(*Subject, []verdict.Obstacle)) error {
	src, err := t.surveyor().list(ctx)
	if err != nil {
		return err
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
	return src.eachOnce(ctx, status, func(s *Subject) {
		if s.Unreachable != "" {
			visit(s, nil)
			return
		}
		rec, err := describe()
		s.Predicted = t.predict(s)
		all := t.obstacles(rec, s, noScratch, time.Now())
		if err != nil {
			all = append(all, verdict.Obstacle{
				ID:      "input",
				Summary: "A rehearsal would not start: " + err.Error(),
				Fix:     "mend that entry",
				Tables:  []string{s.Name},
			})
		}
		visit(s, all)
	})
}
