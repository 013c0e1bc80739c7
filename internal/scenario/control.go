package scenario

import (
	"maps"
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/model"
)

// Control returns the same scenario created at v2 and never upgraded, with the
// steps in the same places. A step that needs v3 has no Operation. After a write
// that needs v3, the table differs from the original, so no later step has one.
// A read of row lineage becomes the same read without it.
func (s *Scenario) Control() *Scenario {
	control := *s
	control.Steps = make([]Step, len(s.Steps))
	state := &model.Table{}
	if s.Origin != nil {
		state = s.Origin.Model
		if state.Version >= 3 {
			return &control
		}
	}
	for i, step := range s.Steps {
		step = step.inControl()
		switch {
		case step.Operation == "":
			continue
		case step.Lineage():
			plain, possible := step.WithoutLineage()
			if !possible {
				continue
			}
			step = plain
		case step.Operation == Present, step.Operation == Return:
			return &control
		case step.Op.Kind == table.Create:
			step.Op.FormatVersion = 2
		case step.Operation == Require:
			step.Require = requireOnV2(step.Require)
		case step.Operation == Mark:
			state = state.Mark(step.Name)
		case step.Operation == Race:
			step.Parts = slices.Clone(step.Parts)
			for p, part := range step.Parts {
				step.Parts[p] = part.inControl()
			}
			if !step.Parts[0].IsWrite() {
				return &control
			}
		}
		for _, write := range step.Writes() {
			if !write.IsWrite() {
				continue
			}
			var err error
			if state, err = state.Apply(write.Op); err != nil {
				return &control
			}
		}
		control.Steps[i] = step
	}
	return &control
}

// inControl returns the step as the control makes it. It is empty if the control leaves it out.
func (s Step) inControl() Step {
	switch {
	case s.Op.Kind == table.Upgrade, s.Control != nil && s.Control.Kind == "":
		return Step{}
	case s.Control != nil:
		s.Op = *s.Control
	}
	return s
}

func requireOnV2(counts map[string]int) map[string]int {
	counts = maps.Clone(counts)
	if counts["deletion-vectors"] > 0 {
		// One position delete file can serve many data files, where each needs its own vector.
		counts["position-deletes"] = max(counts["position-deletes"], 1)
	}
	delete(counts, "deletion-vectors")
	delete(counts, "shared-puffins")
	return counts
}
