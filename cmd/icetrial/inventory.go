package main

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/internal/fleet"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/rehearsal"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

func newInventoryCommand() *cobra.Command {
	var dirs, logs []string
	cmd := &cobra.Command{
		Use:   "inventory FILE",
		Short: "Draft an inventory's consumers from its tables' snapshots and your access logs",
		Long: `Read the source and the tables from FILE, and print the rest of an inventory: a consumer for each
engine that wrote a snapshot, and for each client in the logs. Snapshots show no reader, so give a log
or add those yourself. The source is only read.

Exit status: 0 every table was read; 2 bad input; 3 some table is unreachable, and left out of the draft.`,
		Example: `  icetrial inventory inventory.yaml >> inventory.yaml
  icetrial inventory inventory.yaml --from-log s3-logs --from-log queries.jsonl`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			draft, err := fleet.Draft(cmd.Context(), cmd.ErrOrStderr(), args[0], logs, dirs)
			_, printErr := fmt.Fprint(cmd.OutOrStdout(), draft)
			return cmp.Or(err, printErr)
		},
	}
	cmd.Flags().StringArrayVar(&dirs, "engines-dir", nil, "a `DIR` with engines of your own; repeatable")
	cmd.Flags().
		StringArrayVar(&logs, "from-log", nil, "a `FILE` or folder of S3 access logs, CloudTrail events or Trino query events; repeatable")
	return cmd
}

func checkInventory(path string, root yamlfile.Node) (string, error) {
	inv, err := inventory.FromYAML(root, filepath.Dir(path))
	if err != nil {
		return "", err
	}
	about := "an inventory, with " + prose.Count(len(inv.Consumers), "consumer")
	_, err = rehearsal.Resolve(inv, pipeline.ServiceChoice{})
	return about, err
}
