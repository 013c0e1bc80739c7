package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/report/markdown"
	"github.com/icetrial/icetrial/internal/report/text"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/results/baseline"
	"github.com/icetrial/icetrial/internal/results/diff"
)

func newBaselineCommand() *cobra.Command {
	var out, readme, measured string
	var allowGaps bool
	cmd := &cobra.Command{
		Use:   "baseline DIR",
		Short: "Save a run as the baseline that later runs are compared with",
		Long: `Store a run's outcomes, date and version, and print what that changes. Only diff uses a baseline:
a fault in it still fails a run, unless it is a known one.`,
		Example: `  icetrial baseline results/tonight
  icetrial baseline results/tonight --readme README.md
  icetrial baseline results/tonight --measured engines`,
		Args: cobra.ExactArgs(1),
	}
	cmd.Flags().StringVar(&out, "out", filepath.Join("results", "baseline"), "the baseline's `DIR`")
	cmd.Flags().
		StringVar(&readme, "readme", "", "also renew the compatibility table between the marker comments in `FILE`")
	cmd.Flags().BoolVar(&allowGaps, "allow-gaps", false, "accept an incomplete run")
	cmd.Flags().
		StringVar(&measured, "measured", "", "instead, record which known faults each version has, in the engines' folders under `DIR`")
	cmd.MarkFlagsMutuallyExclusive("measured", "readme")
	cmd.MarkFlagsMutuallyExclusive("measured", "out")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r, err := results.Read(args[0])
		if err != nil {
			return pipeline.BadInput(err)
		}
		if measured != "" {
			files, err := pipeline.RecordVersions(r, measured)
			fmt.Fprintf(
				cmd.OutOrStdout(),
				"Recorded the versions in %s: %s\n",
				prose.Count(len(files), "file"),
				strings.Join(files, ", "),
			)
			return err
		}
		if err := baseline.Check(args[0], r, out, allowGaps); err != nil {
			return pipeline.BadInput(err)
		}
		next := baseline.From(r)
		var renewed []byte
		if readme != "" {
			if renewed, err = markdown.WithCompatibility(readme, next); err != nil {
				return pipeline.BadInput(err)
			}
		}
		if earlier, err := results.Read(out); err == nil {
			if err := text.NewTerminal(cmd.OutOrStdout()).Diff(diff.Runs(out, earlier, args[0], next)); err != nil {
				return err
			}
		}
		if err := baseline.Write(out, next); err != nil {
			return err
		}
		fmt.Fprintf(
			cmd.OutOrStdout(),
			"%s now holds %s and %s.\n",
			filepath.Join(out, baseline.FileName),
			prose.Count(len(next.Cells), "cell"),
			prose.Count(len(next.Findings), "finding"),
		)
		if readme == "" {
			return nil
		}
		return os.WriteFile(readme, renewed, 0o666)
	}
	return cmd
}
