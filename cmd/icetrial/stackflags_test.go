package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func runStackCommand(ctx context.Context, args ...string) (output string, status int) {
	var out strings.Builder
	root := newRoot()
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(&out)
	err := root.ExecuteContext(ctx)
	if err == nil {
		return out.String(), statusOK
	}
	return out.String() + err.Error(), statusOf(err)
}

func TestStackCommandsRefuseBadInputBeforeTouchingTheCache(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("ICETRIAL_CACHE", filepath.Join(dir, "cache"))
	for _, command := range []string{"doctor", "prepare", "up"} {
		for flag, want := range map[string]string{
			"--runtime=proces":             `did you mean "process"?`,
			"--engine=no-such-thing@1":     `unknown engine "no-such-thing"`,
			"--config=" + dir + "/no.yaml": "no.yaml: no such file",
			"--engines-dir=" + dir:         "holds no engine",
		} {
			output, status := runStackCommand(t.Context(), command, flag)
			if status != statusBadInput ||
				!strings.Contains(output, want) {
				t.Errorf("%s %s gives status %d: %s", command, flag, status, output)
			}
		}
	}
	if made, _ := os.ReadDir(dir); len(made) > 0 {
		t.Errorf("they made %v", made)
	}
}

func TestDoctorSaysWhatToInstall(t *testing.T) {
	t.Setenv("ICETRIAL_CACHE", t.TempDir())
	t.Setenv("PATH", "")
	output, status := runStackCommand(t.Context(), "doctor", "--runtime=process")
	if status != statusCannotSay || !strings.Contains(output, "micromamba on PATH") ||
		!strings.Contains(output, "not installed yet") {
		t.Errorf("status %d: %s", status, output)
	}
}

func TestCleanRemovesOnlyWhatIsOursAndAskedFor(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("ICETRIAL_CACHE", cache)
	folders := []string{
		"runs/abcdefgh2345",
		"installs/a-1-0123456789ab",
		"runs/notes",
		"installs/notes",
		"downloads/holiday",
	}
	for _, folder := range folders {
		if err := os.MkdirAll(filepath.Join(cache, folder), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		flags, says string
		gone        int
	}{
		{"--dry-run --installs", "would remove install", 0},
		{"", "removed scratch", 1},
		{"--installs --downloads", "removed install", 2},
		{"--installs --downloads", "Nothing to remove.", 2},
	} {
		output, status := runStackCommand(t.Context(), strings.Fields("clean "+c.flags)...)
		if status != statusOK || !strings.Contains(output, c.says) {
			t.Errorf("clean %s gives status %d: %s", c.flags, status, output)
		}
		for i, folder := range folders {
			if _, err := os.Stat(filepath.Join(cache, folder)); (err != nil) != (i < c.gone) {
				t.Errorf("after clean %s, %s: %v", c.flags, folder, err)
			}
		}
	}
}
