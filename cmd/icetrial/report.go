package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/report/publish"
	"github.com/icetrial/icetrial/internal/report/text"
	"github.com/icetrial/icetrial/internal/report/trend"
	"github.com/icetrial/icetrial/internal/verdict"
)

func newReportCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "report DIR",
		Short: "Write the reports of a stored run, or the history of a folder of runs",
		Long: `Print a stored run, and write report.html, report.md, junit.xml and a script for each finding.
Given a folder of runs, write history.html: when each finding appeared or went away.

It starts nothing. Status 0 means that the reports were written, whatever the run found.`,
		Example: `  icetrial report results/tonight
  icetrial report results/baseline --out site
  icetrial report results`,
		Args: cobra.ExactArgs(1),
	}
	cmd.Flags().StringVar(&out, "out", "", "write the reports in `DIR` (default: beside the run)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir := args[0]
		if info, err := os.Stat(dir); err == nil && !info.IsDir() {
			dir = filepath.Dir(dir)
		} else if err == nil && !publish.IsRun(dir) {
			return reportTrend(cmd, dir, cmp.Or(out, dir))
		}
		out = cmp.Or(out, dir)
		if publish.Has(out, verdict.FileName) {
			return pipeline.BadInput(
				fmt.Errorf("%s is sealed evidence, which must not change; name another folder with --out", out),
			)
		}
		stored, err := publish.OpenStored(args[0])
		if err != nil {
			return pipeline.BadInput(err)
		}
		if err := stored.Write(out); err != nil {
			return err
		}
		return text.NewTerminal(cmd.OutOrStdout()).Run(stored.Results, out)
	}
	return cmd
}

func reportTrend(cmd *cobra.Command, dir, out string) error {
	runs, skipped, err := publish.ReadRuns(dir, out)
	for _, reason := range skipped {
		fmt.Fprintln(cmd.ErrOrStderr(), "icetrial: left out:", prose.Plain(reason))
	}
	if err != nil || len(runs) == 0 {
		return pipeline.BadInput(cmp.Or(err, fmt.Errorf("%s is neither a run's folder nor a folder of runs", dir)))
	}
	t := trend.New(runs, skipped)
	if err := publish.Trend(out, t); err != nil {
		return err
	}
	headline, detail := t.Conclusion()
	fmt.Fprintf(
		cmd.OutOrStdout(),
		"%s. %s\nThe history of %s is in %s\n",
		headline,
		detail,
		prose.Count(len(runs), "run"),
		filepath.Join(out, publish.TrendPage),
	)
	return nil
}
