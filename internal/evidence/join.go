package evidence

import (
	"errors"
	"fmt"
	"slices"

	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/verdict"
)

// part is one decided rehearsal among several that share out an inventory's tables.
type part struct {
	Record  *record.Record
	Verdict *verdict.Verdict
}

// join gives one record and one verdict for the shards of a rehearsal, or for the starts of one that was resumed.
// A table counts from the part that finished it, or else from the last that tried it.
func join(parts []part) (*record.Record, *verdict.Verdict, error) {
	rec, v := *parts[0].Record, *parts[0].Verdict
	rec.Tables, v.Tables = nil, nil
	from := map[string]part{}
	for _, part := range parts {
		if what := rec.Differs(part.Record); what != "" {
			return nil, nil, fmt.Errorf("these are not parts of one rehearsal: their %s differ", what)
		}
		if part.Record.Shard != rec.Shard {
			rec.Shard, rec.Repeat = "", part.Record.RepeatWhole
		}
		for _, facts := range part.Record.Tables {
			earlier, again := from[facts.Name]
			if !again || !earlier.Record.Table(facts.Name).Finished {
				from[facts.Name] = part
			} else if facts.Finished {
				return nil, nil, fmt.Errorf("%s is in two of the parts; was a shard given twice?", facts.Name)
			}
		}
		v.Values = v.Values || part.Verdict.Values
		v.Engines = withEngines(v.Engines, part.Verdict.Engines)
		v.Services = withEngines(v.Services, part.Verdict.Services)
	}
	for _, name := range rec.All {
		part, tried := from[name]
		if tried {
			i := slices.Index(part.Record.TableNames(), name)
			rec.Tables, v.Tables = append(rec.Tables, part.Record.Tables[i]), append(v.Tables, part.Verdict.Tables[i])
		} else if rec.Shard == "" {
			return nil, nil, fmt.Errorf("no part has %s; is a shard missing?", name)
		}
	}
	if len(rec.Tables) == 0 {
		return nil, nil, errors.New("these rehearsals do not list the tables that they share out")
	}
	v.Repeat, v.Shard = rec.Repeat, rec.Shard
	sumUp(&rec, &v)
	return &rec, &v, nil
}

// Only returns a record and its verdict as they concern the tables that keep accepts.
func Only(
	whole *record.Record, decided *verdict.Verdict, keep func(table string) bool,
) (*record.Record, *verdict.Verdict) {
	rec, v := *whole, *decided
	rec.Tables = slices.DeleteFunc(slices.Clone(rec.Tables), func(t *record.Facts) bool { return !keep(t.Name) })
	v.Tables = slices.DeleteFunc(slices.Clone(v.Tables), func(t verdict.Table) bool { return !keep(t.Name) })
	rec.Narrowed = true
	sumUp(&rec, &v)
	return &rec, &v
}

func withEngines(all, more []history.Engine) []history.Engine {
	for _, e := range more {
		if !slices.Contains(all, e) {
			all = append(slices.Clip(all), e)
		}
	}
	return all
}

func sumUp(rec *record.Record, v *verdict.Verdict) {
	v.SumUp()
	explain.Whole(rec, v)
}
