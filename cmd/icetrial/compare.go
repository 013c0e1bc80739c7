package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/internal/report/html"
	"github.com/icetrial/icetrial/internal/report/publish"
	"github.com/icetrial/icetrial/internal/results/diff"
)

func newCompareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare ENGINE FROM TO [LATER...]",
		Short: "Run several versions of an engine, and report what changes",
		Long: `Run the versions on the same cases, and report what broke, was fixed or fails differently. Each version
also reads and writes what the other wrote. A version may be the label of your own build in --config.

--engine chooses the other engines; name only ENGINE itself to run the versions alone.
Status 1 means a regression, and 3 that the comparison could not tell.`,
		Example: `  icetrial compare duckdb 1.5.3 1.5.5
  icetrial compare pyiceberg 0.12.0 patched --config team.yaml --inventory inventory.yaml
  icetrial compare trino 476 483 --engine spark --profile standard
  icetrial compare duckdb 1.5.3 1.5.5 --engine duckdb --scenario deletes
  icetrial compare spark 3.5.5+1.10.1 3.5.5+1.11.0 3.5.5+1.12.0 --engine spark --scenario lineage`,
		Args: cobra.MinimumNArgs(3),
	}
	flags, output := addRunFlags(cmd), addDiffOutput(cmd)
	// A shard would part a case from its twin, and a comparison excuses nothing to begin with.
	_, _ = cmd.Flags().MarkHidden("shard"), cmd.Flags().MarkHidden("strict")
	inventory := cmd.Flags().
		String("inventory", "", "compare the verdicts on the tables and jobs in `FILE`, not scenarios")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("inventory") {
			return compareOnInventory(cmd, flags, output, *inventory, args)
		}
		request, err := flags.request(cmd)
		if err == nil {
			err = request.Compare(args[0], args[1:]...)
		}
		if err != nil {
			return err
		}
		run, err := request.Do(cmd.Context(), cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		r := run.Results
		if err := errors.Join(run.Trouble, publish.Run(run.Dir, r, run.History)); err != nil {
			r.Gaps = append(r.Gaps, err.Error())
		}
		var versions []string
		for _, engine := range r.Engines {
			if engine.Name == args[0] {
				versions = append(versions, engine.ID)
			}
		}
		d, side := diff.Series(r, versions), html.Side{Results: r, History: run.History}
		fmt.Fprintln(cmd.ErrOrStderr(), "The run and its comparison are in", run.Dir)
		return output.conclude(cmd, d, publish.Diff(run.Dir, d, side, side))
	}
	return cmd
}
