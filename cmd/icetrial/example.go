package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/fixtures"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/rehearsal"
	"github.com/icetrial/icetrial/internal/rehearsal/example"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/report/publish"
	"github.com/icetrial/icetrial/internal/report/text"
	"github.com/icetrial/icetrial/internal/stack"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

func newExampleCommand() *cobra.Command {
	var out string
	var rehearseNow, noJobs bool
	cmd := &cobra.Command{
		Use:   "example",
		Short: "Build example tables to rehearse on, with no account",
		Long: `Start a store and a catalog, build v2 tables there, and write an inventory for them.
The tables are removed when this command ends.`,
		Example: `  icetrial example --rehearse
  icetrial example
  icetrial rehearse results/example/inventory.yaml    # in another terminal`,
		Args: cobra.NoArgs,
	}
	flags := &stackFlags{}
	flags.addRuntimeFlag(cmd)
	cmd.Flags().
		StringVar(&out, "out", filepath.Join("results", "example"), "the `DIR` for inventory.yaml, its jobs and the logs")
	cmd.Flags().BoolVar(&rehearseNow, "rehearse", false, "rehearse their upgrade at once, and end with its verdict")
	cmd.Flags().BoolVar(&noJobs, "no-jobs", false, "leave out the dbt model and the Python job, which need a sandbox")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		services, err := flags.Resolve()
		if err != nil {
			return err
		}
		services.Options.Engines = services.Options.Engines[:2]
		file := filepath.Join(out, "inventory.yaml")
		if _, err := os.Stat(file); err == nil {
			return pipeline.BadInput(
				errors.New(
					file + " exists already; stop the example that serves it, remove it, or name another folder with --out",
				),
			)
		}
		inventoryOf := example.Inventory
		if noJobs {
			inventoryOf = func(s *stack.Stack) []byte { return example.WithoutJobs(example.Inventory(s)) }
		} else if err := example.WriteJobs(out); err != nil {
			return err
		}
		if rehearseNow {
			if services.Options.Later, err = enginesOf(inventoryOf(nil), file, flags.ServiceChoice); err != nil {
				return err
			}
		}
		build := func(running *pipeline.Running) ([]byte, error) {
			if err := example.Build(cmd.Context(), running.Stack, running.Participants, fixtures.Files()); err != nil {
				return nil, err
			}
			// The rehearsal starts engines of its own, and needs the memory. One stays, to follow the runbook with.
			spent := services.EngineIDs()
			if !rehearseNow {
				spent = spent[1:]
			}
			for _, id := range spent {
				if err := running.Service(id).Kill(); err != nil {
					return nil, err
				}
			}
			content, first := inventoryOf(running.Stack), running.Engines[0]
			if !rehearseNow {
				byHand := strings.Replace(engines.ByHand(first), "TOKEN", first.Token, 1)
				content = append(content, "\n# To change the tables yourself: "+byHand+"\n"...)
			}
			return content, nil
		}
		ctx, stop := context.WithCancel(cmd.Context())
		defer stop()
		return services.Serve(ctx, cmd.ErrOrStderr(), file, build, func(*pipeline.Running) error {
			if rehearseNow {
				defer stop()
				options := *addRigFlags(&cobra.Command{})
				return rehearse(
					cmd,
					&rehearsal.Request{
						Options:   options,
						Services:  flags.ServiceChoice,
						Inventory: file,
						Pages:     publish.Evidence,
					},
				)
			}
			out := text.NewPrinter(cmd.OutOrStdout())
			out.Say(
				"\nThe example's tables are ready. In another terminal:\n\n  icetrial rehearse %v",
				shellescape.Quote(file),
			)
			out.Say("\nCtrl-C removes them.")
			return out.Flush()
		})
	}
	return cmd
}

// enginesOf returns those that a rehearsal would start, for an inventory that is not yet in its file.
func enginesOf(content []byte, file string, choice pipeline.ServiceChoice) ([]stack.Spec, error) {
	root, err := yamlfile.Parse(file, content)
	if err != nil {
		return nil, err
	}
	inv, err := inventory.FromYAML(root, filepath.Dir(file))
	if err != nil {
		return nil, pipeline.BadInput(err) // one of its jobs has been edited
	}
	team, err := rehearsal.Resolve(inv, choice)
	if err != nil {
		return nil, err
	}
	return team.Specs(), nil
}
