package engines

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/stack/service"
	"github.com/icetrial/icetrial/internal/vocab"
)

// eachMeasured visits the engines that have measurements.
func eachMeasured(t *testing.T, visit func(*service.Service, []known.Entry, known.Measured)) {
	registry, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	all, _ := knownFailures(t)
	for _, engine := range registry.All() {
		measured, err := known.LoadMeasured(engine.Name, engine.Dir)
		if err != nil {
			t.Fatal(err)
		}
		if len(measured) > 0 {
			visit(
				engine,
				slices.DeleteFunc(slices.Clone(all), func(e known.Entry) bool { return e.Engine != engine.Name }),
				measured,
			)
		}
	}
}

func TestTheListedVersionsAgreeWithTheMeasuredOnes(t *testing.T) {
	eachMeasured(t, func(engine *service.Service, entries []known.Entry, measured known.Measured) {
		for _, m := range measured {
			for _, id := range slices.Concat(m.Shows, m.Passes) {
				listed := slices.ContainsFunc(
					entries,
					func(e known.Entry) bool { return e.ID == id && e.Covers(engine.Name+"@"+m.Version) },
				)
				if listed != slices.Contains(m.Shows, id) {
					t.Errorf("%s@%s: known.yaml and measured.yaml differ on %s", engine.Name, m.Version, id)
				}
			}
		}
	})
}

func TestTheNightlyWorkflowHasAShardForEachVersionAndCatalog(t *testing.T) {
	workflow, err := os.ReadFile("../.github/workflows/nightly.yml")
	if err != nil {
		t.Fatal(err)
	}
	shards := slices.Clone(vocab.CatalogTypes[1:])
	eachMeasured(t, func(engine *service.Service, _ []known.Entry, measured known.Measured) {
		for _, m := range measured {
			if engine.Order == 0 || m.Version != engine.Version {
				shards = append(shards, engine.Name+"@"+m.Version)
			}
		}
	})
	for _, shard := range shards {
		if !strings.Contains(string(workflow), "- "+shard+"\n") {
			t.Errorf("there is no shard %s", shard)
		}
	}
}
