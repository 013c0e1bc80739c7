package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/observe"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/search"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
)

// reasonsAgainst returns what has been recorded of a table so far, and its items that have a witness and mean NO-GO.
func (r *Rehearsal) reasonsAgainst(s *Subject) (*observe.Table, []verdict.Item, error) {
	h, err := r.recorded.ofTable()
	if err != nil {
		return nil, nil, err
	}
	r.Complete(h)
	observed := observe.Judge(h).Table(r.Record, s.Facts)
	v := observed.Settle()
	explain.Table(observed, &v)
	return observed, slices.DeleteFunc(v.Items, func(item verdict.Item) bool {
		return item.Allows() != verdict.NoGo || len(item.Witness) == 0
	}), nil
}

var errFailFast = errors.New("--fail-fast ended the search")

// announce tells of each new reason for a NO-GO. It gives only the harm, since an engine's message may quote a value.
func (r *Rehearsal) announce(s *Subject, told map[string]bool) error {
	_, items, err := r.reasonsAgainst(s)
	for _, item := range items {
		if !told[item.Harm] {
			told[item.Harm] = true
			r.Found(fmt.Sprintf("%s is NO-GO: %s.", s.Name, item.Harm))
		}
	}
	if len(items) > 0 && r.FailFast {
		r.Found(fmt.Sprintf("%s: %s, so there may be other reasons.", s.Name, errFailFast))
		return errFailFast
	}
	return err
}

// waysTried bounds the reasons for a NO-GO to which a way out is searched.
const waysTried = 3

// waysOut searches, for the first reasons against the upgrade, whether a remedy or another upgrader avoids them.
func (r *Rehearsal) waysOut(ctx context.Context, s *Subject, sr *search.Search) error {
	observed, items, err := r.reasonsAgainst(s)
	if err != nil {
		return err
	}
	for _, item := range items[:min(len(items), waysTried)] {
		failed := observed.Trials[slices.IndexFunc(observed.Trials, func(t *observe.Trial) bool { return t.Name == item.Scenarios[0] })]
		// No step of a runbook keeps a job from undoing the upgrade.
		if slices.ContainsFunc(failed.Steps, func(c results.Cell) bool { return c.Symptom == results.Undone }) {
			continue
		}
		var witness []team.Move
		for _, step := range failed.History() {
			witness = append(witness, step.Move)
		}
		for _, a := range r.alternatives(sr.Team, failed.Move, observed.FeaturesBefore(failed)) {
			if a.Helps, err = sr.With(a.team).Avoids(ctx, witness); err != nil {
				return err
			}
			a.Trial = failed.Name
			if s.Search.Alternatives = append(s.Search.Alternatives, a.Alternative); a.Helps {
				break
			}
		}
	}
	return nil
}

// alternative is a team with another runbook.
type alternative struct {
	record.Alternative
	team *team.Team
}

// alternatives returns the changes to the runbook that could bear on a move's failure on a state, the cheapest first.
func (r *Rehearsal) alternatives(t *team.Team, failed team.Move, met state.Set) (all []alternative) {
	if failed.Runbook && failed.Form == "" || failed.Need != "" || failed.Form == team.MergeOnRead {
		engines := []string{failed.Engine}
		// A writer has the rights already, so it is the cheaper choice.
		writers := lists.Where(t.Consumers, func(c inventory.Consumer) bool { return len(c.Changes()) > 0 })
		for _, c := range slices.Concat(writers, t.Consumers) {
			if !c.IsStandIn() && !slices.Contains(engines, c.Engine) {
				other, inv := *t, *t.Inventory
				other.Inventory, inv.UpgradeBy, engines = &inv, c.Name, append(engines, c.Engine)
				all = append(all, alternative{record.Alternative{By: c.Name}, &other})
			}
		}
		return all
	}
	for _, s := range r.oneOffs() {
		able := r.performers(t.Inventory, s, "")
		adopted := slices.ContainsFunc(t.Remedies, func(other team.Remedy) bool { return other.Name == s.Name })
		if len(able) == 0 || adopted {
			continue
		}
		remedy := remedyBy(s, able[0])
		sameStep := func(a alternative) bool { return reflect.DeepEqual(a.team.Remedies[len(t.Remedies)].Op, remedy.Op) }
		if t.MayGainFrom(remedy, met) && !slices.ContainsFunc(all, sameStep) {
			other := *t
			other.Remedies = append(slices.Clip(t.Remedies), remedy)
			all = append(
				all,
				alternative{record.Alternative{Remedy: s.Name, Advice: remedy.Advice, By: remedy.By.Name}, &other},
			)
		}
	}
	return all
}
