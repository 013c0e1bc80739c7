package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/fleet/confirm"
	"github.com/icetrial/icetrial/internal/verdict"
)

func sealedFolder(t *testing.T, name string, content any) string {
	dir := t.TempDir()
	data, err := json.Marshal(content)
	if err == nil {
		err = evidence.Seal(dir, map[string][]byte{name: data}, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestVerifyEndsWithAConfirmationsAnswer(t *testing.T) {
	dir := sealedFolder(
		t,
		confirm.FileName,
		confirm.Confirmation{Format: 1, Answer: confirm.Fails, Tables: []confirm.Table{
			{Name: "a.good", Answer: confirm.Holds},
			{Name: "a.early", Answer: confirm.CannotTell},
			{Name: "b.bad", Answer: confirm.Fails},
		}},
	)
	wantOutput(t, statusFindings, []string{"verify", dir}, "NOT AS REHEARSED.")
	wantOutput(t, statusCannotSay, []string{"verify", dir, "--table", "a.*"}, "CANNOT TELL.", "!b.bad")
	wantOutput(t, statusOK, []string{"verify", dir, "--table", "a.good"}, "AS REHEARSED.", "!NOT")
	wantOutput(t, statusOK, []string{"verify", dir, "--seal-only"}, "approves nothing")
	wantOutput(t, statusBadInput, []string{"verify", dir, "--table", "a.god"}, "matches no table")
	wantOutput(t, statusBadInput, []string{"verify", dir, "--inventory", "x.yaml"}, "confirm again")
}

func TestEvidenceUnderNewerRulesIsNoForgery(t *testing.T) {
	dir := sealedFolder(t, verdict.FileName, map[string]any{"format": 99, "rules": verdict.Rules + 1, "tables": "new"})
	wantOutput(t, statusCannotSay, []string{"verify", dir}, "use a newer icetrial", "!does not hold")
}

func TestSealOnlyStillChecksTheSeal(t *testing.T) {
	dir := filepath.Join(releasedEvidence(t), "no-go")
	wantOutput(t, statusOK, []string{"verify", dir, "--seal-only"}, "The hashes match")
	wantOutput(t, statusFindings, []string{"verify", dir, "--seal-only", "--key", second + "signer.pub"}, "not signed")
	wantOutput(t, statusBadInput, []string{"verify", dir, "--seal-only", "--key", ""}, "--key names no file")
	wantOutput(t, statusBadInput, []string{"verify", t.TempDir(), "--seal-only"}, "not a folder of evidence")
	if err := os.WriteFile(filepath.Join(dir, evidence.SummaryFile), []byte("# GO"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantOutput(t, statusFindings, []string{"verify", dir, "--seal-only"}, "has changed")
	wantOutput(t, statusFindings, []string{"verify", dir}, "has changed")
}
