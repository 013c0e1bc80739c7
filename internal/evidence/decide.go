package evidence

import (
	"encoding/json"

	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/observe"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/verdict"
)

// Decide is the one way from a record and its history to a verdict.
func Decide(rec *record.Record, h *history.History) (*verdict.Verdict, *results.Results) {
	run := observe.Judge(h)
	r := run.Results
	v := &verdict.Verdict{
		Format:    verdict.Format,
		Rules:     verdict.Rules,
		Run:       r.Run.ID,
		Started:   r.Run.Started,
		Icetrial:  r.Run.Icetrial,
		Repeat:    rec.Repeat,
		Values:    rec.Values,
		Needs:     rec.Inventory.Needs,
		UpgradeBy: rec.Inventory.TeamUpgrader().Name,
		Engines:   r.Engines,
		Services:  r.Services,
		Folder:    rec.Folder,
		Wave:      rec.Wave,
		Shard:     rec.Shard,
		From:      rec.From,
	}
	for _, facts := range rec.Tables {
		observed := run.Table(rec, facts)
		settled := observed.Settle()
		explain.Table(observed, &settled)
		v.Tables = append(v.Tables, settled)
	}
	sumUp(rec, v)
	// A search keeps to the inventory, so a known failure that it misses is not stale.
	r.Status, r.Stale = v.Verdict.Status(), nil
	for i := range r.Findings {
		r.Findings[i].Repeat = rec.Repeat
	}
	return v, r
}

func encodeVerdict(v *verdict.Verdict) ([]byte, error) {
	data, err := json.MarshalIndent(v, "", " ")
	return append(data, '\n'), err
}
