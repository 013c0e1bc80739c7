package main

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/report/text"
)

func newUpCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Keep the services running, to query by hand or to attach runs to",
		Long: `Start the store, the catalog and the engines, and keep them until Ctrl-C. Their tables go with them.

Meanwhile DIR/attach.yaml, which only you can read, holds their addresses and secrets.
Give it to --config, and a run starts at once.`,
		Example: `  icetrial up
  icetrial run --config results/up/attach.yaml    # in another terminal`,
		Args: cobra.NoArgs,
	}
	flags := addStackFlags(cmd)
	cmd.Flags().StringVar(&out, "out", filepath.Join("results", "up"), "the `DIR` for attach.yaml and the logs")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		services, err := flags.Resolve()
		if err != nil {
			return err
		}
		if services.Options.Config.Store != nil {
			return pipeline.BadInput(
				errors.New("up starts a store and a catalog of its own, but the config file attaches to yours"),
			)
		}
		attach := filepath.Join(out, "attach.yaml")
		return services.Serve(
			cmd.Context(),
			cmd.ErrOrStderr(),
			attach,
			services.AttachConfig,
			func(running *pipeline.Running) error {
				return describeStack(text.NewPrinter(cmd.OutOrStdout()), running, attach)
			},
		)
	}
	return cmd
}

func describeStack(out text.Printer, running *pipeline.Running, attach string) error {
	out.Say("\nThe stack is up, in the %v runtime. KEY, SECRET and TOKEN are in %v.\n", running.Runtime, attach)
	out.Say("  store\tAWS_ACCESS_KEY_ID=KEY AWS_SECRET_ACCESS_KEY=SECRET aws --endpoint-url %v s3 ls %v/",
		running.Store.Endpoint, running.Store.Location())
	out.Say("  catalog\tcurl --oauth2-bearer TOKEN %v/v1/namespaces", running.Catalog.URL)
	for i, engine := range running.Engines {
		out.Say("  %v\t%v", running.Participants[i].ID(), engines.ByHand(engine))
	}
	out.Say(
		"\nRun against it:  icetrial run --config '%v'\nStop it:         Ctrl-C",
		strings.ReplaceAll(attach, "'", `'\''`),
	)
	return out.Flush()
}
