package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

// fileKind is a kind of file that users write, told by any of its own top-level keys.
type fileKind struct {
	keys []string
	// check returns a description of a sound file.
	check func(path string, root yamlfile.Node) (string, error)
}

// fileKinds is tried in order. A file of no kind is taken for a scenario.
var fileKinds = []fileKind{
	{keys: []string{"steps", "columns"}, check: checkScenario},
	{keys: []string{"tables", "consumers"}, check: checkInventory},
	{keys: []string{"as-of", "limits", "dialect"}, check: checkPlatform},
	{keys: []string{"failures"}, check: func(_ string, root yamlfile.Node) (string, error) {
		entries, err := known.FromYAML("", root)
		return prose.Count(len(entries), "known failure"), err
	}},
	{
		keys: []string{"engines", "engines-dir", "catalog", "store", "storage", "docker", "runtime", "ca-bundle"},
		check: func(path string, _ yamlfile.Node) (string, error) {
			_, err := pipeline.ServiceChoice{Config: path}.Resolve()
			return "a config file", err
		},
	},
}

func checkScenario(_ string, root yamlfile.Node) (string, error) {
	s, err := scenario.FromYAML(root)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf(
		"scenario %s, with %s and %s",
		s.Name, prose.Count(len(s.Steps), "step"), prose.Count(len(s.Roles()), "role"),
	), nil
}

func newValidateCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "validate FILE...",
		Short:   "Check scenario, config, inventory, platform and known.yaml files",
		Example: "  icetrial validate my-scenario.yaml\n  icetrial validate scenarios/",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			var faults []error
			for _, path := range paths {
				files, err := scenario.Files(path)
				faults = append(faults, err)
				for _, file := range files {
					about, err := validate(file)
					faults = append(faults, err)
					if err == nil {
						fmt.Fprintln(cmd.OutOrStdout(), prose.Plain(file+": ok: "+about))
					}
				}
			}
			return pipeline.BadInput(errors.Join(faults...))
		},
	}
}

func validate(path string) (string, error) {
	root, err := yamlfile.Read(path)
	if err != nil {
		return "", err
	}
	entries, _ := root.Entries()
	for _, kind := range fileKinds {
		if slices.ContainsFunc(entries, func(e yamlfile.Entry) bool { return slices.Contains(kind.keys, e.Name) }) {
			return kind.check(path, root)
		}
	}
	return checkScenario(path, root)
}
