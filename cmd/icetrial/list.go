package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/plan"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/report/text"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

var listable = []string{"scenarios", "engines", "rules", "known", "plan"}

func newListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list [scenarios|engines|rules|known|plan]",
		Short: "Show the scenarios, engines, format rules, known faults or plan",
		Long:  "Show the scenarios and engines, or the one thing named. The plan is the cases that run would start with.",
		Example: `  icetrial list
  icetrial list known --engine duckdb
  icetrial list plan --profile standard --shard 1/4`,
		ValidArgs: listable,
		Args:      cobra.MaximumNArgs(1),
	}
	stack, chosen := addStackFlags(cmd), addPlanFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, things []string) error {
		if len(things) == 0 {
			things = listable[:2]
		} else if !slices.Contains(listable, things[0]) {
			return pipeline.BadInput(errors.New(yamlfile.Unknown("thing to list", things[0], listable)))
		}
		if chosen.Profile == "" && things[0] != "plan" {
			chosen.Profile = plan.Standard
		}
		services, err := stack.Resolve()
		if err != nil {
			return err
		}
		selected, err := chosen.Resolve()
		if err != nil {
			return err
		}
		out := text.NewPrinter(cmd.OutOrStdout())
		for i, thing := range things {
			if i > 0 {
				out.Row()
			}
			if err := list(thing, services, selected, out.Row); err != nil {
				return err
			}
		}
		return out.Flush()
	}
	return cmd
}

func list(thing string, services *pipeline.Services, selected *pipeline.Selection, row func(...any)) error {
	switch thing {
	case "scenarios":
		row("SCENARIO", "TAGS", "ROLES", "ABOUT")
		for _, s := range selected.Scenarios {
			row(s.Name, strings.Join(s.Tags, ","), strings.Join(s.Roles(), ","), s.About)
		}
	case "engines":
		row("ENGINE", "VERSION", "RUNS", "ABOUT")
		for _, engine := range services.Registry.All() {
			row(engine.Name, engine.Version,
				map[bool]string{true: "by default", false: "if named"}[engine.Order > 0], engine.About)
		}
	case "rules":
		row("RULE", "LEVEL", "SEVERITY", "WHAT IT SAYS")
		for _, rule := range audit.Rules() {
			row(rule.ID, rule.Level, cmp.Or(string(rule.Severity), "-"), describeRule(rule))
		}
	case "known":
		entries, err := services.Known()
		row("ENGINE", "VERSIONS", "FAULT", "OUTCOME", "ABOUT")
		for _, e := range entries {
			row(e.Engine, strings.Join(e.Versions, ","), e.ID, e.Outcome, e.About)
		}
		return err
	default:
		p, cases, err := selected.Plan(services.EngineIDs())
		if err != nil {
			return err
		}
		cells := 0
		row("SCENARIO", "CELLS", "ROLES")
		for _, c := range cases {
			cells += p.Cells(c)
			row(c.Scenario.Name, p.Cells(c), c.Roles)
		}
		row(
			fmt.Sprintf("%s and %s. A run adds cases where a role is blocked.",
				prose.Count(len(cases), "case"), prose.Count(cells, "cell")),
		)
	}
	return nil
}

func describeRule(rule audit.Rule) string {
	text := fmt.Sprintf("%s (%s)", rule.Says, rule.Section)
	switch {
	case rule.LeftOut != "":
		return text + " Not audited: " + rule.LeftOut
	case rule.Deep:
		text += " Needs --deep."
	}
	return text + " Harm: " + rule.Harm
}
