// Package trend follows findings through a series of runs: when each appeared or went away, and with which versions.
package trend

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/report"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/results/diff"
	"github.com/icetrial/icetrial/internal/vocab"
)

// State is what one run says of one finding. It is empty before the finding first shows, and after it has gone.
type State string

// The states.
const (
	// Appeared: it shows in a cell that an earlier run tested without it.
	Appeared State = "appeared"
	// FirstTested: no earlier run tested any of its cells, so it may be old.
	FirstTested State = "first-tested"
	Present     State = "present"
	// Gone: a cell that showed it has passed.
	Gone State = "gone"
	// Untested: it did not show, but none of the cells that showed it passed.
	Untested State = "untested"
)

// Mark is the state's symbol.
func (s State) Mark() string {
	return map[State]string{Appeared: "▲", FirstTested: "◆", Present: "●", Gone: "✓", Untested: "?"}[s]
}

// Words says what happened.
func (s State) Words() string {
	return cmp.Or(map[State]string{Gone: "went away", FirstTested: "first tested"}[s], string(s))
}

// Run is as much of a run as a trend needs, so that a year of them fits in memory.
type Run struct {
	Name string
	// Report is the address of the run's own page, if it has one.
	Report     string
	Started    time.Time
	Conclusion string
	Gaps       int
	// Versions lists the engines that are new in this run.
	Versions []string
	News     []News

	engines  []history.Engine
	findings []sighting
	// passed has each cell that passed, as true, or failed.
	passed map[uint64]bool
}

// News is a finding that appeared or went away.
type News struct {
	State           State
	Engine, Summary string
	// Link leads to the example in the run's own page, if there is one.
	Link string
}

// sighting is a finding in one run: the cells that show it, and how each fails.
type sighting struct {
	results.Finding
	cells map[uint64]string
}

var seed = maphash.MakeSeed()

// Reduce takes from a run what a trend needs.
func Reduce(name string, r *results.Results) Run {
	run := Run{Name: name, Started: r.Run.Started, Conclusion: report.Conclusion(r), Gaps: len(r.Gaps),
		engines: slices.Concat(r.Engines, r.Services), passed: map[uint64]bool{}}
	names, byID := map[string]string{}, map[string]map[uint64]string{}
	for _, engine := range run.engines {
		names[engine.ID] = engine.Name
	}
	for _, f := range r.Findings {
		f.Summary = report.Title(r, f)
		if example := r.Cell(f.Example); f.About == "" && example != nil {
			// Findings that no one has described can share a title.
			f.About = strings.TrimSuffix(
				fmt.Sprintf("%s, step %d: %s", example.Scenario, example.Step, judge.Gist(example.Error)),
				": ",
			)
		}
		if byID[f.ID] == nil {
			byID[f.ID] = map[uint64]string{}
			run.findings = append(run.findings, sighting{f, byID[f.ID]})
		}
	}
	for i := range r.Cells {
		cell := &r.Cells[i]
		key := maphash.String(seed, diff.Key(cell, names))
		if cell.Outcome.Judged() {
			run.passed[key] = run.passed[key] || cell.Outcome == results.OK
		}
		if cells := byID[cell.Finding]; cells != nil {
			cells[key] = diff.Symptom(cell)
		}
	}
	return run
}

// Track is one finding through all the runs. It is described as it last showed.
type Track struct {
	sighting
	// States has one entry for each run.
	States []State
	// Links has, for each run, the address of its example there, or of the run's page.
	Links []string
	// FirstSeen is the start of the first run that showed it. It may be older, if that is the first run of all.
	FirstSeen time.Time
	OrEarlier bool
	open      bool
}

// Trend is a series of runs, oldest first, and their findings, the latest news first.
type Trend struct {
	Runs   []Run
	Tracks []*Track
	// Skipped says why folders were left out.
	Skipped []string
}

// New follows the findings of at least one run.
func New(runs []Run, skipped []string) *Trend {
	slices.SortStableFunc(runs, func(a, b Run) int { return a.Started.Compare(b.Started) })
	t := &Trend{Runs: runs, Skipped: skipped}
	for i := range runs {
		for _, engine := range runs[i].engines {
			if i == 0 ||
				!slices.ContainsFunc(runs[i-1].engines, func(e history.Engine) bool { return e.ID == engine.ID }) {
				runs[i].Versions = append(runs[i].Versions, engine.ID)
			}
		}
		t.follow(i)
	}
	order := func(track *Track) []int {
		return []int{
			slices.Index([]State{Appeared, FirstTested, Gone, Untested, Present, ""}, track.States[len(runs)-1]),
			track.Outcome.Rank(),
		}
	}
	slices.SortStableFunc(t.Tracks, func(a, b *Track) int { return slices.Compare(order(a), order(b)) })
	return t
}

func (t *Trend) follow(i int) {
	run := &t.Runs[i]
	for _, f := range run.findings {
		track := t.trackOf(f, i)
		state := Present
		switch testedBefore := slices.ContainsFunc(t.Runs[:i], f.testedIn); {
		// With no run before it, the first cannot say what is new.
		case i == 0 || track.open:
		case testedBefore:
			state = Appeared
		default:
			state = FirstTested
		}
		track.sighting, track.States[i], track.Links[i], track.open = f, state, run.linkTo(f.Example), true
		if state != Present {
			run.News = append(run.News, News{state, f.Engine, f.Summary, track.Links[i]})
		}
	}
	for _, track := range t.Tracks {
		if !track.open || track.States[i] != "" {
			continue
		}
		track.States[i], track.Links[i] = Untested, run.Report
		if track.passedIn(run) {
			track.States[i], track.open = Gone, false
			at := slices.IndexFunc(
				run.engines,
				func(e history.Engine) bool { return e.Name == vocab.EngineName(track.Engine) },
			)
			run.News = append(run.News, News{Gone, run.engines[max(at, 0)].ID, track.Summary, track.Latest()})
		}
	}
}

// trackOf returns the one track that a finding of run i continues, or else a new one. A finding's id changes when it
// becomes a known fault, and several may become one, so its cells speak for it too.
func (t *Trend) trackOf(f sighting, i int) *Track {
	ownTrack := func(track *Track) bool {
		return slices.ContainsFunc(t.Runs[i].findings, func(other sighting) bool { return other.ID == track.ID })
	}
	var found *Track
	t.Tracks = slices.DeleteFunc(t.Tracks, func(track *Track) bool {
		continues := track.ID == f.ID || !ownTrack(track) && track.shares(f)
		if continues && found != nil {
			found.absorb(track)
			return true
		}
		if continues {
			found = track
		}
		return false
	})
	if found == nil {
		n := len(t.Runs)
		found = &Track{
			States:    make([]State, n),
			Links:     make([]string, n),
			FirstSeen: t.Runs[i].Started,
			OrEarlier: i == 0,
		}
		t.Tracks = append(t.Tracks, found)
	}
	return found
}

// absorb takes in the past of a later track that turns out to be of the same fault.
func (t *Track) absorb(later *Track) {
	shows := func(s State) bool { return s == Appeared || s == FirstTested || s == Present }
	for i, state := range later.States {
		if t.States[i] == "" || shows(state) && !shows(t.States[i]) {
			t.States[i], t.Links[i] = state, later.Links[i]
		}
	}
	t.open = t.open || later.open
}

// Latest is the address of the example in the last run that showed it and has a page.
func (t *Track) Latest() string {
	for i, link := range slices.Backward(t.Links) {
		if link != "" && t.States[i] != Gone && t.States[i] != Untested {
			return link
		}
	}
	return ""
}

func (r *Run) linkTo(cell string) string {
	if r.Report == "" {
		return ""
	}
	return r.Report + "#cell=" + url.QueryEscape(cell)
}

func (s sighting) testedIn(run Run) bool {
	for key := range s.cells {
		if _, tested := run.passed[key]; tested {
			return true
		}
	}
	return false
}

func (s sighting) shares(other sighting) bool {
	for key, symptom := range other.cells {
		if s.cells[key] == symptom {
			return true
		}
	}
	return false
}

func (s sighting) passedIn(run *Run) bool {
	for key := range s.cells {
		if run.passed[key] {
			return true
		}
	}
	return false
}

// Newest returns the runs' indexes, newest first.
func (t *Trend) Newest() []int {
	indexes := make([]int, len(t.Runs))
	for i := range indexes {
		indexes[i] = len(indexes) - 1 - i
	}
	return indexes
}

// InLast counts the findings that the last run leaves in a state.
func (t *Trend) InLast(state State) int {
	count := 0
	for _, track := range t.Tracks {
		if track.States[len(t.Runs)-1] == state {
			count++
		}
	}
	return count
}

// Conclusion says what the last run changed.
func (t *Trend) Conclusion() (headline, detail string) {
	last := t.Runs[len(t.Runs)-1]
	return fmt.Sprintf("In the last run, %s appeared and %d went away", prose.Count(t.InLast(Appeared), "finding"),
			t.InLast(Gone)),
		fmt.Sprintf(
			"Tested for the first time, and failing: %d. Still present: %d. Not tested: %d. Gaps in that run: %d.",
			t.InLast(FirstTested), t.InLast(Present), t.InLast(Untested), last.Gaps,
		)
}
