// Command icetrial tells whether a team's engines survive the upgrade of an
// Iceberg table from format v2 to v3, by running them.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/icetrial/icetrial/internal/lake/orc"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/rehearsal/source"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/stack/cache"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

// Exit statuses.
const (
	statusOK        = results.StatusOK
	statusFindings  = results.StatusFindings
	statusBadInput  = 2
	statusCannotSay = results.StatusCannotSay
)

// exitError ends the program with a status. Its cause, if any, is printed.
type exitError struct {
	status int
	cause  error
}

func (e *exitError) Error() string {
	if e.cause == nil {
		return fmt.Sprintf("exit status %d", e.status)
	}
	return e.cause.Error()
}

func (e *exitError) Unwrap() error { return e.cause }

// exitWith ends a command whose output has already said why.
func exitWith(status int) error {
	if status == statusOK {
		return nil
	}
	return &exitError{status: status}
}

func init() { cobra.EnableCommandSorting = false }

func main() { os.Exit(execute()) }

func execute() int {
	orc.Install = cache.PythonForORC
	root, started := newRoot(), false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		started = true
		return pipeline.BadInput(errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()))
	}
	err := root.ExecuteContext(interruptible())
	if err == nil {
		return statusOK
	}
	if exit := new(exitError); !errors.As(err, &exit) || exit.cause != nil {
		message := strings.ReplaceAll(err.Error(), context.Canceled.Error(), "interrupted")
		fmt.Fprintln(os.Stderr, "icetrial:", strings.TrimSpace(message))
	}
	if !started {
		return statusBadInput
	}
	return statusOf(err)
}

// How long a command has to wind up. A person at a terminal will not wait, and a job's runner kills by itself.
const (
	afterCtrlC = 1800 * time.Millisecond
	afterTerm  = time.Minute
)

// interruptible returns a context that a signal ends. The program then ends too, even if the command does not heed
// that. Its services notice, and their files are removed.
func interruptible() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		for received := range signals {
			first := ctx.Err() == nil
			cancel()
			grace := afterTerm
			if first && source.HasScratchTables() {
				fmt.Fprintln(
					os.Stderr,
					"\nicetrial: dropping its table in the scratch namespace; a second Ctrl-C would leave it",
				)
			} else if received == os.Interrupt {
				grace = afterCtrlC
			}
			time.AfterFunc(grace, func() {
				fmt.Fprintln(os.Stderr, "icetrial: interrupted before it could clean up. `icetrial report DIR` reads "+
					"what a run had recorded. Tables that it made in a catalog of yours may still be there.")
				os.Exit(statusCannotSay)
			})
		}
	}()
	return ctx
}

// statusOf returns the exit status for a command's error.
func statusOf(err error) int {
	var exit *exitError
	switch {
	case err == nil:
		return statusOK
	case errors.As(err, &exit):
		return exit.status
	case errors.As(err, new(pipeline.InputError)):
		return statusBadInput
	}
	return statusCannotSay
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "icetrial",
		Short: "Find out whether your engines survive an Iceberg v2 to v3 upgrade",
		Long: `icetrial rehearses the Iceberg v2 to v3 upgrade on copies of your tables, with real engines.
It also tests the engines themselves. Start with "icetrial example --rehearse".

Exit status: 0 GO, or nothing new; 1 NO-GO, or new findings; 2 bad input; 3 INCOMPLETE, or could not tell.`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(suggestFlag)
	// --help shows the commands in this order, grouped by the user's job.
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Decide on the upgrade of your tables:",
		newSurveyCommand(), newRehearseCommand(), newVerifyCommand(), newConfirmCommand(), newAuditCommand(),
		newInventoryCommand(), newExampleCommand())
	group("Check hosted platforms:", newPlatformsCommand(), newProbeCommand())
	group("Test engines on built-in or random scenarios:",
		newRunCommand(), newCompareCommand(), newFuzzCommand(), newListCommand())
	group("Work with stored runs:", newReportCommand(), newDiffCommand(), newMergeCommand(), newBaselineCommand())
	group("Manage the services on this machine:",
		newDoctorCommand(), newPrepareCommand(), newUpCommand(), newCleanCommand())
	group("Check your own files and adapters:", newValidateCommand(), newCheckAdapterCommand())
	root.AddCommand(newVersionCommand())
	return root
}

func suggestFlag(cmd *cobra.Command, err error) error {
	unknown := new(pflag.NotExistError)
	if !errors.As(err, &unknown) {
		return err
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
	return errors.New(yamlfile.Unknown("flag", "--"+unknown.GetSpecifiedName(), names))
}
