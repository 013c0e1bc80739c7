package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/catalog/rest"
	"github.com/icetrial/icetrial/internal/hosted/probe"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/report/text"
)

const probeStatuses = "Exit status: 0 passed, on a copy with deletion vectors; 1 failed; 2 bad input; 3 could not tell."

func newProbeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "probe",
		Short: "Test an engine that icetrial cannot start, on a copy that you have upgraded",
		Long: `Make a copy of a table, upgrade it, and delete a few rows. "plan" writes statements for the platform,
and "judge" or "run" compares what it does with the copy's files. The copy is only read.
The hosted dialects were written from documentation, and have not been run against those services.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newProbePlanCommand(), newProbeJudgeCommand(), newProbeRunCommand())
	return cmd
}

// withCopy loads a table read-only, and gives each error of use its exit status.
func (f *auditFlags) withCopy(cmd *cobra.Command, target string, use func(*lake.Table, lake.Store) error) error {
	src, err := f.open(cmd)
	if err != nil {
		return err
	}
	defer src.Close()
	found, err := src.Find(cmd.Context(), target)
	var t *lake.Table
	if err == nil {
		t, err = found.Table()
	}
	if err == nil {
		err = use(t, found.Files)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, probe.ErrInput):
		return pipeline.BadInput(errors.New(prose.Plain(err.Error())))
	case errors.Is(err, probe.ErrDamaged):
		return &exitError{statusFindings, errors.New(prose.Plain(err.Error()))}
	}
	return reachFailure(src, err, false)
}

type probePlanFlags struct {
	auditFlags
	platform, name, copyOf, write, out string
	platformFiles                      []string
	upperCase                          bool
}

func newProbePlanCommand() *cobra.Command {
	var f probePlanFlags
	cmd := &cobra.Command{
		Use:   "plan TABLE",
		Short: "Read an upgraded copy, and write the statements to run on the platform",
		Long:  "TABLE is the copy: NAMESPACE.TABLE in a REST catalog, or its metadata file. All its rows are read.",
		Example: `  icetrial probe plan scratch.orders --copy-of sales.orders --platform redshift --config team.yaml --out probes/read
  icetrial probe plan scratch.orders --copy-of sales.orders --platform glue@5.1 --write delete --config team.yaml --out probes/delete`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.platform, "platform", "", "the engine, as `NAME[@VERSION]`, spelt as in the inventory")
	flags.StringVar(&f.copyOf, "copy-of", "",
		"the real `TABLE`, spelt as in the inventory (default TABLE itself, for reads only)")
	flags.StringVar(&f.name, "name", "", "the copy's dotted `NAME` on the platform, in its exact case (default TABLE)")
	flags.BoolVar(&f.upperCase, "upper-case", false,
		"spell the columns' names in upper case, if the platform shows them so")
	flags.StringVar(&f.write, "write", "", "probe one `OPERATION` instead of reads: insert, delete, update or merge")
	flags.StringVar(&f.out, "out", "", "a new `DIR` for the probe")
	flags.StringArrayVar(&f.platformFiles, "platform-file", nil, "a platform `FILE` of your own; repeatable")
	f.addReachFlags(cmd)
	_, _ = cmd.MarkFlagRequired("platform"), cmd.MarkFlagRequired("out") // fails only for a flag that does not exist
	return cmd
}

func (f *probePlanFlags) request(target string) (r probe.Request, err error) {
	set, err := engines.Platforms(f.platformFiles...)
	if err != nil {
		return r, err
	}
	p, version, err := set.Find(f.platform)
	if err != nil {
		return r, err
	}
	r = probe.Request{
		Engine:    f.platform,
		Dialect:   p.Dialect,
		Table:     target,
		UpperCase: f.upperCase,
		CopyOf:    cmp.Or(f.copyOf, target),
		Write:     table.OpKind(f.write),
	}
	if r.Fingerprint, err = engines.Fingerprint(p.Dialect); err != nil {
		return r, err
	}
	switch entries, _ := os.ReadDir(f.out); {
	case len(entries) > 0:
		return r, fmt.Errorf(
			"%s is not empty, and each probe needs a folder of its own; name another with --out",
			f.out,
		)
	case f.write != "" && r.CopyOf == target:
		return r, errors.New("a write changes the table, so plan it on a copy, and name the real table with --copy-of")
	case f.name == "" && inventory.IsFile(target):
		return r, errors.New("say with --name what the platform calls the copy")
	}
	r.Name, err = rest.Split(cmp.Or(f.name, target))
	return r, cmp.Or(err, p.Accepts(version, nil))
}

func (f *probePlanFlags) run(cmd *cobra.Command, target string) error {
	request, err := f.request(target)
	if err != nil {
		return pipeline.BadInput(err)
	}
	var plan *probe.Probe
	err = f.withCopy(cmd, target, func(t *lake.Table, _ lake.Store) (err error) {
		plan, err = probe.New(cmd.Context(), t, request)
		return err
	})
	if err != nil {
		return err
	}
	if err := cmp.Or(os.MkdirAll(f.out, 0o750), plan.Save(f.out)); err != nil {
		return pipeline.BadInput(err)
	}
	return text.NewPrinter(cmd.OutOrStdout()).ProbePlanned(plan, f.out)
}

func newProbeJudgeCommand() *cobra.Command {
	var f auditFlags
	var refused []string
	var newest string
	cmd := &cobra.Command{
		Use:   "judge DIR [EXPORT...]",
		Short: "Check exported answers, or the commit that a write made",
		Long:  "Each EXPORT is text, in any layout, that holds the answers to one or more queries. A write needs none.\n\n" + probeStatuses,
		Example: `  icetrial probe judge probes/read count.csv columns.csv filter.csv rows.csv --config team.yaml
  icetrial probe judge probes/delete --config team.yaml`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := probe.ReadPlan(args[0])
			if err != nil {
				return pipeline.BadInput(err)
			}
			answers, err := plan.Gather(args[1:], refused)
			if err != nil {
				return pipeline.BadInput(err)
			}
			var result *probe.Result
			err = f.withCopy(cmd, cmp.Or(newest, plan.Table), func(t *lake.Table, files lake.Store) (err error) {
				if result, err = plan.JudgeExports(cmd.Context(), args[0], t, answers, len(refused) > 0); err != nil {
					return err
				}
				return checkCopy(cmd, plan, result, t, files)
			})
			if err != nil {
				return err
			}
			return concludeProbe(cmd, args[0], result)
		},
	}
	cmd.Flags().
		StringArrayVar(&refused, "refused", nil, "the `NAME` of a query, or the kind of write, that the platform rejected as unsupported; repeatable")
	cmd.Flags().StringVar(&newest, "metadata", "", "the copy's newest metadata `FILE`, if no catalog names it")
	f.addReachFlags(cmd)
	return cmd
}

func newProbeRunCommand() *cobra.Command {
	var f auditFlags
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "run DIR -- PROGRAM [ARGUMENT...]",
		Short: "Run the queries with a command, such as the platform's CLI, and check its answers",
		Long: `The program runs once for each query, with no shell. It gets the query in place of an argument that
is {}, or else on standard input. It must print the answer, and exit with a failure on an error.

` + probeStatuses,
		Example: "  icetrial probe run probes/read --config team.yaml -- snow sql --format json --query {}",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := probe.ReadPlan(args[0])
			if err != nil {
				return pipeline.BadInput(err)
			}
			command := probe.Command{Args: args[1:], Timeout: timeout, Messages: func(text string) {
				for line := range strings.Lines(text) {
					fmt.Fprintln(cmd.ErrOrStderr(), "  |", prose.Plain(strings.TrimSpace(line)))
				}
			}}
			var answers *probe.Answers
			err = f.withCopy(cmd, plan.Table, func(t *lake.Table, _ lake.Store) (err error) {
				if err = plan.Same(t); err == nil {
					answers, err = command.Run(cmd.Context(), plan)
				}
				return err
			})
			if err != nil {
				return err
			}
			result := answers.Judge("command", time.Now())
			// The copy may have changed while the queries ran.
			err = f.withCopy(cmd, plan.Table, func(t *lake.Table, files lake.Store) error {
				return checkCopy(cmd, plan, result, t, files)
			})
			if err != nil {
				return err
			}
			return concludeProbe(cmd, args[0], result)
		},
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 10*time.Minute, "the time limit of one query")
	f.addReachFlags(cmd)
	return cmd
}

// checkCopy keeps a change to the copy from being taken for the platform's wrong answer.
func checkCopy(cmd *cobra.Command, plan *probe.Probe, r *probe.Result, t *lake.Table, files lake.Store) error {
	if err := plan.Same(t); err != nil {
		return err
	}
	if plan.Write == nil && inventory.IsFile(plan.Table) && r.Worst().Outcome.Silent() {
		return plan.NotSuperseded(cmd.Context(), t, files)
	}
	return nil
}

func concludeProbe(cmd *cobra.Command, dir string, r *probe.Result) error {
	if err := r.Save(dir); err != nil {
		return err
	}
	return cmp.Or(text.NewPrinter(cmd.OutOrStdout()).ProbeJudged(r, dir), exitWith(r.Status()))
}
