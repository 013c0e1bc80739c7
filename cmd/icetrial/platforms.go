package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/internal/hosted/platform"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/report/text"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

func newPlatformsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "platforms [NAME]",
		Short: "List the hosted platforms, or print one's documented limits as a file to edit",
		Long: `List the platforms that icetrial cannot start, with the details that an inventory can give for each.
With NAME, print that platform's file. What it says comes from documentation, and was not measured.`,
		Example: "  icetrial platforms\n  icetrial platforms redshift > redshift.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			set, err := engines.Platforms()
			if err != nil {
				return err
			}
			if len(args) == 1 {
				p, _, err := set.Find(args[0])
				if err != nil {
					return pipeline.BadInput(err)
				}
				_, err = cmd.OutOrStdout().Write(p.Text)
				return err
			}
			out := text.NewPrinter(cmd.OutOrStdout())
			out.Say("PLATFORM\tDOCUMENTED\tLIMITS\tDETAILS")
			for _, name := range set.Names() {
				p := set[name]
				out.Say("%v\t%v\t%v\t%v", name, p.AsOf, len(p.Limits),
					strings.Join(slices.Sorted(maps.Keys(p.Details)), ", "))
			}
			return out.Flush()
		},
	}
}

func checkPlatform(_ string, root yamlfile.Node) (string, error) {
	p, err := platform.FromYAML(root)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf(
		"platform %s as of %s, with %s and %s",
		p.Name, p.AsOf, prose.Count(len(p.Limits), "limit"), prose.Count(len(p.Runbook), "runbook step"),
	), nil
}
