package explain

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/verdict"
)

// Rehearser owns the actions that only change how the rehearsal is run.
const Rehearser = "whoever runs the rehearsal"

// The other owners of what is no consumer's.
const (
	tableOwner    = "the table's owner"
	catalogKeeper = "the catalog's administrator"
	approver      = "the approver"
)

// planner finds the fixes for all the tables at once, since one inventory serves them all.
type planner struct {
	*record.Record
	tables   []Standing
	now      time.Time
	blockers []*blocker
	// faults holds, by consumer, the known faults that a later version fixes. stuck holds the operations that fail
	// with no fix, unlisted those that the snapshots show of each engine, and retired what retire has found.
	faults, stuck, unlisted map[string][]string
	retired                 map[string][]verdict.Edit
}

func (p *planner) add(t *Standing, items []verdict.Item, likely bool) {
	var all []*blocker
	for _, item := range items {
		found := len(all)
		for _, c := range slices.Concat(t.Inventory.Everyone(), t.Inventory.Unknown) {
			if slices.Contains(item.Consumers, c.Name) {
				all = append(all, &blocker{Item: item, table: t, who: c, likely: likely})
			}
		}
		if len(all) == found {
			all = append(all, &blocker{Item: item, table: t, likely: likely})
		}
	}
	for _, b := range all {
		// There is no point in testing a hosted platform that cannot stay on the table as it is.
		fails := func(other *blocker) bool { return other.who.Name == b.who.Name && other.Allows() == verdict.NoGo }
		if fails(b) || b.Basis == verdict.Documented || !b.isHosted() || !slices.ContainsFunc(all, fails) {
			p.blockers = append(p.blockers, b)
		}
	}
}

func (p *planner) findFixes() {
	p.faults, p.stuck, p.retired = map[string][]string{}, map[string][]string{}, map[string][]verdict.Edit{}
	p.unlisted = map[string][]string{}
	for _, b := range p.blockers {
		if engine, operation, found := b.writer(); found {
			p.unlisted[engine] = lists.Union(p.unlisted[engine], operation)
		}
	}
	var failures []*blocker
	for _, b := range p.blockers {
		if b.Allows() != verdict.NoGo {
			b.fixes = p.forGap(b)
			continue
		}
		failures = append(failures, b)
		if b.PassesFrom != "" {
			p.faults[b.who.Name] = lists.Union(p.faults[b.who.Name], b.Known)
		}
	}
	for _, b := range failures {
		b.fixes = p.forFailure(b)
		if len(b.fixes) == 0 {
			p.stuck[b.who.Name] = lists.Union(p.stuck[b.who.Name], b.operations()...)
		}
	}
	needed := map[string]bool{}
	for _, b := range failures {
		if len(b.fixes) == 0 || len(b.operations()) > 0 {
			b.fixes = append(b.fixes, p.lastResort(b))
		}
		needed[b.fixes[0].Do] = true
	}
	// A dearer fix that another failure needs anyway makes the cheaper ones pointless.
	for _, b := range failures {
		for i, fix := range slices.Backward(b.fixes) {
			if needed[fix.Do] {
				b.fixes = b.fixes[i:]
				break
			}
		}
	}
}

// settings returns the fix for a known fault that a setting avoids.
func (b *blocker) settings() []verdict.Fix {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(b.UnlessSet)) {
		pairs = append(pairs, key+" = "+b.UnlessSet[key])
	}
	if len(pairs) == 0 {
		return nil
	}
	const format = "Set %s in %s, and under that engine's `settings` in the file that you give to --config."
	return []verdict.Fix{FixBy(b.who, fmt.Sprintf(format, prose.List(pairs), b.who.Name), nil)}
}

// forFailure returns the fixes that keep the consumer's work going.
func (p *planner) forFailure(b *blocker) []verdict.Fix {
	fixes, c := slices.Concat(b.settings(), b.Fixes), b.who
	if c.Name == "" || b.isHosted() {
		return append(fixes, p.forCatalog(b)...)
	}
	if b.PassesFrom != "" {
		name, version, _ := strings.Cut(b.Engine, "@")
		to := b.PassesFrom
		if all := p.Measured[name].Lowest(version, p.faults[c.Name]...); all != "" {
			to = name + "@" + all
		}
		fixes = append(fixes, p.moveTo(c, to, "Upgrade %s to %s."))
	}
	if at := slices.IndexFunc(b.Witness, func(m verdict.Move) bool { return m.Need != "" }); at >= 0 {
		fixes = append(fixes, dropNeed(b.Witness[at].Need))
	}
	if len(c.Jobs) > 0 || c.Stream || len(b.operations()) == 0 || c.Name == b.table.Inventory.UpgradeBy {
		return fixes
	}
	for _, other := range b.table.Inventory.Consumers {
		fails := func(operation string) bool {
			return !slices.ContainsFunc(b.table.Claims, func(claim verdict.Claim) bool {
				return claim.Consumer == other.Name && claim.Subject == operation && claim.Status == verdict.Shown
			})
		}
		if other.Engine != c.Engine && !slices.ContainsFunc(c.Does, fails) {
			return append(fixes, p.moveTo(c, other.Engine, "Move %s to %s, which passed the same operations."))
		}
	}
	return fixes
}

func (p *planner) moveTo(c inventory.Consumer, engine, format string) verdict.Fix {
	edits := p.retire(c.Name, engine, func(c *inventory.Consumer) { c.Engine = engine })
	return FixBy(c, fmt.Sprintf(format, c.Name, engine), append(In(c, verdict.Set, "engine", engine), edits...))
}

func (p *planner) lastResort(b *blocker) verdict.Fix {
	c := b.who
	switch operations := b.operations(); {
	case b.likely:
		return FixBy(c, "Rehearse, to see whether "+c.Name+" fails on v3. No fix is known yet.", nil)
	case c.Name == "":
		const do = "Upgrade or reconfigure the catalog so that it stores these commits, or leave the tables on v2."
		return verdict.Fix{Do: do, Owner: catalogKeeper}
	case len(b.Witness) == 1 && b.Witness[0].Operation == string(table.Upgrade):
		edits := AtTop(verdict.Add, "consumers", "{name: NAME, engine: ENGINE@VERSION, does: [read]}")
		do := "Make the upgrade with another engine, since none of the listed ones was seen to make it right."
		return verdict.Fix{Do: do, Owner: tableOwner, Edits: append(edits, AtTop(verdict.Set, "upgrade-by", "NAME")...)}
	case len(operations) > 0:
		return p.stop(c, lists.Union(slices.Clip(p.stuck[c.Name]), operations...))
	}
	return FixBy(c, "Change "+c.Name+" so that it avoids this, or leave the tables on v2. No fix is known.", nil)
}

// stop takes operations from a consumer, on all its tables.
func (p *planner) stop(c inventory.Consumer, operations []string) verdict.Fix {
	everyone := p.Inventory.Everyone()
	c = everyone[slices.IndexFunc(everyone, func(other inventory.Consumer) bool { return other.Name == c.Name })]
	operations = lists.Without(c.Does, lists.Without(c.Does, operations))
	do := fmt.Sprintf("Stop %s from running %s, for good. If it has to go on, leave the tables on v2.",
		c.Name, prose.List(operations))
	edits := In(c, verdict.Remove, "does", operations...)
	if len(operations) == len(c.Does) && c.Name == p.Inventory.UpgradeBy {
		return FixBy(c, do, nil) // the team must choose who upgrades instead
	} else if len(operations) == len(c.Does) {
		edits = AtTop(verdict.Remove, "consumers", YAML(c.Name))
	}
	without := func(c *inventory.Consumer) { c.Does = lists.Without(c.Does, operations) }
	return FixBy(c, do, append(edits, p.retire(c.Name, do, without)...))
}

// retire returns the edit that accounts for a consumer's past commits, if they no longer fit it after a change.
func (p *planner) retire(name, changeKey string, change func(*inventory.Consumer)) []verdict.Edit {
	if edits, found := p.retired[name+changeKey]; found {
		return edits
	}
	var engines []string
	for _, t := range p.tables {
		at := slices.IndexFunc(t.Inventory.Consumers, func(c inventory.Consumer) bool { return c.Name == name })
		if at < 0 {
			continue
		}
		after := *t.Inventory
		after.Consumers = slices.Clone(after.Consumers)
		change(&after.Consumers[at])
		for _, commits := range after.Unaccounted(t.Commits) {
			if len(t.Inventory.Unaccounted([]inventory.Commits{commits})) == 0 {
				engines = lists.Union(engines, YAML(commits.Engine()))
			}
		}
	}
	p.retired[name+changeKey] = AtTop(verdict.Add, "retired", engines...)
	return p.retired[name+changeKey]
}

// operations returns the consumer's operations that the item is in the way of, if `does` alone declares them all.
func (b *blocker) operations() (all []string) {
	for _, claim := range b.table.Claims {
		if claim.Consumer == b.who.Name && slices.Contains(claim.Items, b.ID) && claim.Topic != verdict.Ref {
			all = lists.Union(all, claim.Subject)
		}
	}
	if len(b.who.Jobs) > 0 || len(lists.Without(all, b.who.Does)) > 0 {
		return nil
	}
	return all
}

// writer tells whose commits an item says that no consumer accounts for.
func (b *blocker) writer() (engine, operation string, found bool) {
	id, found := strings.CutPrefix(b.Cause, "writer:")
	engine, operation, _ = strings.Cut(id, ":")
	return engine, operation, found
}

func (b *blocker) isHosted() bool {
	return slices.ContainsFunc(
		b.table.Inventory.Hosted,
		func(c inventory.Consumer) bool { return c.Name == b.who.Name },
	)
}

func dropNeed(need string) verdict.Fix {
	do := "Do without " + need + ", which none of the listed jobs produces."
	return verdict.Fix{Do: do, Owner: tableOwner, Edits: AtTop(verdict.Remove, "needs", need)}
}

// avoid gives up the forms of some steps. A step stands for every consumer that does the same on its engine.
func avoid(inv *inventory.Inventory, steps ...verdict.Move) (fix verdict.Fix) {
	var names []string
	for _, c := range inv.Everyone() {
		for _, m := range steps {
			if c.Name != m.Consumer && (c.Engine != m.Engine || !c.Declares(m.Operation)) {
				continue
			}
			if len(names) == 0 {
				fix = FixBy(c, "", nil)
			}
			names, fix.Edits = lists.Union(names, c.Name), joinEdits(fix.Edits, In(c, verdict.Add, "avoids", m.Form))
		}
	}
	fix.Do = "Make sure that " + prose.List(names) + " will never use the failing forms."
	return fix
}

// Adopt is the fix in which a consumer makes a remedy's step.
func Adopt(remedy, advice string, by inventory.Consumer) verdict.Fix {
	entry := fmt.Sprintf("{name: %s, by: %s}", remedy, YAML(by.Name))
	return FixBy(by, advice+" "+by.Name+" does that step.", AtTop(verdict.Add, "remedies", entry))
}

func upgradeBy(c inventory.Consumer) verdict.Fix {
	return FixBy(c, "Have "+c.Name+" make the upgrade.", AtTop(verdict.Set, "upgrade-by", YAML(c.Name)))
}

// FixBy returns a fix that falls to a consumer's owner.
func FixBy(c inventory.Consumer, do string, edits []verdict.Edit) verdict.Fix {
	return verdict.Fix{Do: do, Owner: cmp.Or(c.Owner, "the owner of "+c.Name), Consumer: c.Name, Edits: edits}
}

// In returns the edit of a consumer's key.
func In(c inventory.Consumer, op verdict.EditOp, key string, values ...string) []verdict.Edit {
	return []verdict.Edit{{Op: op, Consumer: c.Name, Key: key, Values: values}}
}

// AtTop returns the edit of a key at the top of the inventory, or none if there is no value.
func AtTop(op verdict.EditOp, key string, values ...string) []verdict.Edit {
	if len(values) == 0 {
		return nil
	}
	return []verdict.Edit{{Op: op, Key: key, Values: values}}
}

var plainYAML = regexp.MustCompile(`^\pL[\pL\pN_@.+-]*$`)

// YAML quotes a name where it would not stay one value in a list.
func YAML(name string) string {
	if plainYAML.MatchString(name) && !strings.EqualFold(name, "null") {
		return name
	}
	return strconv.Quote(name)
}
