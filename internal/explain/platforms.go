package explain

import (
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/internal/catalog/rest"
	"github.com/icetrial/icetrial/internal/hosted/platform"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/verdict"
)

// phases is in the order of the day, and platformPhases matches platform.Phases one for one.
var (
	phases = []verdict.Phase{
		verdict.Prepare, verdict.Pause, verdict.Upgrade, verdict.FirstCommit, verdict.Inspect, verdict.Resume,
		verdict.Confirm, verdict.WayBack,
	}
	platformPhases = lists.Without(phases, []verdict.Phase{verdict.Confirm})
)

// platformSteps returns the documented steps that apply. Consumers on one platform share each.
func (t explained) platformSteps() map[verdict.Phase][]verdict.Step {
	var name []string
	if !inventory.IsFile(t.Facts.Name) {
		name, _ = rest.Split(t.Facts.Name) // with no name, statements get a placeholder
	}
	steps := map[verdict.Phase][]verdict.Step{}
	for _, u := range t.HostedUses() {
		for _, s := range u.Platform.Steps(u.Use, name) {
			phase := platformPhases[max(0, slices.Index(platform.Phases, s.Phase))]
			step := verdict.Step{
				Phase:     phase,
				Statement: s.Run,
				Text:      fmt.Sprintf("%s (by %s, not rehearsed): %s", u.Platform.Title, u.Source(), s.Says),
			}
			if !slices.Contains(steps[phase], step) {
				steps[phase] = append(steps[phase], step)
			}
		}
	}
	if len(steps) > 0 {
		steps[verdict.Prepare] = slices.Insert(steps[verdict.Prepare], 0, verdict.Step{
			Phase: verdict.Prepare,
			Text:  "In a hosted platform's statements, put the table's name as that platform spells it, and fill in each word such as STREAM_NAME.",
		})
	}
	return steps
}

// interleave puts more steps at the end of their phases.
func interleave(steps []verdict.Step, more map[verdict.Phase][]verdict.Step) []verdict.Step {
	for _, phase := range phases {
		steps = append(steps, more[phase]...)
	}
	slices.SortStableFunc(
		steps,
		func(a, b verdict.Step) int { return slices.Index(phases, a.Phase) - slices.Index(phases, b.Phase) },
	)
	return steps
}
