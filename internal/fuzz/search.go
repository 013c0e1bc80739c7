package fuzz

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/fileformat"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/plan"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

// Search is a time-limited search on real engines.
type Search struct {
	Seed     uint64
	Duration time.Duration
	// Strict ignores the known failures, and so finds them again.
	Strict bool
	// Until, if set, is the outcome whose first failure ends the search.
	Until   string
	Like    *Like
	NewInV3 bool
}

// Run searches, writes a scenario file for each new failure, and runs those once more with their v2 controls.
// It returns that run, or nil if it found nothing. An error means that the search cannot vouch for what it tried.
func (s Search) Run(
	ctx context.Context, choice pipeline.ServiceChoice, o pipeline.Options, out, status io.Writer,
) (*pipeline.Judged, error) {
	if s.Until != "" && !results.Outcome(s.Until).Fails() {
		return nil, pipeline.BadInput(errors.New(yamlfile.Unknown("failing outcome", s.Until, results.Failing())))
	}
	if s.Duration <= 0 {
		return nil, pipeline.BadInput(errors.New("--duration takes a time above zero, such as 10m"))
	}
	services, err := choice.Resolve()
	if err := errors.Join(err, o.Check()); err != nil {
		return nil, err
	}
	entries, err := services.Known()
	if err != nil {
		return nil, err
	}
	if s.Strict {
		entries = nil
	}
	release, err := pipeline.ClaimNew(o.Out)
	if err != nil {
		return nil, err
	}
	defer release()
	rig, err := services.StartRig(ctx, status, o, filepath.Join(o.Out, "logs"), entries)
	if err != nil {
		return nil, err
	}
	if rig.Unfit != "" {
		return nil, errors.Join(errors.New(rig.Unfit), rig.Close())
	}
	f := &Fuzzer{Seed: s.Seed, Trial: rig.Trial, Known: rig.Known, Like: s.Like, NewInV3: s.NewInV3}
	cases, err := s.find(ctx, f, filepath.Join(o.Out, "scenarios"), status)
	fmt.Fprintf(out, "Seed %d, up to history %d: %s judged, %d inconclusive.\n",
		s.Seed, f.Histories, prose.Count(f.Judged, "cell"), f.Inconclusive)
	fmt.Fprint(out, f.Coverage.String())
	for _, fault := range slices.Sorted(maps.Keys(f.SetAside)) {
		fmt.Fprintf(out, "Set aside as the known fault %s, by its trigger: %s.\n", fault,
			prose.Count(f.SetAside[fault], "failure"))
	}
	if err == nil {
		err = f.doubt(filepath.Join(o.Out, "inconclusive.yaml"))
	}
	if len(cases) == 0 {
		fmt.Fprintln(out, "It found no new failure.")
		return nil, errors.Join(err, rig.Close())
	}
	var found []*scenario.Scenario
	for _, c := range cases {
		found = append(found, c.Scenario)
	}
	run, runErr := rig.RunPlan(ctx, o.Out, rig.Header("fuzz", found), &plan.Plan{Cases: cases}, cases, nil)
	if runErr == nil && run.Results.Status != results.StatusFindings {
		runErr = errors.New("the failures that it found did not happen again, so they may be flaky")
	}
	return run, errors.Join(err, runErr)
}

// doubt returns why the search cannot vouch for all that it tried, and writes the first such history to a file.
func (f *Fuzzer) doubt(file string) error {
	if f.Doubt == nil {
		if f.Judged == 0 {
			return errors.New("no step was judged")
		}
		return nil
	}
	c := f.Doubt.Cell
	why := prose.Plain(fmt.Sprintf("%s's %s: %s %s", c.Engine, c.Operation, c.Detail, c.Error))
	return errors.Join(
		fmt.Errorf("some steps were inconclusive. The first ends %s. %s", file, strings.TrimSpace(why)),
		fileformat.Write(file, 0o666, fileformat.Content(f.Doubt.Draft.YAML())),
	)
}

var errFound = errors.New("found what --until asks for")

// find returns a case for each failure, whose scenario it has written to a file in dir.
func (s Search) find(ctx context.Context, f *Fuzzer, dir string, status io.Writer) ([]plan.Case, error) {
	limited, cancel := context.WithTimeout(ctx, s.Duration)
	defer cancel()
	began := time.Now()
	fmt.Fprintf(status, "Fuzzing with seed %d for %s.\n", s.Seed, s.Duration)
	var cases []plan.Case
	keep := func(failure Failure) error {
		for slices.ContainsFunc(cases, func(c plan.Case) bool { return c.Scenario.Name == failure.Draft.Name }) {
			failure.Draft.Name += "-again"
		}
		c, err := failure.Draft.Case()
		if err != nil {
			return err
		}
		c.Scenario.File = filepath.Join(dir, failure.Draft.Name+".yaml")
		if err := fileformat.Write(c.Scenario.File, 0o666, fileformat.Content(failure.Draft.YAML())); err != nil {
			return err
		}
		cases = append(cases, c)
		fmt.Fprintln(status, prose.Plain(fmt.Sprintf(
			"%4.0fs %s: %s; %s in %s",
			time.Since(began).Seconds(),
			failure.Cell.Outcome,
			judge.Summary(&failure.Cell),
			prose.Count(len(failure.Draft.Steps), "step"),
			c.Scenario.File,
		)))
		if string(failure.Cell.Outcome) == s.Until {
			return errFound
		}
		return nil
	}
	var err error
	for err == nil {
		err = f.Next(limited, keep)
	}
	if errors.Is(err, errFound) || errors.Is(err, context.DeadlineExceeded) {
		err = nil
	}
	return cases, pipeline.InterruptedOr(ctx, err)
}
