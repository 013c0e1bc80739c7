package main

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/internal/fleet"
	"github.com/icetrial/icetrial/internal/report/fleetreport"
)

func newSurveyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "survey INVENTORY",
		Short: "Rank your tables by their gain from v3, and say what blocks each",
		Long: `Read the metadata of each table of the inventory, and check it against the known faults and the
platforms' limits. No engine is started and no row is read, so a survey never says GO.

Exit status: 0 every table was read, blocked or not; 2 bad input; 3 some table is unreachable.`,
		Example: `  icetrial survey inventory.yaml --out survey
  icetrial rehearse inventory.yaml --survey survey --wave 1`,
		Args: cobra.ExactArgs(1),
	}
	stack := addConsumerStackFlags(cmd)
	out := cmd.Flags().
		String("out", filepath.Join("results", "survey"), "the `DIR` for survey.html, survey.csv and survey.json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		defer keepHeapTight()()
		s, trouble := fleet.Do(cmd.Context(), cmd.ErrOrStderr(), args[0], stack.ServiceChoice)
		if s == nil {
			return trouble
		}
		if err := fleetreport.WriteSurvey(*out, s); err != nil {
			return err
		}
		return cmp.Or(fleetreport.Survey(cmd.OutOrStdout(), s, *out), trouble, exitWith(s.ExitStatus()))
	}
	return cmd
}
