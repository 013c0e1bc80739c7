package main

import (
	"math/rand/v2"
	"time"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/internal/fuzz"
	"github.com/icetrial/icetrial/internal/rehearsal"
)

func newFuzzCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "fuzz",
		Short:   "Look for faults with random scenarios",
		Long:    `Run random scenarios from a seed. Each new failure is shrunk, written to DIR/scenarios, and tried on v2.`,
		Example: "  icetrial fuzz --seed 7 --duration 10m\n  icetrial fuzz --strict --until corrupt",
		Args:    cobra.NoArgs,
	}
	stack, options, f := addStackFlags(cmd), addRigFlags(cmd), &fuzz.Search{}
	flags := cmd.Flags()
	flags.Uint64Var(&f.Seed, "seed", 0, "the seed (default a random one, which is printed)")
	flags.DurationVar(&f.Duration, "duration", 10*time.Minute, "how long to search and shrink, once the engines are up")
	flags.BoolVar(&f.Strict, "strict", false, "report known faults too")
	flags.StringVar(&f.Until, "until", "", "stop early at the first failure with this `OUTCOME`")
	flags.BoolVar(&f.NewInV3, "new-in-v3", false, "report only errors and harm that the table would not have on v2")
	like := flags.String("like", "", "use only the schemas, engines, operations and runbook of this `INVENTORY`")
	cmd.MarkFlagsMutuallyExclusive("like", "engine")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		choice := stack.ServiceChoice
		if *like != "" {
			if f.Like, choice, err = rehearsal.Like(cmd.Context(), cmd.ErrOrStderr(), *like, choice); err != nil {
				return conclude(cmd, nil, err)
			}
		}
		if !flags.Changed("seed") {
			f.Seed = rand.Uint64N(1_000_000) //nolint:gosec // any seed will do
		}
		found, err := f.Run(cmd.Context(), choice, *options, cmd.OutOrStdout(), cmd.ErrOrStderr())
		return conclude(cmd, found, err)
	}
	return cmd
}
