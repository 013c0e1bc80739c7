// Package fleet surveys many tables from their metadata alone: what v3 would buy each, what stands in its way, and
// in which order to rehearse them. It never says GO. docs/lake.md describes it.
package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/fileformat"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/rehearsal"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/verdict"
)

// Format is the version of survey.json.
const Format = 1

// FileName is the survey in its folder.
const FileName = "survey.json"

// Status says what to do next with a table.
type Status string

// The statuses.
const (
	Ready       Status = "ready-to-rehearse"
	Blocked     Status = "blocked"
	NoBenefit   Status = "no-benefit"
	Upgraded    Status = "upgraded"
	Unreachable Status = "unreachable"
)

// Words spells the status for people.
func (s Status) Words() string { return strings.ReplaceAll(string(s), "-", " ") }

// Statuses lists the statuses in the order in which a survey shows them.
var Statuses = []Status{Ready, Blocked, Unreachable, NoBenefit, Upgraded}

// Survey is a lake at one time.
type Survey struct {
	Format int       `json:"format"`
	Made   time.Time `json:"made"`
	// Changes come with the one that unblocks the most tables first.
	Changes []Change `json:"changes"`
	// Actions are for the tables that are ready or blocked, the most useful first.
	Actions []verdict.Action `json:"actions,omitempty"`
	// Notes say what the survey could not take into account.
	Notes []string `json:"notes,omitempty"`
	// Tables come by status, and then with the greatest benefit first.
	Tables []Table `json:"tables"`
}

// Table is one row of a survey.
type Table struct {
	Name          string    `json:"name"`
	Status        Status    `json:"status"`
	FormatVersion int       `json:"format_version,omitempty"`
	Rows          int64     `json:"rows"`
	Bytes         int64     `json:"bytes"`
	Consumers     []string  `json:"consumers"`
	Benefit       Benefit   `json:"benefit"`
	Blockers      []Blocker `json:"blockers"`
	// Wave counts from 1. It is 0 unless the table is Ready.
	Wave int `json:"wave"`
	// Error says why the table is Unreachable.
	Error string `json:"error,omitempty"`
	// Unlisted names the writers that its snapshots show and no consumer accounts for.
	Unlisted []string `json:"unlisted_writers,omitempty"`

	trouble error
}

// Do surveys the tables of an inventory file. It fails if not one of them can be read, as a mistake in the file is then
// the likely cause, and still returns the survey.
func Do(ctx context.Context, status io.Writer, file string, choice pipeline.ServiceChoice) (*Survey, error) {
	team, err := rehearsal.Load(file, choice)
	if err != nil {
		return nil, err
	}
	s := &Survey{Format: Format, Made: time.Now().UTC().Truncate(time.Second), Notes: notes(team)}
	s.Actions, err = team.Survey(ctx, status, func(subject *rehearsal.Subject) bool {
		t := assess(team, subject, s.Made)
		s.Tables = append(s.Tables, t)
		return t.Status == Ready || t.Status == Blocked
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(s.Tables, func(a, b Table) int {
		byStatus := cmp.Compare(slices.Index(Statuses, a.Status), slices.Index(Statuses, b.Status))
		return cmp.Or(byStatus, cmp.Compare(b.Benefit.Score, a.Benefit.Score), cmp.Compare(a.Name, b.Name))
	})
	s.planWaves()
	s.Changes = changes(s.Tables)
	if s.Count(Unreachable) == len(s.Tables) {
		return s, s.Tables[0].trouble
	}
	return s, nil
}

func assess(team *rehearsal.Team, s *rehearsal.Subject, now time.Time) Table {
	inv, p := team.ForUses(s.Name, s.Jobs), s.Profile
	t := Table{
		Name: s.Name, FormatVersion: p.FormatVersion, Rows: p.Data.Rows, Bytes: p.Data.Bytes,
		Consumers: []string{}, Blockers: []Blocker{},
	}
	for _, c := range slices.Concat(inv.Everyone(), inv.Unknown) {
		if len(c.Does) > 0 {
			t.Consumers = append(t.Consumers, c.Name)
		}
	}
	for _, c := range inv.Unaccounted(s.Commits) {
		if !slices.Contains(t.Unlisted, c.Writer) {
			t.Unlisted = append(t.Unlisted, c.Writer)
		}
	}
	if s.Unreachable != "" {
		t.Status, t.trouble = Unreachable, s.Trouble
		t.Error = s.Unreachable + ": " + lake.HidePartitions(strings.TrimPrefix(s.Trouble.Error(), s.Name+": "))
		return t
	}
	t.Benefit, t.Blockers = benefitOf(inv, s, now), append(t.Blockers, blockersOf(team, inv, s, now)...)
	switch {
	case p.FormatVersion >= 3:
		t.Status = Upgraded
	case t.Benefit.Score == 0:
		t.Status = NoBenefit
	case len(t.Blockers) > 0:
		t.Status = Blocked
	default:
		t.Status = Ready
	}
	return t
}

func notes(team *rehearsal.Team) (all []string) {
	for _, c := range team.Consumers {
		if note := team.Unmeasured(c.Engine); len(c.Does) > 0 && note != "" && !slices.Contains(all, note) {
			all = append(all, note)
		}
	}
	return all
}

// Count returns the number of tables with a status.
func (s *Survey) Count(status Status) (n int) {
	for _, t := range s.Tables {
		if t.Status == status {
			n++
		}
	}
	return n
}

// Needs gives, by table, the numbers of its actions.
func (s *Survey) Needs() map[string][]int {
	needs := map[string][]int{}
	for i, a := range s.Actions {
		for _, name := range a.Tables {
			needs[name] = append(needs[name], i+1)
		}
	}
	return needs
}

// Headline sums the survey up in a sentence.
func (s *Survey) Headline() string {
	var parts []string
	for _, status := range Statuses {
		if n := s.Count(status); n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", strings.Replace(status.Words(), "no ", "with no ", 1)))
		}
	}
	return prose.Count(len(s.Tables), "table") + ": " + prose.List(parts)
}

// ExitStatus is 0 even with blocked tables, as a survey decides nothing.
func (s *Survey) ExitStatus() int {
	if s.Count(Unreachable) > 0 {
		return results.StatusCannotSay
	}
	return results.StatusOK
}

// Encode writes survey.json.
func (s *Survey) Encode(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(s)
}

// Read opens the survey in a folder.
func Read(dir string) (*Survey, error) {
	path := filepath.Join(dir, FileName)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	s := &Survey{}
	if err = json.Unmarshal(data, s); err == nil && len(s.Tables) == 0 {
		err = errors.New("it has no table")
	}
	return s, fileformat.Check(path, "a survey", s.Format, Format, err)
}
