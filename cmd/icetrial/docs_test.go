package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/report/markdown"
	"github.com/icetrial/icetrial/internal/results"
)

var (
	// shownCommand matches a command at the start of a line, after any variables, up to a comment or the shell's own
	// syntax.
	shownCommand = regexp.MustCompile(`(?m)^\s*(?:- run: |\$ )?(?:\w+=\S* )*(?:\S*/)?(icetrial|make) +([^#|>;&\n]*)`)
	shownWord    = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\S)+`)
	placeholder  = regexp.MustCompile(`^[A-Z][A-Z/=@|_\[\].]*$|\$|\.\.\.`)
)

// shownCommands returns the commands in a text: whole ones from blocks, and mentions from Markdown's code spans.
func shownCommands(text string, markdown bool) (whole, mentions [][]string) {
	find := func(text string) (found [][]string) {
		for _, m := range shownCommand.FindAllStringSubmatch(strings.ReplaceAll(text, "\\\n", " "), -1) {
			words := shownWord.FindAllString(m[1]+" "+m[2], -1)
			for i := range words {
				words[i] = strings.Trim(words[i], `"'`)
			}
			found = append(found, words)
		}
		return found
	}
	for i, part := range strings.Split(text, "```") {
		if i%2 == 1 || !markdown {
			whole = append(whole, find(part)...)
			continue
		}
		for _, span := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(part, -1) {
			mentions = append(mentions, find(strings.ReplaceAll(span[1], "\n", " "))...)
		}
	}
	return whole, mentions
}

// checkShown parses a command as the real one would. A mention may leave out arguments and a flag's value.
func checkShown(words []string, whole bool, makefile string) error {
	if len(words) < 2 || placeholder.MatchString(words[1]) {
		return nil
	}
	if words[0] == "make" {
		for _, target := range words[1:] {
			if !strings.Contains(target, "=") && !strings.Contains(makefile, "\n"+target+":") {
				return fmt.Errorf("the Makefile has no target %s", target)
			}
		}
		return nil
	}
	root := newRoot()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	cmd, rest, err := root.Find(words[1:])
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	err = cmd.Flags().ParseAll(rest, func(flag *pflag.Flag, value string) error {
		if flag.Changed = true; placeholder.MatchString(value) {
			return nil
		}
		return flag.Value.Set(value)
	})
	if help, _ := cmd.Flags().GetBool("help"); !whole || help || err != nil {
		if lacksValue := new(pflag.ValueRequiredError); errors.As(err, &lacksValue) && !whole {
			return nil
		}
		return err
	}
	return errors.Join(
		cmd.ValidateArgs(cmd.Flags().Args()),
		cmd.ValidateRequiredFlags(),
		cmd.ValidateFlagGroups(),
		checkNames(cmd),
	)
}

// checkNames looks up the profile and the built-in scenarios that a command names. A file of the reader's own cannot be
// checked.
func checkNames(cmd *cobra.Command) error {
	f := &pipeline.CaseChoice{}
	f.Profile, _ = cmd.Flags().GetString("profile")
	names, _ := cmd.Flags().GetStringArray("scenario")
	for _, name := range names {
		if !strings.ContainsAny(name, "./") {
			f.Scenarios = append(f.Scenarios, name)
		}
	}
	if f.Profile == "" && f.Scenarios == nil {
		return nil
	}
	_, err := f.Resolve()
	return err
}

func TestShownCommandsAreReal(t *testing.T) {
	makefile, err := os.ReadFile("../../Makefile")
	if err != nil {
		t.Fatal(err)
	}
	texts := pagesIn(t, "*.md", "docs/*.md", "docs/*/*.md", ".github/workflows/*.yml")
	for _, cmd := range newRoot().Commands() {
		texts["the help of "+cmd.Name()] = cmd.Example
	}
	checked := 0
	for where, text := range texts {
		whole, mentions := shownCommands(text, strings.HasSuffix(where, ".md"))
		for i, words := range append(whole, mentions...) {
			if checked++; checkShown(words, i < len(whole), string(makefile)) != nil {
				t.Errorf("%s shows %q: %v", where, strings.Join(words, " "),
					checkShown(words, i < len(whole), string(makefile)))
			}
		}
	}
	if checked < 50 {
		t.Errorf("only %d commands were found", checked)
	}
	for _, wrong := range []string{"icetrial rnu", "icetrial run --engin x", "icetrial diff one", "icetrial run --scenario nonesuch", "icetrial run --jobs many", "make nothing"} {
		if checkShown(strings.Fields(wrong), true, string(makefile)) == nil {
			t.Errorf("%q passes", wrong)
		}
	}
}

func TestTheReadmeShowsTheBaseline(t *testing.T) {
	const readme, dir = "../../README.md", "../../results/baseline"
	text, _ := os.ReadFile(readme)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && !strings.Contains(string(text), "<!-- compatibility") {
		t.Skip("there is neither a baseline nor a table")
	}
	r, err := results.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	if want, err := markdown.WithCompatibility(readme, r); err != nil || string(want) != string(text) {
		t.Errorf(
			"the compatibility table is out of date (%v); run: icetrial baseline results/baseline --readme README.md",
			err,
		)
	}
}
