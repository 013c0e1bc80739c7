//go:build integration

package stack

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/icetrial/icetrial/internal/config"
)

func init() {
	// The real store, installed into $ICETRIAL_CACHE, beside a mock catalog.
	roles["store"] = func() {
		s, err := Start(context.Background(), Options{
			Runtime:  "process",
			Config:   config.File{Catalog: &config.Catalog{URL: os.Getenv("TEST_MOCK")}},
			Progress: func(_, text string, _ bool) { fmt.Println(text) },
		})
		if err == nil {
			fmt.Println("healthy:", s.Healthy(context.Background()), "as root:", os.Getuid() == 0)
			if filler := os.Getenv("TEST_FILL"); filler != "" {
				_ = exec.Command("cp", "--sparse=never", "/dev/zero", filler).Run()
				fmt.Println("once full:", s.Healthy(context.Background()))
			}
			err = s.Close()
		}
		fmt.Println("error:", err)
	}
}

func outputOf(t *testing.T, cmd *exec.Cmd, env ...string) string {
	t.Helper()
	cmd.Env = append(append(os.Environ(), "TEST_ROLE=store", "TEST_MOCK="+mockServices(t).Catalog.URL), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}
	return string(output)
}

func TestOrdinaryUserInstallsAndRepairsInAPathWithSpaces(t *testing.T) {
	// Not t.TempDir, whose parent another user cannot enter.
	home, err := os.MkdirTemp("", "a usér's home")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(home)) })
	program := filepath.Join(home, "harness")
	check(t, os.WriteFile(program, []byte(contentOf(t, os.Args[0])), 0o755))
	var user *syscall.Credential
	if os.Getuid() == 0 {
		user = &syscall.Credential{Uid: 65534, Gid: 65534}
		check(t, os.Chown(home, 65534, 65534))
	}
	start := func(env ...string) string {
		cmd := exec.CommandContext(t.Context(), program)
		cmd.Dir, cmd.SysProcAttr = home, &syscall.SysProcAttr{Credential: user}
		output := outputOf(t, cmd, append(env, "HOME="+home, "XDG_CACHE_HOME=", "ICETRIAL_CACHE=")...)
		if !strings.HasSuffix(output, "healthy: <nil> as root: false\nerror: <nil>\n") {
			t.Fatal(output)
		}
		return output
	}
	start()
	warm := start("HTTP_PROXY=http://127.0.0.1:1", "HTTPS_PROXY=http://127.0.0.1:1")
	if strings.Contains(warm, "installing") {
		t.Errorf("with no network, a second start says:\n%s", warm)
	}
	binaries, _ := filepath.Glob(filepath.Join(home, ".cache/icetrial/installs/*/env/bin/minio"))
	if len(binaries) != 1 {
		t.Fatalf("the cache holds %v", binaries)
	}
	check(t, os.Truncate(binaries[0], 1000))
	if repaired := start(); !strings.Contains(repaired, "damaged at env/bin/minio") {
		t.Error(repaired)
	}
}

func TestFullDiskIsNamedInAnInstallAndInARun(t *testing.T) {
	if output, err := exec.Command("unshare", "--map-root-user", "--mount", "true").CombinedOutput(); err != nil {
		t.Skipf("skipped: cannot make a mount namespace for a small disk: %v: %s", err, output)
	}
	dir := t.TempDir()
	output := outputOf(t, exec.CommandContext(
		t.Context(),
		"unshare",
		"--map-root-user",
		"--mount",
		"bash",
		"-ec",
		`mount -t tmpfs -o size=40m small "$1"; "$0"; echo ===; mount -o remount,size=1500m "$1"; TEST_FILL="$1/filler" "$0"`,
		os.Args[0],
		dir,
	), "ICETRIAL_CACHE="+dir)
	full, roomy, _ := strings.Cut(output, "===\n")
	if !strings.Contains(full, "the disk that holds "+dir+" is full") || !strings.Contains(roomy, "healthy: <nil>") ||
		!strings.Contains(roomy, "once full: the disk that holds") {
		t.Error(output)
	}
}
