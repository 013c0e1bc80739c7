// Package internal_test holds the packages to the layout in docs/contributing/design.md.
package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/icetrial/icetrial/"

// layer is a stage of the program. Its packages may import each other, the base, and the layers that it uses.
type layer struct {
	name string
	// folders are given without internal/, and include those below them. The longest match places a package.
	folders, uses string
}

var layers = []layer{
	{"base", ". harness docker scenarios fixtures vocab prose fileformat yamlfile config secret progress " +
		"column fingerprint sqljob job sandbox values lists", ""},
	{"history", "history", ""},
	{"planning", "scenario model plan", ""},
	{"tables", "store catalog lake audit rehearsal/inventory", ""},
	{"team", "state team", "planning tables"},
	{"services", "stack", "tables"},
	{"trial", "trial", "history planning tables services"},
	{"judging", "judge known results", "history"},
	{"hosted", "hosted", "tables judging"},
	{"engines", "engines", "services hosted"},
	{"pipeline", "pipeline fuzz", "history planning tables services trial judging engines"},
	{"verdict", "verdict", "history tables team judging"},
	{"evidence", "record observe explain evidence", "history planning tables team judging hosted verdict"},
	{"search", "search", "planning tables team trial evidence"},
	{
		"rehearsal",
		"rehearsal",
		"history planning tables team services trial judging hosted engines pipeline verdict evidence search",
	},
	{"fleet", "fleet", "tables team services judging hosted engines pipeline verdict evidence rehearsal"},
	{"reports", "report", "history tables judging hosted verdict evidence fleet"},
	{"commands", "cmd e2e schemas", "*"},
}

// forbidden holds the limits that are narrower than a layer's.
var forbidden = map[string]string{
	// No engine that we start may reach the source.
	"rehearsal/source": "stack pipeline trial engines",
	// The model must stay independent of what it checks.
	"model":   "scenario plan yamlfile config",
	"history": "yamlfile config",
}

func within(pkg, folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") }

func layerOf(pkg string) (found layer) {
	longest := 0
	for _, l := range layers {
		for _, folder := range strings.Fields(l.folders) {
			if within(pkg, folder) && len(folder) > longest {
				found, longest = l, len(folder)
			}
		}
	}
	return found
}

func allowed(from, to string) bool {
	for folder, banned := range forbidden {
		if within(from, folder) &&
			slices.ContainsFunc(strings.Fields(banned), func(b string) bool { return within(to, b) }) {
			return false
		}
	}
	importer, imported := layerOf(from), layerOf(to)
	uses := append(strings.Fields(importer.uses), "base", importer.name)
	return importer.uses == "*" || slices.Contains(uses, imported.name)
}

func TestImportsFollowTheLayers(t *testing.T) {
	checked := 0
	err := filepath.WalkDir("..", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := entry.Name()
		// Test helpers, such as trialtest, join layers as tests do.
		skipped := name == "testdata" || name == "bin" || strings.HasSuffix(name, "test") || name[0] == '.'
		if entry.IsDir() && skipped && file != ".." {
			return filepath.SkipDir
		}
		if !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return nil
		}
		dir, _ := filepath.Rel("..", filepath.Dir(file))
		from := strings.TrimPrefix(filepath.ToSlash(dir), "internal/")
		if layerOf(from).name == "" {
			t.Errorf("%s is in no layer; place it here and in docs/contributing/design.md", from)
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range parsed.Imports {
			to, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
			if !ours {
				continue
			}
			checked++
			if to := strings.TrimPrefix(to, "internal/"); !allowed(from, to) {
				t.Errorf("%s (%s) must not import %s (%s)", file, layerOf(from).name, to, layerOf(to).name)
			}
		}
		return nil
	})
	if err != nil || checked < 100 {
		t.Fatalf("%d imports were checked: %v", checked, err)
	}
}

func TestTheLayersRunOneWay(t *testing.T) {
	earlier := []string{"*"}
	for _, l := range layers {
		for _, used := range strings.Fields(l.uses) {
			if !slices.Contains(earlier, used) {
				t.Errorf("%s uses %s, which does not come before it", l.name, used)
			}
		}
		earlier = append(earlier, l.name)
	}
	for _, pair := range []string{"history results", "trial judge", "judge lake", "hosted/probe rehearsal", "search known", "team known", "rehearsal/source stack"} {
		if from, to, _ := strings.Cut(pair, " "); allowed(from, to) {
			t.Errorf("%s may import %s", from, to)
		}
	}
}
