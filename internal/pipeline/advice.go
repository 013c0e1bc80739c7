package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/scenarios"
)

// noteAdvice words each entry's remedies, so that a run which does not try them can still report them.
func noteAdvice(entries []known.Entry) error {
	library, err := scenario.Library(scenarios.Files())
	if err != nil {
		return err
	}
	for i, e := range entries {
		var advice []string
		for _, name := range e.Remedies {
			at := slices.IndexFunc(
				library,
				func(s *scenario.Scenario) bool { return s.Name == name && s.Remedy != nil },
			)
			if at < 0 {
				return BadInput(fmt.Errorf("%s's known fault %s lists %s, which is no built-in remedy; "+
					"`icetrial list scenarios` has their names", e.Engine, e.ID, name))
			}
			advice = append(advice, library[at].Remedy.Advice)
		}
		entries[i].Advice = strings.Join(advice, " ")
	}
	return nil
}
