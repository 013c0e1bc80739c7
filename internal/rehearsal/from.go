package rehearsal

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/observe"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/search"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// earlier is the evidence that a rehearsal takes observations from. The zero value has none.
type earlier struct {
	record  *record.Record
	history *history.History
	// passed holds, by key, the trials that passed.
	passed map[string]search.Earlier
	// whole is set if nothing has changed but what bears on the decision alone.
	whole bool
}

// openFrom reads the evidence that --from names, and tells status what it saves.
func (p *Prepared) openFrom(status io.Writer) error {
	q := p.request
	verified, err := evidence.Verify(q.From, nil, "", q.Pages)
	if err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	then, v := verified.Record, verified.Verdict
	if verified.Outdated || v.Icetrial != q.Version {
		return fmt.Errorf("--from: %s was made by another version of icetrial, %s; rehearse without it",
			q.From, v.Icetrial)
	}
	if parts := evidence.Parts(q.From); len(parts) != 1 || parts[0] != q.From {
		return fmt.Errorf(
			"--from: %s is joined from parts; name the one in its folder parts that has this shard's tables",
			q.From,
		)
	}
	if p.from.history, err = history.Open(q.From); err != nil {
		return err
	}
	p.from.record = then
	since := cmp.Or(then.From, &verdict.Earlier{Run: v.Run, Started: v.Started})
	p.Record.From = &verdict.Earlier{Run: since.Run, Started: since.Started}
	asked := slices.Clone(p.Consumers)
	p.takeReported(then)
	changes := evidence.Changes(then, v, p.Record)
	unfinished := slices.ContainsFunc(then.Tables, func(t *record.Facts) bool { return !t.Finished })
	unread := slices.ContainsFunc(p.Subjects, func(s *Subject) bool { return s.Trouble != nil })
	if p.from.whole = len(changes) == 0 && !unfinished && !unread && !p.owesCatalog(then) &&
		then.Short == q.NoBuiltIn &&
		(then.Values || !q.Values); p.from.whole {
		return nil
	}
	copy(p.Consumers, asked)
	p.presumeFaults()
	_, _ = fmt.Fprintf(status, "The search runs again, but for what %s has. %s\n",
		prose.Plain(q.From), prose.Plain(strings.Join(changes, " ")))
	// With other settings for some engine, nothing counts.
	for _, was := range then.Setups {
		for _, is := range p.setups {
			// A build reports its own version, whichever release it is laid over.
			sameBuild := vocab.Label(is.Engine) != "" && vocab.Label(was.Engine) == vocab.Label(is.Engine) &&
				vocab.EngineName(was.Engine) == vocab.EngineName(is.Engine)
			if (was.Engine == is.Engine || sameBuild) && (was.Config != is.Config || was.Engine != is.Engine) {
				return nil
			}
		}
	}
	p.from.passed = passedIn(then, p.from.history)
	if p.Record.Catalog.Scratch != "" {
		// The catalog is tried on what each write asks of it, and evidence does not keep the requests.
		maps.DeleteFunc(p.from.passed, func(_ string, trial search.Earlier) bool { return trial.Left != nil })
	}
	return nil
}

// passedIn returns, by key, the trials that passed.
func passedIn(then *record.Record, h *history.History) map[string]search.Earlier {
	passed, run := map[string]search.Earlier{}, observe.Judge(h)
	for _, facts := range then.Tables {
		followed := map[string]bool{}
		for _, trial := range facts.Search.Trials {
			followed[trial.After] = true
		}
		for _, trial := range run.Table(then, facts).Trials {
			if trial.Own && trial.Aside == "" && trial.Passed() {
				passed[trial.Key] = search.Earlier{Name: trial.Name, Left: trial.Left, Followed: followed[trial.Name]}
			}
		}
	}
	return passed
}

// adopt adds to a history the cases that were taken over, and counts them.
func (r *Rehearsal) adopt(h *history.History) {
	if r.from.history == nil {
		return
	}
	names := map[string]string{}
	r.Record.From.Trials = map[string]int{}
	for _, facts := range r.Record.Tables {
		for _, trial := range facts.Search.Trials {
			if from := trial.From; from != "" {
				names[from] = trial.Name
				r.Record.From.Trials[facts.Name]++
			}
		}
	}
	h.Adopt(r.from.history, names)
}

// decideAgain takes the whole search over, so that no engine starts.
func (p *Prepared) decideAgain() *history.History {
	for _, s := range p.Subjects {
		*s.Facts = *p.from.record.Table(s.Name)
		for i := range s.Search.Trials {
			s.Search.Trials[i].From = s.Search.Trials[i].Name
		}
	}
	h := &history.History{Header: p.from.history.Header, Events: map[int]*history.Event{}, Ended: true}
	h.Header.Run.ID, h.Header.Run.Started = history.NewRunID(), time.Now().UTC().Truncate(time.Second)
	p.Complete(h)
	return h
}
