package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/report/publish"
	"github.com/icetrial/icetrial/internal/report/text"
	"github.com/icetrial/icetrial/internal/results"
)

// runFlags are all the flags of a run.
type runFlags struct {
	stack                            *stackFlags
	plan                             *pipeline.CaseChoice
	rig                              *pipeline.Options
	strict, noShare, noRerun, resume bool
}

func addRunFlags(cmd *cobra.Command) *runFlags {
	f := &runFlags{stack: addStackFlags(cmd).addCatalogFlag(cmd), plan: addPlanFlags(cmd), rig: addRigFlags(cmd)}
	flags := cmd.Flags()
	flags.BoolVar(&f.strict, "strict", false, "fail on known faults too")
	flags.BoolVar(&f.noShare, "no-share", false, "run each case from its start on a table of its own")
	flags.BoolVar(&f.noRerun, "no-rerun", false, "do not try each new failure a second time")
	flags.BoolVar(&f.resume, "resume", false, "finish the interrupted run in --out, with the flags that it had")
	return f
}

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Test engines across the upgrade, on built-in scenarios or your own",
		Long: `Start the store, the catalog and the engines, run the scenarios, and print the findings, worst first.

Status 0 means that nothing failed beyond the known faults. It does not mean that an upgrade is safe.`,
		Example: `  icetrial run
  icetrial run --profile standard --out results/tonight
  icetrial run --scenario shared-puffin-delete --role earlier=spark --role writer=duckdb
  icetrial run --engine duckdb@1.5.3 --engine duckdb@1.5.5 --scenario deletes
  icetrial run --resume --out results/tonight`,
		Args: cobra.NoArgs,
	}
	flags := addRunFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		run, err := flags.request(cmd)
		if err != nil {
			return err
		}
		// Scenarios keep little in memory, so the collector can run less often.
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(300)
		}
		judged, err := run.Do(cmd.Context(), cmd.ErrOrStderr())
		return conclude(cmd, judged, err)
	}
	return cmd
}

func (f *runFlags) request(cmd *cobra.Command) (pipeline.Run, error) {
	earlier, err := f.earlier(cmd)
	return pipeline.Run{
		Options: *f.rig, Services: f.stack.ServiceChoice, Cases: *f.plan, Flags: givenFlags(cmd), Earlier: earlier,
		Strict: f.strict, NoShare: f.noShare, NoRerun: f.noRerun,
	}, err
}

// earlier reads the run to resume, and takes from it each flag that is not given again.
func (f *runFlags) earlier(cmd *cobra.Command) (*history.History, error) {
	if !f.resume {
		return nil, nil
	}
	if f.rig.Out == "" {
		return nil, pipeline.BadInput(errors.New("--resume needs --out, with the folder of the run to finish"))
	}
	h, err := history.Open(f.rig.Out)
	if err != nil {
		return nil, pipeline.BadInput(fmt.Errorf("nothing to resume: %w", err))
	}
	for name, values := range h.Header.Flags {
		if flag := cmd.Flags().Lookup(name); flag != nil && !flag.Changed {
			for _, value := range values {
				err = errors.Join(err, cmd.Flags().Set(name, value))
			}
		}
	}
	return h, pipeline.BadInput(err)
}

func givenFlags(cmd *cobra.Command) map[string][]string {
	given := map[string][]string{}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		given[flag.Name] = []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			given[flag.Name] = list.GetSlice()
		}
	})
	delete(given, "out")
	return given
}

// conclude publishes and prints a run, if there is one, and ends with its status.
// A finding outranks a run that was cut short.
func conclude(cmd *cobra.Command, run *pipeline.Judged, err error) error {
	if run == nil {
		return err
	}
	r := run.Results
	if err := errors.Join(err, run.Trouble, publish.Run(run.Dir, r, run.History)); err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "icetrial:", err)
		if r.Status == results.StatusOK {
			r.Status, r.Gaps = results.StatusCannotSay, append(r.Gaps, err.Error())
		}
	}
	if err := text.NewTerminal(cmd.OutOrStdout()).Run(r, run.Dir); err != nil {
		return err
	}
	return exitWith(r.Status)
}
