//go:build integration && nightly

package fuzz

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"
	"time"

	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/lake/orc"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/stack/cache"
)

// BenchmarkRediscover withholds some known faults, and times how soon each seed finds and shrinks them.
// A fault that a seed does not find in the time has no figure.
func BenchmarkRediscover(b *testing.B) {
	orc.Install = cache.PythonForORC
	faults := []string{"date-promotion", "date-defaults", "filtered-row-ids"}
	for seed := uint64(1); seed <= 5; seed++ {
		b.Run(fmt.Sprint("seed-", seed), func(b *testing.B) {
			for fault, took := range rediscover(b, seed, faults, 20*time.Minute) {
				b.ReportMetric(took.Seconds(), "s-to-"+fault)
			}
		})
	}
}

func rediscover(b *testing.B, seed uint64, faults []string, limit time.Duration) map[string]time.Duration {
	must := func(err error) {
		b.Helper()
		if err != nil {
			b.Fatal(err)
		}
	}
	services, err := pipeline.ServiceChoice{Runtime: "process"}.Resolve()
	must(err)
	entries, err := services.Known()
	must(err)
	rig, err := services.StartRig(b.Context(), io.Discard, pipeline.Options{Jobs: 6, Timeout: 3 * time.Minute},
		"", entries)
	must(err)
	defer func() { must(rig.Close()) }()
	if rig.Unfit != "" {
		b.Fatal(rig.Unfit)
	}

	f := &Fuzzer{Seed: seed, Trial: rig.Trial}
	var withheld []known.Entry
	for _, e := range rig.Known {
		if slices.Contains(faults, e.ID) {
			withheld = append(withheld, e)
		} else {
			f.Known = append(f.Known, e)
		}
	}
	ctx, cancel := context.WithTimeout(b.Context(), limit)
	defer cancel()
	began, took := time.Now(), map[string]time.Duration{}
	// Each finding is printed whole, so that a reader can check that it is the fault that it was taken for.
	note := func(failure Failure) error {
		id := lookalike(withheld, failure.Draft, failure.Cell)
		if entry := known.Match(withheld, &failure.Cell); entry != nil {
			id = entry.ID
		}
		if _, before := took[id]; id != "" && !before {
			took[id] = time.Since(began)
		}
		_, roles := failure.Draft.roles()
		fmt.Printf("%4.0fs [%s] %s: %s %v\n%s\n%s\n", time.Since(began).Seconds(), id,
			failure.Cell.Outcome, judge.Summary(&failure.Cell), roles, failure.Cell.Error, failure.Draft.YAML())
		return nil
	}
	for err == nil && len(took) < len(faults) {
		err = f.Next(ctx, note)
	}
	if !errors.Is(err, context.DeadlineExceeded) {
		must(err)
	}
	fmt.Printf("%d histories, %d inconclusive cells %v\nSet aside: %v\n",
		f.Histories, f.Inconclusive, f.Doubt, f.SetAside)
	return took
}
