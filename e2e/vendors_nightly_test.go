//go:build integration && nightly

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/icetrial/icetrial/internal/catalog/vendortest"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/verdict"
)

func TestEachVendorsCatalogShowsItsOwnClaim(t *testing.T) {
	real := bareStack(t)
	for _, v := range vendortest.Vendors {
		t.Run(v.Name, func(t *testing.T) {
			p := play(t, real, v)
			if v.Name == "Snowflake Horizon" {
				p.rehearse(
					t,
					1,
					p.Inventory()+plainTeam,
					once,
					"refuses iceberg-go@",
					"of an existing table is not allowed",
				)
				return
			}
			r := p.rehearse(t, 0, p.Inventory()+plainTeam, nil)
			if r.catalogClaim().Status != verdict.Shown || len(r.Waivers) > 0 {
				t.Error(r.stdout)
			}
			p.says(t, 0, []string{"verify", r.dir, "--inventory", saved(t, "today.yaml", p.Inventory()+plainTeam)})
		})
	}
}

func TestAFaultyCatalogGetsNoGo(t *testing.T) {
	real := bareStack(t)
	for want, fault := range map[string]vendortest.Behaviour{
		"so row ids will repeat":     vendortest.ForgetsNextRowID,
		"the table is at v2, not v3": vendortest.IgnoresUpgrade,
	} {
		t.Run(want, func(t *testing.T) {
			p := play(t, real, vendor("Polaris 1.7"), fault)
			r := p.rehearse(t, 1, p.Inventory()+plainTeam, once, want)
			r.expect(t, map[string]verdict.Kind{"catalog": verdict.SilentDamage})
		})
	}
}

func TestWithoutScratchTheSourceReceivesOnlyReads(t *testing.T) {
	p := play(t, bareStack(t), vendor("Lakekeeper"))
	inventory := strings.Replace(p.Inventory(), "    scratch: trials\n", "", 1) + plainTeam
	r := p.rehearse(t, 3, inventory, nil, "In source.catalog, set `scratch: NAMESPACE`")
	if changes := p.Changes(); len(changes) > 0 {
		t.Errorf("the source received %q", changes)
	}
	// The line that it asks for is all that GO lacks.
	p.rehearse(t, 0, p.Inventory()+plainTeam, []string{"--from", r.dir})
}

func TestCtrlCLeavesNothingInTheScratchNamespace(t *testing.T) {
	real := bareStack(t)
	for name, call := range map[string]string{"Glue's endpoint": vendortest.Commit, "Lakekeeper": vendortest.Create} {
		t.Run(name, func(t *testing.T) {
			var process atomic.Pointer[os.Process]
			// The request lands later than a command may otherwise take to end.
			interrupts := vendortest.Behaviour{Before: func(_ *vendortest.Front, x *vendortest.Exchange) {
				if x.Call != call {
					return
				}
				if running := process.Swap(nil); running != nil {
					_ = running.Signal(os.Interrupt)
					time.Sleep(3 * time.Second)
				}
			}}
			p := play(t, real, vendor(name), interrupts)
			cmd := p.rehearsal(t, p.Inventory()+plainTeam, once...)
			wait := start(t, cmd)
			process.Store(cmd.Process)
			if r := wait(); r.status != 3 || process.Load() != nil || !strings.Contains(r.stderr, "interrupted") {
				t.Errorf("status %d:\n%s%s", r.status, r.stderr, r.stdout)
			}
			if changes := fmt.Sprint(p.Changes()); !strings.Contains(changes, "DELETE /namespaces/trials/tables/") {
				t.Errorf("no table was dropped: %s", changes)
			}
			p.leftNothing(t)
		})
	}
}

func TestWhatACatalogRefusesCountsByWhoseDoingItIs(t *testing.T) {
	real := bareStack(t)
	const source = "tables: [sales.orders]\nretired: [iceberg-go, unknown]\n"
	hasColumn := func(text string) func(vendortest.Object) bool {
		return func(u vendortest.Object) bool { return strings.Contains(fmt.Sprint(u["schema"]), text) }
	}
	t.Run("today too, or in a form that is not needed", func(t *testing.T) {
		p := play(t, real, vendor("Databricks Unity"),
			vendortest.RefusesUpdate(hasColumn("timestamp_ns"), "No nanoseconds"))
		team := source + "consumers: [{name: api, engine: iceberg-go, does: [insert, tag, add-column]}]\n"
		p.rehearse(t, 0, p.Inventory()+team, nil, "Risks that exist today", "Branching or tagging is not allowed",
			"No nanoseconds", "Condition: api does not use the form timestamp_ns-column")
		team = "needs: [nanosecond-timestamps]\n" + team
		p.rehearse(t, 1, p.Inventory()+team, once, "No nanoseconds", "avoids: [timestamp_ns-column]")
	})
	t.Run("an upgrade that is left to the platform", func(t *testing.T) {
		p := play(t, real, vendor("Snowflake Horizon"))
		r := p.rehearse(t, 3, p.Inventory()+source+`upgrade-by: dwh
consumers:
  - {name: api, engine: iceberg-go, does: [insert]}
  - {name: dwh, engine: snowflake, does: [read], with: {catalog-source: snowflake, volume: writable}}
`, once, "Upgrade a v2 copy in it with snowflake")
		if c := r.Tables[0].Consumers; c[len(c)-1].Passed == 0 || len(r.catalogClaim().Items) != 1 {
			t.Error(r.stdout)
		}
	})
	t.Run("a late commit that it lets in", func(t *testing.T) {
		team := source + "consumers: [{name: stream, engine: iceberg-go, does: [insert], keeps-running: true}]\n"
		p := play(t, real, vendor("Polaris 1.7"), vendortest.TakesLateCommits)
		p.rehearse(t, 1, p.Inventory()+team, once, "commit from before the upgrade, and stores it wrongly")
	})
}

func TestEachKindOfCommitOfSparkAndTrinoGoesThroughTheCatalog(t *testing.T) {
	p := play(t, bareStack(t), vendor("Polaris 1.7"))
	job := saved(t, "job.sql", `UPDATE lake.sales.orders SET name = 'x' WHERE id = 7770001;
ALTER TABLE lake.sales.orders SET PROPERTIES sorted_by = ARRAY['id']`)
	r := p.rehearse(t, 3, p.Inventory()+`tables: [sales.orders]
needs: [deletion-vectors, variant]
retired: [iceberg-go, unknown]
upgrade-by: etl
consumers:
  - {name: marts, engine: trino, catalog: lake, sql: ["`+job+`"]}
  - name: etl
    engine: spark
    does: [insert, delete, replace, compact, rewrite-manifests, expire-snapshots, branch, tag, fast-forward, rollback, set-sort-order]
    keeps-running: true
  - {name: admin, engine: trino, does: [insert, add-column, repartition]}
`, once)
	if r.catalogClaim().Status != verdict.Shown {
		t.Error(r.stdout)
	}
	data, err := os.ReadFile(filepath.Join(r.dir, record.FileName))
	must(t, err)
	rec, err := record.Decode(data)
	must(t, err)
	var kinds []string
	for _, c := range rec.Tables[0].Scratch.Commits {
		kinds = append(kinds, strings.Split(c.Move().Engine, "@")[0]+"'s "+c.Kind)
	}
	t.Log(strings.Join(kinds, "\n"), r.stderr)
	for _, kind := range []string{
		"spark's delete snapshot with deletion vectors", "spark's expiry", "spark's tag", "spark's commit from before the upgrade",
		"trino's overwrite snapshot with deletion vectors", "trino's new schema (add-column, variant-column)",
		"trino's new sort order",
	} {
		if !slices.Contains(kinds, kind) {
			t.Errorf("%s was not sent", kind)
		}
	}
}

func TestARunAttachesToEachVendorsCatalog(t *testing.T) {
	real := bareStack(t)
	for name, why := range map[string]string{
		"Polaris 1.0 to 1.6": "", "Glue's endpoint": "", "S3 Tables": "", "Databricks Unity": "",
		"Snowflake Horizon": "only its vendor's engine may upgrade", "BigLake": "which the store's keys do not open",
	} {
		t.Run(name, func(t *testing.T) {
			p := play(t, real, vendor(name))
			_, catalog, _ := strings.Cut(strings.Replace(p.Inventory(), "    scratch: trials\n", "", 1), "\n")
			config := strings.Replace(catalog, "uri:", "url:", 1) + "  store: " + p.Store("attached") + "\n"
			r := finish(t, p.command(t, "run", "--config", saved(t, "config.yaml", config), "--runtime=process",
				"--engine=iceberg-go", "--scenario=first-commit-insert", "--out", t.TempDir()), min(len(why), 3))
			if why != "" {
				checkUnfit(t, r, why)
			}
			if namespaces, err := real.Catalog.Namespaces(t.Context(), nil); len(namespaces) != 2 ||
				strings.Contains(r.stderr, "by hand") {
				t.Errorf("the catalog has %q (%v):\n%s", namespaces, err, r.stderr)
			}
			p.leftNothing(t)
		})
	}
}

func TestEachTableOfAVendorsCatalogGetsItsClaim(t *testing.T) {
	p := play(t, bareStack(t), vendor("Polaris 1.7"))
	p.add(t, "orders_again", 2)
	p.add(t, "typed", 2, "day date", "at timestamptz", "price decimal(9,2)", "rate double", "tags list<string>")
	p.add(t, "upgraded", 3)
	team := strings.Replace(plainTeam, "[read, insert]", "[insert, widen-column]", 1)
	r := p.rehearse(t, 3, p.Inventory()+team, once)
	for _, table := range r.Tables {
		if c := table.Consumers[len(table.Consumers)-1]; c.Verdict != verdict.Go || len(r.Tables) != 4 {
			t.Errorf("%s:\n%s", table.Name, r.stdout)
		}
	}
}
