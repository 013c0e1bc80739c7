package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/internal/fleet"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/rehearsal"
	"github.com/icetrial/icetrial/internal/report/publish"
	"github.com/icetrial/icetrial/internal/report/text"
)

// addConsumerStackFlags leaves out --engine, since the inventory names the engines.
func addConsumerStackFlags(cmd *cobra.Command) *stackFlags {
	f := &stackFlags{}
	cmd.Flags().StringVar(&f.Config, "config", "", "a `FILE` with your own engine settings and images")
	cmd.Flags().StringArrayVar(&f.EnginesDirs, "engines-dir", nil, "a `DIR` with engines of your own; repeatable")
	return f
}

func newRehearseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rehearse INVENTORY",
		Short: "Rehearse the upgrade on copies of your tables, and give a verdict",
		Long: `Copy each table of the inventory into a private store, have every consumer do its declared work
before and after the upgrade, and write the verdict, a summary and a runbook to --out. The source is
only read, apart from a scratch namespace that you name, and no engine learns its address or keys.

Exit status: 0 GO; 1 NO-GO; 2 bad input; 3 INCOMPLETE.`,
		Example: `  icetrial rehearse inventory.yaml --dry-run
  icetrial rehearse inventory.yaml --out evidence --sign ~/.ssh/id_ed25519
  icetrial rehearse inventory.yaml --from evidence --out waived
  icetrial rehearse inventory.yaml --survey survey --wave 1 --shard 1/2 --out one`,
		Args: cobra.ExactArgs(1),
	}
	stack, options := addConsumerStackFlags(cmd), addRigFlags(cmd)
	request, flags := &rehearsal.Request{Pages: publish.Evidence}, cmd.Flags()
	stack.addRuntimeFlag(cmd)
	flags.BoolVar(&request.DryRun, "dry-run", false, "show what would be copied and run, and start nothing")
	flags.BoolVar(&request.Values, "values", false,
		"keep the tables' values, error messages and engine logs in the evidence")
	flags.BoolVar(&request.NoBuiltIn, "no-built-in", false, "test each operation only once; the verdict cannot be GO")
	flags.StringVar(&request.Work, "work", "",
		"keep the source's files in `DIR`, so that a repeat need not fetch them again")
	flags.BoolVar(&request.FailFast, "fail-fast", false, "end a table's search at its first reason for NO-GO")
	flags.StringVar(&request.Sign, "sign", "", "sign the evidence with the SSH private key in `FILE`")
	flags.IntVar(&request.Wave, "wave", 0, "rehearse only the tables of wave `N` of a survey")
	flags.StringVar(&request.Survey, "survey", "", "the survey's `DIR`, for --wave (default: survey the tables now)")
	flags.StringVar(&request.Shard, "shard", "", "rehearse only part `I/N` of the tables; merge joins the parts")
	flags.StringVar(&request.From, "from", "", "reuse the results of the evidence in `DIR`, and run only the rest")
	flags.BoolVar(&request.Resume, "resume", false, "finish the interrupted rehearsal in --out")
	cmd.MarkFlagsMutuallyExclusive("from", "resume")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		request.Inventory, request.Services, request.Options = args[0], stack.ServiceChoice, *options
		return rehearse(cmd, request)
	}
	return cmd
}

func rehearse(cmd *cobra.Command, request *rehearsal.Request) (err error) {
	if (cmd.Flags().Changed("wave") || request.Survey != "") && !request.Resume {
		request.Only, err = fleet.Wave(
			cmd.Context(), cmd.ErrOrStderr(), request.Wave, request.Survey, request.Inventory, request.Services,
		)
		if err != nil {
			return err
		}
	}
	prepared, err := request.Prepare(cmd.Context(), cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	defer prepared.Close()
	actions := prepared.Actions(cmd.Context())
	if request.DryRun {
		outline := text.Outline{Record: prepared.Record, Engines: prepared.Engines(), Actions: actions}
		estimate := prepared.Estimate()
		outline.Estimate, outline.Moves = estimate.String(), estimate.Moves
		for _, s := range prepared.Subjects {
			outline.Copies = append(outline.Copies, s.Outline())
		}
		return outline.Show(cmd.OutOrStdout())
	}
	if err := text.Ahead(cmd.ErrOrStderr(), actions); err != nil {
		return err
	}
	v, trouble := prepared.Do(cmd.Context(), cmd.ErrOrStderr())
	if v == nil {
		return trouble
	}
	if trouble != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "icetrial:", prose.Plain(trouble.Error()))
	}
	if err := text.Verdict(cmd.OutOrStdout(), v, request.Out, request.Sign != ""); err != nil {
		return err
	}
	return exitWith(v.Verdict.Status())
}
