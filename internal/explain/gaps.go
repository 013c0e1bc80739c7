package explain

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/hosted/platform"
	"github.com/icetrial/icetrial/internal/observe"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// forGap returns the fixes for what makes a table INCOMPLETE. A waiver comes last.
func (p *planner) forGap(b *blocker) []verdict.Fix {
	fixes := slices.Concat(b.Fixes, b.settings())
	switch {
	case len(fixes) > 0:
	case slices.Contains(b.Consumers, inventory.Catalog):
		fixes = p.forCatalog(b)
	case b.who.Name == "":
		fixes = p.forTable(b)
	case b.isHosted():
		fixes = p.forHosted(b)
	default:
		fixes = p.forWork(b)
	}
	if !b.Final && !b.likely {
		const format = "{for: %q, name: NAME, reason: REASON, expires: %s}"
		entry := fmt.Sprintf(format, b.ID, p.now.AddDate(0, 1, 0).Format(time.DateOnly))
		waiver := verdict.Fix{Owner: approver, Consumer: b.who.Name, Edits: AtTop(verdict.Add, "waivers", entry)}
		waiver.Do = "Check this by other means, and sign a waiver."
		if b.who.Name != "" {
			waiver.Do = "Check this by other means, and sign a waiver for " + b.who.Name + "."
		}
		fixes = append(fixes, waiver)
	}
	if len(fixes) == 0 {
		return []verdict.Fix{{Do: "Rehearse again with --values, which shows the cause.", Owner: Rehearser}}
	}
	return fixes
}

func (p *planner) forTable(b *blocker) []verdict.Fix {
	fix := func(owner, do string, edits ...verdict.Edit) []verdict.Fix {
		return []verdict.Fix{{Do: do, Owner: owner, Edits: edits}}
	}
	newConsumer := func(engine, operation string) []verdict.Edit {
		return AtTop(verdict.Add, "consumers", fmt.Sprintf("{name: NAME, engine: %s, does: [%s]}", engine, operation))
	}
	leaveOut := fix(Rehearser, "Leave the table out of the inventory, and on v2.")
	if slices.Contains(p.Inventory.Tables, b.table.Name) && len(p.Inventory.Tables) > 1 {
		leaveOut[0].Edits = AtTop(verdict.Remove, "tables", YAML(b.table.Name))
	}
	kind, subject, _ := strings.Cut(b.Cause, ":")
	switch kind {
	case "writer":
		engine, _, _ := b.writer()
		retire := fix(
			tableOwner,
			"If those jobs have stopped for good, say so.",
			AtTop(verdict.Add, "retired", YAML(engine))...)
		list := newConsumer(YAML(engine), strings.Join(p.unlisted[engine], ", "))
		return append(fix(tableOwner, "List each job that writes with "+engine+".", list...), retire...)
	case observe.NoConsumer:
		return append(
			fix(tableOwner, "List the jobs that use the table.", newConsumer("ENGINE", vocab.Read)...),
			leaveOut...)
	case "copy":
		return append(fix(tableOwner, "Make the table readable with the inventory's source."), leaveOut...)
	case "source":
		return fix(tableOwner, "Repair the table first. `icetrial audit --deep` names the damaged files.")
	case "audit", "deep-audit":
		return fix(tableOwner, "Make all the table's files readable. `icetrial audit --deep` names those that are not.")
	case "history":
		const do = "Raise the budget until the copy has the table's history. --dry-run shows when it does."
		return fix(Rehearser, do, AtTop(verdict.Set, "budget", "{bytes: BYTES, files: FILES}")...)
	case "sample":
		return fix(Rehearser, "Raise the budget for the copy.", AtTop(verdict.Set, "budget", p.budget()...)...)
	case "alias":
		return fix(Rehearser, "Give the table one name throughout the inventory.")
	case "built-in":
		return fix(Rehearser, "Rehearse without --no-built-in.")
	case "cut-short":
		return fix(Rehearser, "Finish the rehearsal: repeat its command with --resume and the same --out.")
	case "need":
		return []verdict.Fix{dropNeed(subject)}
	}
	return nil
}

// budget returns the least that has room for every table's sample, if that is known.
func (p *planner) budget() []string {
	budget := p.Inventory.Budget
	for _, t := range p.tables {
		if t.Budget != nil {
			budget = budget.Raised(*t.Budget)
		}
	}
	if budget == p.Inventory.Budget {
		return nil
	}
	return []string{budget.String()}
}

func (p *planner) forCatalog(b *blocker) []verdict.Fix {
	inv, c := b.table.Inventory, p.Catalog
	fix := func(do string, edits ...verdict.Edit) []verdict.Fix {
		return []verdict.Fix{{Do: do, Owner: catalogKeeper, Edits: edits}}
	}
	const test = "Create an empty namespace in which icetrial may test the catalog."
	switch {
	case b.who.Name != "":
		return nil
	case b.ID == observe.WrongUpgrader:
		for _, hosted := range inv.Hosted {
			if vocab.EngineName(hosted.Engine) == c.Upgrader {
				return []verdict.Fix{upgradeBy(hosted)}
			}
		}
		own := upgradeBy(inventory.Consumer{Name: c.Upgrader})
		entry := fmt.Sprintf("{name: %s, engine: %[1]s, does: [read]}", c.Upgrader)
		own.Edits = append(AtTop(verdict.Add, "consumers", entry), own.Edits...)
		return []verdict.Fix{own}
	case b.Cause == "catalog:upgrade":
		return []verdict.Fix{probe(inv.TeamUpgrader())}
	case b.Allows() == verdict.NoGo:
		return b.avoidLast()
	case c.Type != "":
		return nil
	case inventory.IsFile(b.table.Name):
		edit := verdict.Edit{
			Op:     verdict.Set,
			Under:  "source",
			Key:    "catalog",
			Values: []string{"{uri: URI, scratch: NAMESPACE}"},
		}
		return fix(test+" List the tables by their names in it.", edit)
	case c.Scratch == "":
		return fix(
			test,
			verdict.Edit{Op: verdict.Set, Under: "source.catalog", Key: "scratch", Values: []string{"NAMESPACE"}},
		)
	}
	return fix(
		"Make sure that the namespace " + c.Scratch + " exists, and that icetrial may create and drop tables in it.",
	)
}

// avoidLast gives up the form of the witness's last step, if that is a choice.
func (b *blocker) avoidLast() []verdict.Fix {
	if len(b.Witness) == 0 {
		return nil
	}
	last := b.Witness[len(b.Witness)-1]
	if !last.Choice || last.Consumer == verdict.Runbook {
		return nil
	}
	return []verdict.Fix{avoid(b.table.Inventory, last)}
}

func (p *planner) forHosted(b *blocker) []verdict.Fix {
	c, dialect := b.who, p.Setups[b.who.Name].Platform.Dialect
	subject := strings.TrimPrefix(b.Cause, c.Name+":")
	probed := []string{
		vocab.Read,
		platform.Upgrade,
		"columns",
		platform.InitialDefaults,
		platform.EqualityDeletes,
		platform.PositionDeletes,
	}
	switch {
	case b.Kind == verdict.StandInFault:
		do := "See whether " + c.Engine + " has the fault: attach `icetrial run` to it."
		return []verdict.Fix{FixBy(c, do, In(c, verdict.Add, "runs", "FOLDER"))}
	case subject == "stand-in":
		do := "Describe " + c.Engine + " in a platform file of your own."
		return []verdict.Fix{FixBy(c, do, AtTop(verdict.Add, "platforms", "FILE"))}
	case strings.HasPrefix(subject, "limit:"):
		do := "Give the details of how " + c.Name + " is set up."
		return []verdict.Fix{FixBy(c, do, In(c, verdict.Set, "with", "{DETAIL: VALUE}"))}
	case slices.Contains(probed, subject), slices.Contains(dialect.Writes, table.OpKind(subject)),
		subject == vocab.ReadLineage && dialect.RowID != "":
		return []verdict.Fix{probe(c)}
	}
	return nil
}

func probe(c inventory.Consumer) verdict.Fix {
	return FixBy(c, "Test "+c.Name+" on "+c.Engine+" with `icetrial probe`.", In(c, verdict.Add, "probes", "FOLDER"))
}

func (p *planner) forWork(b *blocker) []verdict.Fix {
	c := b.who
	switch operations := b.operations(); {
	case c.Engine == inventory.UnknownEngine:
		do := "Find out which engine " + c.Name + " runs on."
		return []verdict.Fix{FixBy(c, do, In(c, verdict.Set, "engine", "ENGINE@VERSION"))}
	case b.Kind == verdict.AlreadyBroken:
		do := "Repair " + c.Name + ", which fails on v2 too. A rehearsal with --values shows the engine's message."
		fixes := []verdict.Fix{FixBy(c, do, nil)}
		if len(operations) > 0 {
			fixes = append(fixes, p.stop(c, operations))
		}
		return fixes
	case strings.HasPrefix(b.Cause, c.Name+":sql:"):
		return []verdict.Fix{
			FixBy(c, "Fix what keeps "+c.Name+" from being rehearsed, or list its work under `does`.", nil),
		}
	}
	return b.avoidLast()
}
