//go:build integration && nightly

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/verdict"
)

// verdictFor returns the verdict on a table for one consumer, which must end with the given status.
func verdictFor(t *testing.T, status int, source, table, consumer string) *verdict.Verdict {
	const format = "source: %s\ntables: [%q]\nneeds: [deletion-vectors]\n" +
		"retired: [spark, trino, pyiceberg, iceberg-go, unknown]\nconsumers: [{name: etl, %s}]\n"
	file := saved(t, "inventory.yaml", fmt.Sprintf(format, source, table, consumer))
	r := finish(t, command(t, "rehearse", file, "--runtime=process", "--out", t.TempDir()), status)
	t.Log(r.stdout)
	v, err := evidence.ReadVerdict(r.dir)
	must(t, err)
	return v
}

func TestAnOldSparkThatMergesAndDeletes(t *testing.T) {
	for engine, c := range map[string]struct {
		status int
		kind   verdict.Kind
	}{"spark@3.5.5+1.10.1": {1, verdict.SilentDamage}, "glue@5.1": {3, verdict.StandInFault}} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			table := withDeletes(t, "file://"+dir, 4, inFolder(t, dir))
			v := verdictFor(t, c.status, "{}", table, "engine: "+engine+", does: [read, merge, delete]")
			items := v.Tables[0].Items
			for _, fault := range []string{"vector-per-task", "merge-renumbers-rows"} {
				i := slices.IndexFunc(items, func(item verdict.Item) bool { return item.Known == fault })
				if i < 0 || items[i].Kind != c.kind || items[i].PassesFrom != "spark@3.5.5+1.10.2" {
					t.Errorf("%s is not named with the version that lifts it", fault)
				}
			}
			if items[0].Kind != c.kind || !strings.Contains(v.Summary, "spark@3.5.5+1.10.2") {
				t.Errorf("the summary is: %s", v.Summary)
			}
		})
	}
}

func TestATeamOnHive(t *testing.T) {
	uri := "thrift://" + started(t, "hive")
	properties := map[string]string{"type": "hive", "uri": uri, "warehouse": "file://" + t.TempDir()}
	makeTables(t, installed(t, "pyiceberg"), properties)
	source := fmt.Sprintf("{catalog: {type: hive, uri: %q}}", uri)
	v := verdictFor(t, 0, source, "sales.orders", "engine: spark, does: [read, insert]")
	consumers := v.Tables[0].Consumers
	if basis := consumers[len(consumers)-1].Basis; !strings.Contains(basis, "own client, on hive-catalog@") {
		t.Errorf("the catalog's verdict rests on: %s", basis)
	}
	for fault, c := range map[string]struct{ team, harmed string }{
		"no-v3-metadata": {
			"engine: spark, does: [insert]}, {name: upkeep, engine: pyiceberg, does: [expire-snapshots]", "upkeep",
		},
		// It leaves the rows right, and does its harm in the other engines that it trips.
		"drops-row-lineage": {"engine: spark@3.5.5+1.8.1, does: [insert]}, {name: bi, engine: spark, does: [read]", "bi"},
	} {
		t.Run(fault, func(t *testing.T) {
			items := verdictFor(t, 1, source, "sales.orders", c.team).Tables[0].Items
			broken := slices.ContainsFunc(items, func(item verdict.Item) bool {
				return strings.Contains(item.Summary, "spec (metadata-required-fields")
			})
			if !slices.ContainsFunc(items, func(item verdict.Item) bool {
				shows := item.Known == fault || broken
				return shows && item.Allows() == verdict.NoGo && slices.Contains(item.Consumers, c.harmed)
			}) {
				t.Errorf("it is not among %+v", items)
			}
		})
	}
}
