package main

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/icetrial/icetrial/harness/adapter"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/fleet"
	"github.com/icetrial/icetrial/internal/fleet/confirm"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/hosted/probe"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/verdict"
)

// These folders hold what the releases offered and stored. Nothing in them is ever made again or edited.
const (
	first  = "testdata/release-94eb742/"
	second = "testdata/release-d2e9d88/"
)

// releasedEvidence unpacks the second release's folders go, no-go, incomplete and parts.
func releasedEvidence(t *testing.T) string {
	archive, err := zip.OpenReader(second + "evidence.zip")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := errors.Join(os.CopyFS(dir, archive), archive.Close()); err != nil {
		t.Fatal(err)
	}
	return dir
}

// An adapter in Go, as docs/adapters.md describes it, must still compile.
var (
	_ func(adapter.Backend) error = adapter.Serve
	_ adapter.Backend             = interface {
		Info(context.Context) (adapter.Info, error)
		Write(context.Context, table.Table, table.Op) (adapter.Result, error)
		Read(context.Context, table.Table, table.Query) (adapter.Result, error)
	}(nil)
)

func commandsAndFlags(cmd *cobra.Command) []string {
	lines := []string{cmd.CommandPath()}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		lines = append(
			lines,
			strings.TrimSpace(
				fmt.Sprintf("%s --%s %s %s", cmd.CommandPath(), flag.Name, flag.Value.Type(), flag.Shorthand),
			),
		)
	})
	for _, child := range cmd.Commands() {
		lines = append(lines, commandsAndFlags(child)...)
	}
	return lines
}

func TestReleasedCommandsAndFlagsAreStillOffered(t *testing.T) {
	listed, err := os.ReadFile(second + "commands.txt")
	if err != nil || len(listed) == 0 {
		t.Fatalf("no command is listed: %v", err)
	}
	today := commandsAndFlags(newRoot())
	for line := range strings.Lines(string(listed)) {
		if !slices.Contains(today, strings.TrimSpace(line)) {
			t.Errorf("gone or changed: %s", line)
		}
	}
}

// executeArgs runs a command in this process, and returns all that it printed and its exit status.
func executeArgs(args ...string) (output string, status int) {
	var out strings.Builder
	root := newRoot()
	root.SetOut(&out)
	root.SetErr(&out)
	root.SetArgs(args)
	err := root.Execute()
	if exit := new(exitError); err != nil && (!errors.As(err, &exit) || exit.cause != nil) {
		out.WriteString(err.Error())
	}
	return out.String(), statusOf(err)
}

// wantWhole fails unless decoded, once encoded again, has every value that the stored file has.
func wantWhole(t *testing.T, file string, decoded any, err error) {
	t.Helper()
	stored, readErr := os.ReadFile(file)
	again, encodeErr := json.Marshal(decoded)
	var was, is any
	err = errors.Join(err, readErr, encodeErr, json.Unmarshal(stored, &was), json.Unmarshal(again, &is))
	if err != nil {
		t.Fatalf("%s: %v", file, err)
	}
	var compare func(path string, was, is any)
	compare = func(path string, was, is any) {
		switch was := was.(type) {
		case map[string]any:
			now, _ := is.(map[string]any)
			for key := range was {
				compare(path+"."+key, was[key], now[key])
			}
		case []any:
			now, _ := is.([]any)
			if len(now) != len(was) {
				t.Fatalf("%s had %d items, and has %d", path, len(was), len(now))
			}
			for i := range was {
				compare(fmt.Sprintf("%s[%d]", path, i), was[i], now[i])
			}
		default:
			if was != is {
				t.Errorf("%s was %v, and is %v", path, was, is)
			}
		}
	}
	compare(file, was, is)
}

func TestAllThatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	stored, err := results.Read(first + "run")
	wantWhole(t, first+"run/results.json", stored, err)
	h, err := history.Open(first + "run")
	if err != nil {
		t.Fatal(err)
	}
	wantWhole(t, first+"run/results.json", judge.Run(h), nil)

	planned, err := probe.ReadPlan(first + "probe")
	wantWhole(t, first+"probe/plan.json", planned, err)
	judged, err := probe.ReadResult(first + "probe")
	wantWhole(t, first+"probe/outcome.json", judged, err)

	var audited audit.Result
	data, err := os.ReadFile(first + "audit.json")
	wantWhole(t, first+"audit.json", &audited, errors.Join(err, json.Unmarshal(data, &audited)))

	decided, err := evidence.ReadVerdict(first + "evidence")
	wantWhole(t, first+"evidence/verdict.json", decided, err)
	stored, err = results.Read(first + "evidence")
	wantWhole(t, first+"evidence/results.json", stored, err)
}

func TestCommandsTakeWhatTheFirstReleaseStored(t *testing.T) {
	for want, args := range map[string][]string{
		"repeated-row-ids":             {"report", first + "run", "--out", t.TempDir()},
		"NO REGRESSION. 0 fixed":       {"diff", first + "baseline", first + "run"},
		"It is signed by the trusted ": {"verify", first + "evidence", "--seal-only", "--key", first + "signer.pub"},
	} {
		if output, status := executeArgs(args...); status != statusOK || !strings.Contains(output, want) {
			t.Errorf("%q ended with status %d, or without %q:\n%s", args, status, want, output)
		}
	}
}

func TestReleasedEvidenceOpensAsStoredAndApprovesNothing(t *testing.T) {
	unpacked := releasedEvidence(t)
	for dir, want := range map[string]string{
		first + "evidence":                    "no-go [s3://lake/t/metadata/00008.metadata.json]",
		filepath.Join(unpacked, "go"):         "go [sales.cities]",
		filepath.Join(unpacked, "no-go"):      "no-go [sales.cities]",
		filepath.Join(unpacked, "incomplete"): "incomplete [sales.cities]",
		filepath.Join(unpacked, "parts"):      "incomplete [sales.cities sales.orders]",
	} {
		// With no pages to render, an attempt to decide it again would fail.
		opened, err := evidence.Verify(dir, nil, "", nil)
		if err != nil {
			t.Fatal(err)
		}
		wantWhole(t, filepath.Join(dir, verdict.FileName), opened.Verdict, nil)
		if got := fmt.Sprint(opened.Verdict.Verdict, " ", opened.Record.TableNames()); got != want || !opened.Outdated {
			t.Errorf("%s: got %s, want %s under older rules", dir, got, want)
		}
		for _, part := range evidence.Parts(dir) {
			judged, err := results.Read(part)
			wantWhole(t, filepath.Join(part, results.FileName), judged, err)
			wantOutput(t, statusOK, []string{"report", part, "--out", t.TempDir()})
		}
		wantOutput(t, statusOK, []string{"verify", dir, "--seal-only"}, "The hashes match")
		for _, flags := range [][]string{nil, {"--table", opened.Record.Tables[0].Name, "--inventory", "unread.yaml"}} {
			args := append([]string{"verify", dir}, flags...)
			wantOutput(t, statusCannotSay, args, "needs a new rehearsal", "!does not hold")
		}
	}
	signed, parts := filepath.Join(unpacked, "go"), filepath.Join(unpacked, "parts")
	wantOutput(t, statusCannotSay, []string{"verify", signed, "--key", second + "signer.pub"}, "the trusted key")
	wantOutput(t, statusBadInput, []string{"merge", parts, "--out", t.TempDir()}, "rehearse again")
	resume := []string{"rehearse", newTestLake(t).inventory(citiesTeam), "--resume", "--out", parts}
	wantOutput(t, statusBadInput, resume, "rehearse again")
	wantOutput(t, statusOK, []string{"verify", parts, "--seal-only"})
}

const citiesTeam = `tables: [sales.cities]
upgrade-by: notebooks
consumers: [{name: notebooks, engine: iceberg-go, does: [read]}]
`

func TestConfirmAndAuditUseReleasedEvidence(t *testing.T) {
	unpacked, l := releasedEvidence(t), newTestLake(t)
	approved, err := evidence.ReadVerdict(filepath.Join(unpacked, "go"))
	if err != nil {
		t.Fatal(err)
	}
	cities, file := l.add("sales.cities", 2), l.inventory(citiesTeam)
	cities.Meta["table-uuid"] = approved.Tables[0].UUID
	cities.Save()
	audit := []string{
		"audit", "sales.cities", "--config", file,
		"--state", filepath.Join(t.TempDir(), "state.json"), "--evidence", filepath.Join(unpacked, "go"),
	}
	wantOutput(t, statusOK, audit)
	cities.Upgrade()
	if output, _ := executeArgs(audit...); !strings.Contains(output, "1 table") || strings.Contains(output, "no GO") {
		t.Error(output)
	}
	for folder, want := range map[string]string{
		"go": "Its verdict was GO", "no-go": "its verdict was NO-GO", "parts": "its verdict was INCOMPLETE",
	} {
		output, _ := executeArgs("confirm", filepath.Join(unpacked, folder), "--inventory", file, "--table", "*.cities")
		if !strings.Contains(output, want) {
			t.Errorf("%s: want %q:\n%s", folder, want, output)
		}
	}
}

func TestTheSecondReleasesOtherFilesOpen(t *testing.T) {
	surveyed, err := fleet.Read(second + "survey")
	wantWhole(t, second+"survey/survey.json", surveyed, err)

	for folder, status := range map[string]int{"confirmation": statusCannotSay, "failed-confirmation": statusFindings} {
		confirmed, _, err := confirm.Verify(second+folder, nil)
		wantWhole(t, filepath.Join(second, folder, confirm.FileName), confirmed, err)
		wantOutput(t, status, []string{"verify", second + folder}, "The hashes match")
	}

	// The table is gone from this lake, so the warning can come only from the state.
	stored, _ := os.ReadFile(second + "audit-state.json")
	state := writeProbeFile(t, filepath.Join(t.TempDir(), "state.json"), string(stored))
	output, _ := executeArgs(
		"audit", "sales.cities", "--config", newTestLake(t).inventory(citiesTeam), "--state", state,
	)
	if !strings.Contains(output, "half-null-filter") {
		t.Error(output)
	}
}
