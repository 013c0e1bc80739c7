package record

import (
	"slices"
	"time"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/hosted/probe"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/vocab"
)

// ReadProbes adds to each hosted consumer's setup the outcomes that the inventory lists.
// It refuses one that would be ignored, since that could be a failure.
func (r *Record) ReadProbes() error {
	for _, c := range r.Inventory.Hosted {
		setup := r.Setups[c.Name]
		for _, dir := range c.Probes {
			o, err := probe.ReadResult(dir)
			if err != nil {
				return c.Errorf("%s", err)
			}
			if o.Engine != c.Engine {
				return c.Errorf("%s is a probe of %s, and %s uses %s", dir, o.Engine, c.Name, c.Engine)
			}
			if !slices.ContainsFunc(r.Tables, func(f *Facts) bool { return f.Name == o.CopyOf }) {
				return c.Errorf("%s is a probe for %s, which is not among the tables; plan it with --copy-of",
					dir, o.CopyOf)
			}
			setup.Probes = append(setup.Probes, o)
		}
		r.Setups[c.Name] = setup
	}
	return nil
}

// HostedRun is what a run that was attached to a hosted platform shows of its stand-in's known faults.
type HostedRun struct {
	ID      string    `json:"id"`
	Started time.Time `json:"started"`
	known.Measurement
}

// ReadRuns adds to each hosted consumer's setup the attached runs that the inventory lists.
func (r *Record) ReadRuns(entries []known.Entry) error {
	entries = slices.Clone(entries)
	for i := range entries {
		entries[i].Versions = nil // a vendor's build has a version of its own
	}
	for _, c := range r.Inventory.Hosted {
		setup := r.Setups[c.Name]
		standIn, _ := r.StandInFor(c.Name)
		for _, dir := range c.Runs {
			h, err := history.Open(dir)
			if err != nil {
				return c.Errorf("%s", err)
			}
			attached := slices.DeleteFunc(slices.Clone(h.Header.Engines), func(e history.Engine) bool {
				return !e.Attached || e.Name != vocab.EngineName(standIn.Engine)
			})
			if len(attached) != 1 {
				return c.Errorf("%s must be a run with one attached engine of the kind that stands in for %s",
					dir, c.Engine)
			}
			measured := known.Measure(entries, judge.Run(h).Cells, attached[0].ID)
			setup.Runs = append(
				setup.Runs,
				HostedRun{ID: h.Header.Run.ID, Started: h.Header.Run.Started, Measurement: measured},
			)
		}
		r.Setups[c.Name] = setup
	}
	return nil
}

// StandInFor returns the consumer that does a hosted one's work in the search.
func (r *Record) StandInFor(hosted string) (inventory.Consumer, bool) {
	i := slices.IndexFunc(r.Inventory.Consumers, func(c inventory.Consumer) bool { return c.StandsFor == hosted })
	if i >= 0 {
		return r.Inventory.Consumers[i], true
	}
	return inventory.Consumer{}, false
}

// TeamName returns the name of the hosted consumer in place of its stand-in's.
func (r *Record) TeamName(name string) string {
	i := slices.IndexFunc(
		r.Inventory.Consumers,
		func(c inventory.Consumer) bool { return c.Name == name && c.StandsFor != "" },
	)
	if i >= 0 {
		return r.Inventory.Consumers[i].StandsFor
	}
	return name
}
