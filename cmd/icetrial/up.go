package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"github.com/icetrial/icetrial/engines"
)

func init() { commands = append(commands, newUpCommand) }

func newUpCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Keep a stack running, to query by hand or to attach runs to",
		Long: `Start the store, the catalog and the engines, and keep them until Ctrl-C. Their tables go with them.

Meanwhile DIR/attach.yaml, which only you can read, holds their addresses and secrets.
Give it to --config, and a run starts at once.`,
		Example: `  icetrial up
  icetrial run --config results/up/attach.yaml    # in another terminal`,
		Args: cobra.NoArgs,
	}
	flags := addStackFlags(cmd)
	cmd.Flags().StringVar(&out, "out", filepath.Join("results", "up"), "the `DIR` for attach.yaml and the logs")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		plan, err := flags.resolve()
		if err != nil {
			return err
		}
		if plan.options.Config.Store != nil {
			return badInput(errors.New("up starts a store and a catalog of its own, but the config file attaches to yours"))
		}
		release, err := claimFolder(out)
		if err != nil {
			return badInput(err)
		}
		defer release()
		running, err := plan.start(cmd, filepath.Join(out, "logs"), nil)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, running.Close()) }()
		dirs := slices.Concat(plan.options.Config.EnginesDir, flags.enginesDirs)
		for i := range dirs {
			if dirs[i], err = filepath.Abs(dirs[i]); err != nil {
				return err
			}
		}
		attach := filepath.Join(out, "attach.yaml")
		if err := writePrivate(attach, running.AttachConfig(dirs)); err != nil {
			return err
		}
		defer func() { _ = os.Remove(attach) }()
		if err := describeStack(cmd.OutOrStdout(), running, attach); err != nil {
			return err
		}
		<-cmd.Context().Done()
		return nil
	}
	return cmd
}

// claimFolder keeps two commands from writing to one folder.
func claimFolder(dir string) (release func(), err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	taken, err := lock.TryLock()
	if err == nil && !taken {
		err = fmt.Errorf("another icetrial is using %s; give this one another --out", dir)
	}
	return func() { _ = lock.Close() }, err
}

// writePrivate makes the file appear whole, and never readable by others.
func writePrivate(path string, content []byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".attach")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func describeStack(w io.Writer, running *runningStack, attach string) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	say := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format+"\n", args...) }
	say("\nThe stack is up, in the %s runtime. KEY, SECRET and TOKEN are in %s.\n", running.Runtime, attach)
	say("  store\tAWS_ACCESS_KEY_ID=KEY AWS_SECRET_ACCESS_KEY=SECRET aws --endpoint-url %s s3 ls %s/", running.Store.Endpoint, running.Store.Location())
	say("  catalog\tcurl --oauth2-bearer TOKEN %s/v1/namespaces", running.Catalog.URL)
	for i, engine := range running.Engines {
		say("  %s\t%s", running.participants[i].ID(), engines.ByHand(engine))
	}
	say("\nRun against it:  icetrial run --config '%s'\nStop it:         Ctrl-C", strings.ReplaceAll(attach, "'", `'\''`))
	return out.Flush()
}
