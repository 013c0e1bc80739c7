//go:build integration && nightly

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// docBlock matches a console block, or a block whose first line names the file to save it as or to add it to.
var docBlock = regexp.MustCompile("(?s)```(?:(?:yaml|python)\n# (?:add to )?(\\S+\\.(?:yaml|py))|console)\n(.*?)```")

// Each page starts in an empty folder, apart from the example's inventory if it speaks of that.
func TestFollowTheDocs(t *testing.T) {
	example := serveTheExample(t)
	// The walk-through comes last, as it upgrades one of the example's tables.
	for _, name := range strings.Fields(
		"results scenarios new-version ci config runtimes engines hosted sources audit logs " +
			"rehearse incomplete evidence lake walkthrough",
	) {
		t.Run(name, func(t *testing.T) {
			page, err := os.ReadFile("../docs/" + name + ".md")
			must(t, err)
			dir := t.TempDir()
			if strings.Contains(string(page), "`icetrial example` serving") {
				must(t, os.CopyFS(dir, os.DirFS(example)))
			}
			if followPage(t, dir, string(page)) == 0 {
				t.Error("it shows no command with its output")
			}
		})
	}
}

func serveTheExample(t *testing.T) (dir string) {
	dir = t.TempDir()
	example := command(t, "example", "--no-jobs", "--runtime=process", "--out", filepath.Join(dir, "results/example"))
	example.Cancel = func() error { return example.Process.Signal(os.Interrupt) }
	awaitLine(t, example, "tables are ready")
	t.Cleanup(func() { _ = example.Wait() })
	return dir
}

func followPage(t *testing.T, dir, page string) (commands int) {
	for _, block := range docBlock.FindAllStringSubmatch(page, -1) {
		if block[1] != "" {
			file, text := filepath.Join(dir, block[1]), []byte(block[2])
			if strings.Contains(block[0], "# add to ") {
				before, err := os.ReadFile(file)
				must(t, err)
				text = append(before, text...)
			}
			must(t, os.WriteFile(file, text, 0o600))
			if filepath.Ext(file) == ".yaml" {
				runShown(t, dir, "icetrial validate "+block[1], []string{"...: ok..."})
			}
			continue
		}
		for _, shown := range strings.Split("\n"+strings.TrimSpace(block[2]), "\n$ ")[1:] {
			lines := strings.Split(shown, "\n")
			runShown(t, dir, lines[0], lines[1:])
			commands++
		}
	}
	return commands
}

// runShown wants each shown line to be printed, in order. A command that shows none must succeed.
func runShown(t *testing.T, dir, line string, shown []string) {
	if slices.Contains([]string{"run", "rehearse", "compare", "doctor", "list"}, strings.Fields(line)[1]) {
		line += " --runtime=process"
	}
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"))
	output, err := cmd.CombinedOutput()
	if err != nil && len(shown) == 0 {
		t.Fatalf("%s: %v\n%s", line, err, output)
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	printed := strings.Split(string(output), "\n")
	for _, want := range shown {
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(squeeze(want)), `\.\.\.`, ".*") + "$")
		at := slices.IndexFunc(printed, func(got string) bool { return pattern.MatchString(squeeze(got)) })
		if at < 0 {
			t.Errorf("%s did not print\n%s\nin its place in\n%s", line, want, output)
			return
		}
		printed = printed[at+1:]
	}
}
