package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/internal/history"
)

func init() { commands = append(commands, newMergeCommand) }

func newMergeCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "merge DIR...",
		Short: "Join the shards of a run, and judge it as a whole",
		Long:  "Join the folders that run --shard made. A shard that is missing, given twice or from another plan is refused.",
		Example: `  icetrial run --profile standard --shard 1/2 --out one
  icetrial run --profile standard --shard 2/2 --out two
  icetrial merge one two --out whole`,
		Args: cobra.MinimumNArgs(1),
	}
	cmd.Flags().StringVar(&out, "out", "", "the `DIR` for the whole run (default results/DATE-TIME)")
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		shards := make([]history.Shard, len(dirs))
		for i, dir := range dirs {
			h, err := history.Open(dir)
			if err != nil {
				return badInput(err)
			}
			shards[i] = history.Shard{Dir: dir, History: h}
		}
		whole, err := history.Merge(shards)
		if err != nil {
			return badInput(err)
		}
		out = outFolder(out)
		release, err := claimOut(out)
		if err != nil {
			return err
		}
		defer release()
		file, err := os.Create(filepath.Join(out, history.FileName))
		if err != nil {
			return err
		}
		if err := whole.Encode(file); err != nil {
			return errors.Join(err, os.Remove(file.Name()))
		}
		return conclude(cmd, whole, out, nil)
	}
	return cmd
}
