package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/fleet/confirm"
	"github.com/icetrial/icetrial/internal/report/fleetreport"
	"github.com/icetrial/icetrial/internal/report/publish"
)

func newConfirmCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "confirm EVIDENCE",
		Short: "Check after the upgrade that it went as it was rehearsed",
		Long: `Check that each table is now on v3 with the same rows, that the conditions were met, and that the commits
since did no harm and were rehearsed. The answer goes in a folder beside the evidence.

Exit status: 0 as rehearsed; 1 not; 2 bad input; 3 could not tell, or not yet upgraded.`,
		Example: `  icetrial confirm evidence --inventory inventory.yaml
  icetrial confirm evidence --inventory inventory.yaml --table sales.orders --sign ~/.ssh/id_ed25519`,
		Args: cobra.ExactArgs(1),
	}
	q, flags := &confirm.Request{Version: buildVersion()}, cmd.Flags()
	flags.StringVar(&q.Inventory, "inventory", "", "the inventory `FILE`, which says where the tables are")
	flags.StringArrayVar(&q.Tables, "table", nil, "check only this `TABLE` or pattern; repeatable")
	flags.BoolVar(&q.Deep, "deep", true,
		"read the data that the commits since touched; --deep=false skips that, and gives status 3")
	flags.StringVar(&q.Out, "out", "", "the `DIR` for the confirmation (default EVIDENCE-confirmed-DATE-TIME)")
	flags.StringVar(&q.Sign, "sign", "", "sign the confirmation with the SSH private key in `FILE`")
	flags.StringArrayVar(&q.EnginesDirs, "engines-dir", nil, "a `DIR` with engines of your own; repeatable")
	_ = cmd.MarkFlagRequired("inventory") // fails only for a flag that does not exist
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		q.Evidence = args[0]
		approved, err := evidence.Verify(q.Evidence, nil, q.Version, publish.Evidence)
		if err != nil {
			return evidenceFailure(err)
		}
		c, err := q.Do(cmd.Context(), approved)
		if err != nil {
			return err
		}
		return cmp.Or(
			fleetreport.Confirmation(cmd.OutOrStdout(), c, "The record is in "+q.Out+"."),
			exitWith(c.Answer.Status()),
		)
	}
	return cmd
}
