package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/rehearsal"
	"github.com/icetrial/icetrial/internal/report/publish"
)

// compareOnInventory rehearses with each of two versions, in the folders before and after, and compares the verdicts.
func compareOnInventory(
	cmd *cobra.Command, flags *runFlags, output *diffOutput, inventory string, args []string,
) error {
	swaps, ids, err := planSwaps(cmd, flags.stack.ServiceChoice, inventory, args)
	if err != nil {
		return pipeline.BadInput(err)
	}
	options := *flags.rig
	if err := options.Check(); err != nil {
		return err
	}
	dirs, from := [2]string{filepath.Join(options.Out, "before"), filepath.Join(options.Out, "after")}, ""
	for i, swap := range swaps {
		fmt.Fprintln(cmd.ErrOrStderr(), "Rehearsing with", ids[i])
		request := &rehearsal.Request{
			Options: options, Services: flags.stack.ServiceChoice, Inventory: inventory, Pages: publish.Evidence,
			Swap: swap, From: from,
		}
		request.Out, from = dirs[i], dirs[i]
		prepared, err := request.Prepare(cmd.Context(), cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		v, trouble := prepared.Do(cmd.Context(), cmd.ErrOrStderr())
		prepared.Close()
		if v == nil || cmd.Context().Err() != nil {
			return cmp.Or(trouble, cmd.Context().Err())
		}
		if trouble != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "icetrial:", prose.Plain(trouble.Error()))
		}
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "The two rehearsals and their comparison are in", options.Out)
	return output.compareEvidence(cmd, ids, dirs, options.Out)
}

// planSwaps checks both versions before the first rehearsal takes its time, and returns their ids.
func planSwaps(
	cmd *cobra.Command, choice pipeline.ServiceChoice, inventory string, args []string,
) (swaps [2]*rehearsal.Swap, ids [2]string, err error) {
	for _, name := range []string{
		"engine", "catalog-type", "scenario", "role", "profile", "shard", "strict", "no-share", "no-rerun", "resume",
	} {
		if cmd.Flags().Changed(name) {
			return swaps, ids, fmt.Errorf("--%s is for a comparison on scenarios, and not with --inventory", name)
		}
	}
	if len(args) != 3 || strings.Contains(args[0], "@") {
		return swaps, ids, errors.New(
			"with --inventory, give the engine and two versions: icetrial compare ENGINE FROM TO",
		)
	}
	ref := func(version string) string { return args[0] + "@" + strings.TrimPrefix(version, args[0]+"@") }
	repeat := slices.Concat(
		[]string{"icetrial", "compare"}, args, []string{"--inventory", inventory}, choice.RepeatFlags(),
	)
	for i, version := range args[1:] {
		swaps[i] = &rehearsal.Swap{From: ref(args[1]), To: ref(version), Repeat: shellescape.QuoteCommand(repeat)}
		if ids[i], err = swaps[i].Check(inventory, choice); err != nil {
			return swaps, ids, err
		}
	}
	if ids[0] == ids[1] {
		err = fmt.Errorf("a comparison needs two different versions, and both are %s", ids[0])
	}
	return swaps, ids, err
}
