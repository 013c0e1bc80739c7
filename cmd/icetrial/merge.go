package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"golang.org/x/crypto/ssh"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/report/publish"
	"github.com/icetrial/icetrial/internal/report/text"
)

func newMergeCommand() *cobra.Command {
	var out, sign string
	cmd := &cobra.Command{
		Use:   "merge DIR...",
		Short: "Join the shards of a run or a rehearsal",
		Long:  "Join the folders that run or rehearse made with --shard. A shard that is missing, given twice or from another plan is refused.",
		Example: `  icetrial run --profile standard --shard 1/2 --out one
  icetrial run --profile standard --shard 2/2 --out two
  icetrial merge one two --out whole`,
		Args: cobra.MinimumNArgs(1),
	}
	cmd.Flags().StringVar(&out, "out", "", "the `DIR` for the whole run (default results/DATE-TIME)")
	cmd.Flags().StringVar(&sign, "sign", "", "sign a rehearsal's joined evidence with the SSH private key in `FILE`")
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		if len(evidence.Parts(dirs[0])) > 0 {
			return mergeEvidence(cmd, dirs, cmp.Or(out, pipeline.NewFolderName()), sign)
		}
		whole, err := pipeline.Merge(dirs, out)
		return conclude(cmd, whole, err)
	}
	return cmd
}

func mergeEvidence(cmd *cobra.Command, dirs []string, out, sign string) (err error) {
	var signer ssh.Signer
	if sign != "" {
		if signer, err = evidence.LoadSigner(sign); err != nil {
			return pipeline.BadInput(err)
		}
	}
	v, err := evidence.Merge(dirs, out, publish.Evidence, signer)
	if err != nil {
		return pipeline.BadInput(err)
	}
	return cmp.Or(text.Verdict(cmd.OutOrStdout(), v, out, signer != nil), exitWith(v.Verdict.Status()))
}
