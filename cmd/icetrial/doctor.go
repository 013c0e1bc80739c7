package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/source"
	"github.com/icetrial/icetrial/internal/stack"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

func newDoctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [TABLE...]",
		Short: "Check that this machine and your config are ready for a run",
		Long: `Check the runtime, the cache, the installs and each attached service. If --config has a source,
try each request that reading its tables needs, and name any missing permission.

Exit status: 0 ready; 2 bad input; 3 something is missing.`,
		Example: `  icetrial doctor
  icetrial doctor --config team.yaml
  icetrial doctor --config inventory.yaml`,
		Args: cobra.ArbitraryArgs,
	}
	flags := addStackFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, tables []string) error {
		var from *config.Source
		if isInventory(flags.Config) {
			inv, err := inventory.LoadSource(flags.Config)
			if err != nil {
				return pipeline.BadInput(err)
			}
			from, flags.Config = &inv.Source, ""
			if len(tables) == 0 {
				tables = inv.Tables
			}
		}
		plan, err := flags.Resolve()
		if err != nil {
			return err
		}
		checks := append(
			stack.Diagnose(cmd.Context(), plan.Options),
			engines.DiagnoseAttached(cmd.Context(), plan.Options)...)
		from = cmp.Or(from, plan.Options.Config.Source)
		if from != nil {
			checks = append(checks, checkSource(cmd.Context(), *from, tables)...)
		} else if len(tables) > 0 {
			return pipeline.BadInput(errors.New("to try a table, give --config with a file that has a source"))
		}
		out := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		status := statusOK
		for _, check := range checks {
			_, _ = fmt.Fprintf(out, "%s\t%s\t%s\n", check.Level, check.Subject, check.Text)
			if check.Level == stack.Problem {
				status = statusCannotSay
			}
		}
		if err := out.Flush(); err != nil {
			return err
		}
		return exitWith(status)
	}
	return cmd
}

func isInventory(path string) bool {
	root, err := yamlfile.Read(path)
	if err != nil {
		return false // reading it as a config file says what is wrong
	}
	entries, _ := root.Entries()
	return slices.ContainsFunc(entries, func(e yamlfile.Entry) bool { return e.Name == "tables" })
}

func checkSource(ctx context.Context, from config.Source, tables []string) (checks []stack.Check) {
	add := func(level stack.Level, subject, text string) {
		checks = append(checks, stack.Check{Level: level, Subject: subject, Text: prose.Plain(text)})
	}
	src, err := source.Open(from)
	if err != nil {
		add(stack.Problem, "source", err.Error())
		return checks
	}
	defer src.Close()
	if len(tables) == 0 {
		add(stack.Note, "source", "not tried; name a table, as in `icetrial doctor --config FILE sales.orders`")
	}
	for _, table := range tables {
		for _, check := range src.Check(ctx, table) {
			if check.Err != nil {
				add(stack.Problem, table, fmt.Sprintf("cannot %s: %v", check.What, check.Err))
			} else {
				add(stack.Fine, table, "can "+check.What)
			}
		}
	}
	return checks
}
