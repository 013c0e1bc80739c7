package main

import (
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/plan"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
	"github.com/icetrial/icetrial/scenarios"
)

// stackFlags are the flags of every command that starts or installs services.
type stackFlags struct{ pipeline.ServiceChoice }

func (f *stackFlags) addRuntimeFlag(cmd *cobra.Command) {
	cmd.Flags().
		StringVar(&f.Runtime, "runtime", "", "where services run: process, docker, or auto, which prefers process (default auto)")
	_ = cmd.RegisterFlagCompletionFunc(
		"runtime",
		cobra.FixedCompletions(config.Runtimes, cobra.ShellCompDirectiveNoFileComp),
	)
}

func addStackFlags(cmd *cobra.Command) *stackFlags {
	f := &stackFlags{}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.Engines, "engine", nil,
		"an engine, as `NAME[@VERSION]`; repeatable (default: those in --config, or else the default ones)")
	f.addRuntimeFlag(cmd)
	flags.StringVar(&f.Config, "config", "", "a `FILE` with your own settings, images and running services")
	flags.StringArrayVar(&f.EnginesDirs, "engines-dir", nil, "a `DIR` with engines of your own; repeatable")
	// These fail only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("engine", f.completeEngine)
	_ = cmd.MarkFlagFilename("config", "yaml", "yml")
	_ = cmd.MarkFlagDirname("engines-dir")
	return f
}

func (f *stackFlags) addCatalogFlag(cmd *cobra.Command) *stackFlags {
	const usage = "the catalog to start, as `TYPE[@VERSION]`: " +
		"rest, or hive, glue or sql, where each engine uses its own client (default rest)"
	cmd.Flags().StringVar(&f.CatalogType, "catalog-type", "", usage)
	_ = cmd.RegisterFlagCompletionFunc(
		"catalog-type",
		cobra.FixedCompletions(vocab.CatalogTypes, cobra.ShellCompDirectiveNoFileComp),
	)
	return f
}

func (f *stackFlags) completeEngine(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	registry, err := engines.Load(f.EnginesDirs...)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	var names []string
	for _, engine := range registry.All() {
		names = append(names, cobra.CompletionWithDesc(engine.Name, engine.About))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func addPlanFlags(cmd *cobra.Command) *pipeline.CaseChoice {
	f := &pipeline.CaseChoice{}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Scenarios, "scenario", nil,
		"a built-in scenario or tag, a file or a folder, as `NAME|FILE|DIR`; repeatable")
	flags.StringSliceVar(&f.Roles, "role", nil, "limit a role to an engine, as `ROLE=ENGINE`; repeatable")
	flags.StringVar(&f.Profile, "profile", "", "quick, standard or full (default quick, or standard with --scenario)")
	flags.StringVar(&f.Shard, "shard", "", "run only part `I/N` of the plan; merge joins the parts")
	_ = cmd.RegisterFlagCompletionFunc(
		"profile",
		cobra.FixedCompletions(plan.Profiles, cobra.ShellCompDirectiveNoFileComp),
	)
	_ = cmd.RegisterFlagCompletionFunc(
		"scenario",
		func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			all, _ := scenario.Library(scenarios.Files())
			var names []string
			for _, s := range all {
				names = append(names, cobra.CompletionWithDesc(s.Name, s.About))
			}
			return names, cobra.ShellCompDirectiveDefault
		},
	)
	return f
}

// addRigFlags adds the flags of every command that puts engines through steps.
func addRigFlags(cmd *cobra.Command) *pipeline.Options {
	f := &pipeline.Options{Version: buildVersion()}
	flags := cmd.Flags()
	flags.StringVar(&f.Out, "out", "", "the `DIR` for results, history, logs and reports (default results/DATE-TIME)")
	flags.IntVar(&f.Jobs, "jobs", min(3*runtime.GOMAXPROCS(0), 24), "how many steps run at once")
	flags.Lookup("jobs").DefValue = "3 for each core, up to 24"
	flags.DurationVar(&f.Timeout, "timeout", 3*time.Minute, "an engine's time limit for one statement")
	_ = cmd.MarkFlagDirname("out")
	return f
}
