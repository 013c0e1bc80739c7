package team

import (
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/sqljob"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Job is a file of a consumer's own SQL that concerns the table.
type Job struct {
	Consumer string `json:"consumer"`
	File     string `json:"file"`
	// Obstacle says why it cannot be run on the table.
	Obstacle string `json:"obstacle,omitempty"`

	by   inventory.Consumer
	text *sqljob.Job
}

// Jobs returns those that name the table. One that names no listed table concerns them all, so that it is noticed.
func (t *Team) Jobs() (jobs []Job) {
	for _, c := range t.Consumers {
		for _, job := range c.SQL {
			listed := slices.ContainsFunc(job.Tables(), func(key string) bool { return slices.Contains(t.Listed, key) })
			if !listed || slices.Contains(job.Tables(), sqljob.Key(t.Table)) {
				jobs = append(jobs, Job{c.Name, job.File, t.obstacle(c, job), c, job})
			}
		}
	}
	return jobs
}

func (t *Team) obstacle(c inventory.Consumer, job *sqljob.Job) string {
	unlisted := slices.DeleteFunc(job.Tables(), func(key string) bool {
		isInput := slices.ContainsFunc(c.Inputs, func(input string) bool { return sqljob.Key(input) == key })
		return isInput || slices.Contains(t.Listed, key)
	})
	switch {
	case len(unlisted) > 0:
		return "it names " + strings.Join(unlisted, " and ") + ", which neither tables nor the consumer's inputs list"
	case !slices.Contains(job.Tables(), sqljob.Key(t.Table)):
		return "it names only inputs, and none of the tables"
	case !t.Upgrades():
		return "the table is on v3 already, so it has no twin on v2"
	}
	return ""
}

// OtherTables returns the keys of the tables that must be copied beside this one for its jobs to run.
func (t *Team) OtherTables() (keys []string) {
	for _, job := range t.Jobs() {
		if job.Obstacle == "" {
			keys = append(keys, job.text.Tables()...)
		}
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return key == sqljob.Key(t.Table) })
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

func (t *Team) jobMoves() (moves []Move) {
	var engines []string
	for _, c := range t.Consumers {
		engines = append(engines, c.Engine)
	}
	for _, job := range t.Jobs() {
		own := &scenario.Job{
			Job:        job.text,
			Table:      sqljob.Key(t.Table),
			Others:     map[string]string{},
			Compactors: engines,
		}
		possible := job.Obstacle == ""
		for _, key := range job.text.Tables() {
			if key != own.Table {
				own.Others[key], possible = t.Copies[key], possible && t.Copies[key] != ""
			}
		}
		// Two consumers on one engine may have files of one name, with other variables.
		moves = append(
			moves,
			t.move(job.by, vocab.OwnSQL, common(job.Consumer+":"+job.File, func(d *draft) []scenario.Step {
				if !possible || d.Large() || d.model.Version < vocab.To {
					return nil
				}
				return []scenario.Step{{Operation: vocab.OwnSQL, Job: own}}
			})),
		)
	}
	return moves
}
