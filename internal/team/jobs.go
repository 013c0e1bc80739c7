package team

import (
	"slices"

	"github.com/icetrial/icetrial/internal/job"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/sqljob"
	"github.com/icetrial/icetrial/internal/vocab"
)

// together ends the form of a job that runs with the other tables of the wave on v3 too.
const together = ", with all its tables on v3"

// jobMoves has each job run with only this table upgraded, and once with all that it opens.
func (t *Team) jobMoves() (moves []Move) {
	var engines []string
	for _, c := range t.Consumers {
		engines = append(engines, c.Engine)
	}
	for _, use := range t.Uses {
		c := t.consumer(use.Consumer)
		if c.Name == "" || use.Obstacle != "" {
			continue
		}
		own := c.Jobs[slices.IndexFunc(c.Jobs, func(j *job.Job) bool { return j.File == use.File })]
		plan := func(together bool) planner {
			return func(d *draft) []scenario.Step {
				if d.model.Version < vocab.To {
					return nil
				}
				j := &scenario.Job{Job: own, Table: sqljob.Key(t.Table), Together: together, Compactors: engines}
				return []scenario.Step{{Operation: vocab.OwnSQL, Job: j}}
			}
		}
		// Two consumers on one engine may have files of one name, with other variables.
		forms := []form{common(c.Name+":"+use.File, plan(false))}
		if len(use.With) > 0 {
			forms = append(forms, rare(forms[0].name+together, plan(true)))
		}
		for _, f := range forms {
			m := t.move(c, vocab.OwnSQL, f)
			m.Job = use.File
			moves = append(moves, m)
		}
	}
	return moves
}
