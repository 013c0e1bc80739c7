package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/harness/adapter"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/trial/adaptercheck"
)

func newCheckAdapterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check-adapter {NAME[@VERSION] | --address HOST:PORT}",
		Short: "Check an adapter against the protocol",
		Long: `Start the named engine with a store and a catalog, and check its adapter against the
protocol in docs/adapters.md. For an adapter that only reads, add an engine that writes
with --engine. With --address, check only the messages of an adapter that already runs;
its token is taken from $ICETRIAL_TOKEN.

Exit status: 0 no departure; 1 departures; 2 bad input; 3 it could not be checked.`,
		Example: `  icetrial check-adapter mine --engines-dir ./mine
  ICETRIAL_TOKEN=secret icetrial check-adapter --address 127.0.0.1:8000`,
		Args: cobra.MaximumNArgs(1),
	}
	flags := addStackFlags(cmd)
	cmd.Flags().Lookup("engine").Usage = "an engine, as `NAME[@VERSION]`, to write the rows for an adapter that only reads"
	cmd.ValidArgsFunction = flags.completeEngine
	address := cmd.Flags().String("address", "", "the `HOST:PORT` of an adapter that already runs")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if (len(args) == 1) == (*address != "") {
			return pipeline.BadInput(errors.New("give either an engine's name or --address"))
		}
		if *address != "" {
			return checkAdapterAt(cmd, *address)
		}
		flags.Engines = slices.Concat(args, flags.Engines)
		services, err := flags.Resolve()
		if err != nil {
			return err
		}
		checks, err := services.CheckAdapter(cmd.Context(), cmd.ErrOrStderr())
		return printChecks(cmd, checks, err)
	}
	return cmd
}

func checkAdapterAt(cmd *cobra.Command, address string) error {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return pipeline.BadInput(fmt.Errorf("--address takes HOST:PORT: %w", err))
	}
	token := os.Getenv("ICETRIAL_TOKEN")
	if token == "" {
		return pipeline.BadInput(errors.New("set ICETRIAL_TOKEN to the adapter's token"))
	}
	target := adaptercheck.Target{Client: adapter.Client{Address: address, Token: token}, Secrets: []string{token}}
	checks, err := adaptercheck.Run(cmd.Context(), target)
	if err != nil {
		return pipeline.InterruptedOr(cmd.Context(), err)
	}
	return printChecks(cmd, checks, nil)
}

// printChecks lets a departure outrank err.
func printChecks(cmd *cobra.Command, checks []adaptercheck.Check, err error) error {
	if len(checks) > 0 && adaptercheck.Print(cmd.OutOrStdout(), checks) > 0 {
		return &exitError{status: statusFindings, cause: err}
	}
	return err
}
