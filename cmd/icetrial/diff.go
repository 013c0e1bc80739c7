package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/report/html"
	"github.com/icetrial/icetrial/internal/report/markdown"
	"github.com/icetrial/icetrial/internal/report/publish"
	"github.com/icetrial/icetrial/internal/report/text"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/results/diff"
	"github.com/icetrial/icetrial/internal/verdict"
)

func newDiffCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "diff BEFORE AFTER",
		Short: "Show what changed between two runs, or two rehearsals",
		Long: `Each side is a run's folder, a baseline or a results.json. Given the evidence of two rehearsals,
it compares their verdicts, and shows no value of a table.

Status 1 means a regression, and 3 that the comparison could not tell.`,
		Example: `  icetrial diff results/baseline results/tonight
  icetrial diff results/baseline results/tonight --markdown --out results/tonight
  icetrial diff evidence proposed --markdown`,
		Args: cobra.ExactArgs(2),
	}
	output := addDiffOutput(cmd)
	cmd.Flags().
		StringVar(&out, "out", "", "also write diff.html, diff.md and diff.json, or for rehearsals changes.md and changes.json, in `DIR`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if publish.Has(args[0], verdict.FileName) && publish.Has(args[1], verdict.FileName) {
			return output.compareEvidence(cmd, [2]string{}, [2]string(args), out)
		}
		var sides [2]html.Side
		for i, path := range args {
			var err error
			if out != "" {
				sides[i], err = publish.Open(path)
			} else {
				sides[i].Results, err = results.Read(path)
			}
			if err != nil {
				return pipeline.BadInput(err)
			}
		}
		d := diff.Runs(args[0], sides[0].Results, args[1], sides[1].Results)
		if out == "" {
			return output.conclude(cmd, d, nil)
		}
		return output.conclude(cmd, d, publish.Diff(out, d, sides[0], sides[1]))
	}
	return cmd
}

// diffOutput chooses the form in which a comparison is printed.
type diffOutput struct{ json, markdown bool }

func addDiffOutput(cmd *cobra.Command) *diffOutput {
	o := &diffOutput{}
	cmd.Flags().BoolVar(&o.json, "json", false, "print the comparison as JSON")
	cmd.Flags().BoolVar(&o.markdown, "markdown", false, "print the comparison as Markdown")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	return o
}

// conclude prints a comparison and ends with its status.
func (o *diffOutput) conclude(cmd *cobra.Command, d *diff.Diff, notStored error) error {
	var err error
	switch out := cmd.OutOrStdout(); {
	case o.json:
		err = d.Encode(out)
	case o.markdown:
		_, err = fmt.Fprint(out, markdown.Diff(d))
	default:
		err = text.NewTerminal(out).Diff(d)
	}
	return cmp.Or(err, endComparison(d.Status, notStored))
}

// compareEvidence is conclude for the rehearsals in two folders. It stores the comparison unless out is empty.
// A side without a name is called by its id and date.
func (o *diffOutput) compareEvidence(cmd *cobra.Command, names, dirs [2]string, out string) (err error) {
	if out != "" && publish.Has(out, verdict.FileName) {
		return pipeline.BadInput(fmt.Errorf("%s is sealed evidence, which must not change; name another --out", out))
	}
	var sides [2]*evidence.Verified
	for i, dir := range dirs {
		if sides[i], err = evidence.Verify(dir, nil, buildVersion(), publish.Evidence); err != nil {
			return pipeline.BadInput(err)
		}
		v := sides[i].Verdict
		names[i] = cmp.Or(names[i], fmt.Sprintf("rehearsal %s of %s", v.Run, v.Started.Format(time.DateOnly)))
	}
	c := evidence.Compare(names[0], sides[0], names[1], sides[1])
	var notStored error
	if out != "" {
		notStored = publish.Comparison(out, c)
	}
	switch w := cmd.OutOrStdout(); {
	case o.json:
		err = c.Encode(w)
	case o.markdown:
		_, err = fmt.Fprint(w, markdown.Comparison(c))
	default:
		err = text.Comparison(w, c)
	}
	return cmp.Or(err, endComparison(c.Status, notStored))
}

// endComparison lets a regression outrank a failure to store it.
func endComparison(status int, notStored error) error {
	switch {
	case notStored != nil && status == statusFindings:
		return &exitError{status: statusFindings, cause: notStored}
	case notStored != nil:
		return notStored
	}
	return exitWith(status)
}
