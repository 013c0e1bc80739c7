package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/fleet/confirm"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/report/fleetreport"
	"github.com/icetrial/icetrial/internal/report/publish"
	"github.com/icetrial/icetrial/internal/report/text"
	"github.com/icetrial/icetrial/internal/verdict"
)

type verifyFlags struct {
	stack          *stackFlags
	key, inventory string
	tables         []string
	sealOnly       bool
}

func newVerifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify DIR",
		Short: "Check that a rehearsal's evidence approves the upgrade, and is still valid",
		Long: `Check the hashes and signature of the evidence in DIR, and derive its verdict again. This needs no network.
With --inventory, also check that the engines, consumers and tables have not changed since.
DIR may also be the folder that confirm wrote.

Exit status: 0 GO, or confirmed, and still valid; 1 NO-GO, not as rehearsed, altered or out of date;
2 bad input; 3 INCOMPLETE, decided under older rules, or could not tell.`,
		Example: `  icetrial verify evidence --key alice.pub
  icetrial verify evidence --inventory inventory.yaml --table sales.orders
  icetrial verify evidence --seal-only`,
		Args: cobra.ExactArgs(1),
	}
	f, flags := &verifyFlags{stack: addConsumerStackFlags(cmd)}, cmd.Flags()
	flags.StringVar(&f.key, "key", "", "require a signature by one of the SSH public keys in `FILE`")
	flags.StringVar(&f.inventory, "inventory", "", "today's inventory `FILE`, to compare with the rehearsed one")
	flags.StringArrayVar(&f.tables, "table", nil, "answer only for this `TABLE` or pattern; repeatable")
	flags.BoolVar(&f.sealOnly, "seal-only", false, "check only the hashes and the signature, whatever the verdict")
	cmd.MarkFlagsMutuallyExclusive("seal-only", "inventory")
	cmd.MarkFlagsMutuallyExclusive("seal-only", "table")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) }
	return cmd
}

func (f *verifyFlags) run(cmd *cobra.Command, dir string) (err error) {
	// A script's unset variable must not turn a check off.
	for name, value := range map[string]string{"key": f.key, "inventory": f.inventory} {
		if cmd.Flags().Changed(name) && value == "" {
			return pipeline.BadInput(fmt.Errorf("--%s names no file", name))
		}
	}
	var trusted []ssh.PublicKey
	if f.key != "" {
		if trusted, err = evidence.LoadKeys(f.key); err != nil {
			return pipeline.BadInput(err)
		}
	}
	switch {
	case f.sealOnly:
		return verifySeal(cmd, dir, trusted)
	case confirm.IsFolder(dir):
		return f.verifyConfirmation(cmd, dir, trusted)
	}
	return f.verifyApproval(cmd, dir, trusted)
}

func verifySeal(cmd *cobra.Command, dir string, trusted []ssh.PublicKey) error {
	signer, err := evidence.CheckSeal(dir, trusted)
	if err != nil {
		return evidenceFailure(err)
	}
	_, err = fmt.Fprintf(
		cmd.OutOrStdout(),
		"The hashes match.\n%s\nOnly the seal was checked, so this approves nothing.\n",
		text.Signed(signer, len(trusted) > 0),
	)
	return err
}

func (f *verifyFlags) verifyConfirmation(cmd *cobra.Command, dir string, trusted []ssh.PublicKey) error {
	if f.inventory != "" {
		return pipeline.BadInput(
			errors.New("--inventory is for a rehearsal's evidence; to check today's tables, confirm again"),
		)
	}
	c, signer, err := confirm.Verify(dir, trusted)
	if err != nil {
		return evidenceFailure(err)
	}
	var names []string
	for _, t := range c.Tables {
		names = append(names, t.Name)
	}
	if err := f.checkTables(names); err != nil {
		return err
	}
	c.Only(f.wants)
	closing := "The hashes match. " + text.Signed(signer, len(trusted) > 0)
	return cmp.Or(fleetreport.Confirmation(cmd.OutOrStdout(), c, closing), exitWith(c.Answer.Status()))
}

func (f *verifyFlags) verifyApproval(cmd *cobra.Command, dir string, trusted []ssh.PublicKey) error {
	v, err := evidence.Verify(dir, trusted, buildVersion(), publish.Evidence)
	if err != nil {
		return evidenceFailure(err)
	}
	if err := f.checkTables(v.Record.TableNames()); err != nil {
		return err
	}
	if v.Outdated {
		return cmp.Or(text.Verified(cmd.OutOrStdout(), v, evidence.Standing{}), exitWith(statusCannotSay))
	}
	if len(f.tables) > 0 {
		v.Record, v.Verdict = evidence.Only(v.Record, v.Verdict, f.wants)
	}
	var today func() (*record.Record, error)
	if f.inventory != "" {
		today = func() (*record.Record, error) {
			return rehearsal.Today(cmd.Context(), cmd.ErrOrStderr(), f.inventory, f.stack.ServiceChoice, v.Record)
		}
	}
	standing, err := evidence.Stands(v.Record, v.Verdict, time.Now(), today)
	if err != nil {
		return err
	}
	status := cmp.Or(standing.Status(), v.Verdict.Verdict.Status())
	if v.Verdict.Verdict == verdict.NoGo {
		status = statusFindings
	}
	return cmp.Or(text.Verified(cmd.OutOrStdout(), v, standing), exitWith(status))
}

// checkTables refuses a --table that matches none of the names.
func (f *verifyFlags) checkTables(names []string) error {
	for _, entry := range f.tables {
		if !slices.ContainsFunc(names, func(name string) bool { return inventory.Matches(entry, name) }) {
			return pipeline.BadInput(fmt.Errorf("--table %s matches no table of this folder", entry))
		}
	}
	return nil
}

func (f *verifyFlags) wants(table string) bool {
	return inventory.Consumer{Tables: f.tables}.Uses(table)
}

func evidenceFailure(err error) error {
	switch {
	case errors.Is(err, evidence.ErrNotEvidence):
		return pipeline.BadInput(err)
	case errors.Is(err, evidence.ErrBroken):
		return &exitError{status: statusFindings, cause: err}
	}
	return err
}
