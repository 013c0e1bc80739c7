package baseline

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/icetrial/icetrial/internal/report/reporttest"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/results/diff"
)

func TestRunsThatAgreeGiveOneBaseline(t *testing.T) {
	first, _ := reporttest.Run(t)
	second, _ := reporttest.Run(
		t,
		"2wklxpixxi",
		"0123456789",
		"2026-12-25T",
		"2027-01-01T",
		"sha256:",
		"sha256:0",
		"/t4",
		"/t94",
		"process",
		"docker",
	)
	first.Run.Icetrial, second.Run.Icetrial = "v1.0.0-3-g0123abc", "v1.1.0"
	var stored [2][]byte
	for i, r := range []*results.Results{first, second} {
		dir := filepath.Join(t.TempDir(), "baseline")
		if err := Write(dir, From(r)); err != nil {
			t.Fatal(err)
		}
		stored[i], _ = os.ReadFile(filepath.Join(dir, FileName))
		b, err := results.Read(dir)
		if err != nil {
			t.Fatal(err)
		}
		if !b.Run.Started.Equal(r.Run.Started) || b.Run.Icetrial != r.Run.Icetrial {
			t.Errorf("the baseline of %+v is of %+v", r.Run, b.Run)
		}
		if d := diff.Runs("baseline", b, "run", r); len(d.Changes) > 0 || d.Compared == 0 {
			t.Errorf("a run differs from its own baseline: %+v", d)
		}
	}
	if !bytes.Equal(stored[0], stored[1]) {
		t.Error("the baselines differ")
	}
	if first.Cell(reporttest.SiblingVector).Unexpected == nil {
		t.Error("making a baseline changed the run")
	}
}
