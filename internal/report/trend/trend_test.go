package trend

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

func night(day int, version string, outcome results.Outcome, finding string) Run {
	id := "e@" + version
	r := &results.Results{
		Engines: []history.Engine{{ID: id, Name: "e"}},
		Run:     history.Run{Started: time.Date(2027, 1, day, 0, 0, 0, 0, time.UTC)},
	}
	r.Cells = []results.Cell{
		{Scenario: "s", Roles: vocab.Roles{"writer": id}, Step: 1, Engine: id, Outcome: outcome, Finding: finding},
	}
	if finding != "" {
		r.Findings = []results.Finding{{ID: finding, Engine: id, Outcome: outcome}}
	}
	return Reduce(fmt.Sprint(day), r)
}

func TestAFindingIsFollowedThroughVersionsAndTriage(t *testing.T) {
	trend := New([]Run{
		night(7, "3", results.Corrupt, "e:known"),
		night(1, "1", results.OK, ""),
		night(2, "2", results.Corrupt, "e:corrupt-1"),
		night(3, "2", results.Corrupt, "e:known"),
		night(4, "2", results.Blocked, ""),
		night(5, "3", results.OK, ""),
		night(6, "3", results.OK, ""),
	}, nil)
	if len(trend.Tracks) != 1 {
		t.Fatalf("got %d tracks, want 1", len(trend.Tracks))
	}
	if got, want := fmt.Sprintf(
		"%q",
		trend.Tracks[0].States,
	), `["" "appeared" "present" "untested" "gone" "" "appeared"]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	got := fmt.Sprint(trend.Runs[4].Versions, trend.Runs[4].News, trend.Runs[5].Versions)
	if got != "[e@3] [{gone e@3  }] []" {
		t.Errorf("the night on which it went away says %s", got)
	}
}

// failing is a night on which each scenario's one cell shows the given finding.
func failing(day int, findings map[string]string) Run {
	r := &results.Results{
		Engines: []history.Engine{{ID: "e@1", Name: "e"}},
		Run:     history.Run{Started: time.Date(2027, 1, day, 0, 0, 0, 0, time.UTC)},
	}
	for _, name := range slices.Sorted(maps.Keys(findings)) {
		cell := results.Cell{ID: name, Scenario: name, Engine: "e@1", Outcome: results.Wrong, Finding: findings[name]}
		r.Cells = append(r.Cells, cell)
		r.Findings = append(r.Findings, results.Finding{ID: cell.Finding, Engine: "e@1", Example: name})
	}
	run := Reduce(fmt.Sprint(day), r)
	run.Report = run.Name + ".html"
	return run
}

func TestEachFindingHasOneRowThatLinksToItsRuns(t *testing.T) {
	for want, nights := range map[string][]map[string]string{
		"e:1 [present present] 1.html#cell=a; e:2 [ first-tested] 1.html#cell=b; ": {
			{"a": "e:1"}, {"a": "e:1", "b": "e:2"},
		},
		"e:known [present present] 1.html#cell=a; ": {{"a": "e:1", "b": "e:2"}, {"a": "e:known", "b": "e:known"}},
		"e:1 [present present] 1.html#cell=a; e:2 [ appeared] 1.html#cell=b; ": {
			{"a": "e:1", "b": "e:1"}, {"a": "e:1", "b": "e:2"},
		},
	} {
		var rows []string
		for _, track := range New([]Run{failing(0, nights[0]), failing(1, nights[1])}, nil).Tracks {
			rows = append(rows, fmt.Sprintf("%s %s %s; ", track.ID, track.States, track.Latest()))
		}
		if got := strings.Join(slices.Sorted(slices.Values(rows)), ""); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
