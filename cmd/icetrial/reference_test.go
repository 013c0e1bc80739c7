package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/icetrial/icetrial/internal/prose"
)

var update = flag.Bool("update", false, "write docs/commands.md again")

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	if *update {
		err = os.WriteFile(path, []byte(want), 0o644)
	} else if err == nil && string(got) != want {
		err = fmt.Errorf("%s is out of date; run go test ./cmd/icetrial -run Docs -update", path)
	}
	if err != nil {
		t.Error(err)
	}
}

func runnable(parent *cobra.Command) (all []*cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.HasSubCommands() {
			all = append(all, runnable(cmd)...)
		} else {
			all = append(all, cmd)
		}
	}
	return all
}

func flagItem(f *pflag.Flag) string {
	value, usage := pflag.UnquoteUsage(f)
	if f.DefValue != "" && !strings.Contains(" false 0 [] ", " "+f.DefValue+" ") {
		usage += " (default " + f.DefValue + ")"
	}
	return fmt.Sprintf("- `%s`: %s\n", strings.TrimSpace("--"+f.Name+" "+value), usage)
}

// A flag that several commands share is explained once, at the end.
func TestDocsHaveEachCommandsHelp(t *testing.T) {
	root := newRoot()
	uses, commonest, commands := map[string]int{}, map[string]string{}, runnable(root)
	for _, cmd := range commands {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			item := flagItem(f)
			uses[item]++
			if uses[item] > max(uses[commonest[f.Name]], 1) {
				commonest[f.Name] = item
			}
		})
	}
	page := "# Commands\n\n<!-- Written from the help by `go test ./cmd/icetrial -run Docs -update`. -->\n\n" +
		"`icetrial COMMAND --help` also has examples.\n"
	var shared string
	for _, cmd := range commands {
		var own string
		var others []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			item := flagItem(f)
			if commonest[f.Name] != item {
				own += item
				return
			}
			others = append(others, "`--"+f.Name+"`")
			if !strings.Contains(shared, item) {
				shared += item
			}
		})
		if others != nil {
			own += "- [Shared](#shared-flags): " + prose.List(others) + "\n"
		}
		about := strings.ReplaceAll(cmd.Long, "*", `\*`)
		if about == "" {
			about = cmd.Short + "."
		}
		page += fmt.Sprintf("\n## %s\n\n`%s`\n\n%s\n", strings.TrimPrefix(cmd.CommandPath(), "icetrial "),
			strings.TrimSuffix(cmd.UseLine(), " [flags]"), strings.TrimSpace(about+"\n\n"+own))
	}
	wantFile(t, "../../docs/commands.md", page+"\n## Shared flags\n\n"+shared)
}
