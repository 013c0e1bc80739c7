package judge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

// volatile matches the parts of a message that differ each time one fault shows: paths, ids, names and numbers.
var volatile = regexp.MustCompile(`\w+://\S+|[0-9a-f]{8}-[0-9a-f-]{27}|icetrial_\w+|\d+_\d+_\d+_\w{5}|-?\d+`)

// Signature is equal for the cells of one engine that fail alike.
func Signature(cell *results.Cell) string { return signature(cell, 100) }

func signature(cell *results.Cell, messageBytes int) string {
	kind := cell.Operation
	switch {
	case cell.Symptom == results.Error && cell.ErrorDigest != "":
		kind = cell.ErrorDigest
	case cell.Symptom == results.Error:
		// Some libraries give the same first line for every fault.
		message := volatile.ReplaceAllString(strings.Join(strings.Fields(cell.Error), " "), "#")
		kind = message[:min(len(message), messageBytes)]
	case len(cell.Rules) > 0:
		return fmt.Sprint("|", cell.Outcome, cell.Rules)
	case cell.Operation == "read":
		kind = cell.Capability
	case vocab.Is(cell.Operation, vocab.RowLevel):
		kind = "row change"
	}
	return fmt.Sprint("|", cell.Outcome, "|", cell.Symptom, "|", kind)
}

var quoted = regexp.MustCompile(`'[^']*'|"[^"]*"`)

// DigestError adds to an event all that judging takes from its message, so that it is judged alike without it.
func DigestError(e *history.Event, entries []known.Entry) {
	j := Event(e)
	message := cmp.Or(j.Error, j.Detail)
	// The digest is short and leaves out numbers and quoted text, so that no value can be found from it.
	alike := Signature(&results.Cell{Symptom: results.Error, Error: quoted.ReplaceAllString(message, "#")})
	if message != "" && e.ErrorDigest == "" {
		e.ErrorDigest = fmt.Sprintf("%.3x", sha256.Sum256([]byte(alike)))
		e.ErrorPatterns = known.Patterns(entries, message)
	}
}

// FindingID leaves the engine's version out, so that a finding can be followed across versions.
func FindingID(cell *results.Cell) string {
	name := vocab.EngineName(cell.Engine)
	if cell.Known != "" {
		return name + ":" + cell.Known
	}
	return fmt.Sprintf("%s:%s-%.3x", name, cell.Outcome, sha256.Sum256([]byte(Signature(cell))))
}

// findings groups the failing cells by cause, and notes in each cell its finding.
func findings(r *results.Results, entries []known.Entry) []results.Finding {
	type group struct {
		results.Finding
		example *results.Cell
		steady  bool
	}
	groups, ofCell := map[string]*group{}, map[string]*group{}
	for i := range r.Cells {
		cell := &r.Cells[i]
		if !cell.Outcome.Fails() {
			continue
		}
		if g := ofCell[cell.CausedBy]; g != nil && cell.Known == g.Known && !cell.Outcome.Silent() {
			g.Followers++
			cell.Finding = g.ID
			continue
		}
		cell.Finding = FindingID(cell)
		g := groups[cell.Engine+cell.Finding]
		if g == nil {
			g = &group{Finding: results.Finding{ID: cell.Finding, Engine: cell.Engine, Known: cell.Known}}
			groups[cell.Engine+cell.Finding] = g
		}
		ofCell[cell.ID] = g
		g.Cells++
		g.steady = g.steady || !cell.Flaky
		if !slices.Contains(g.Scenarios, cell.Scenario) {
			g.Scenarios = append(g.Scenarios, cell.Scenario)
		}
		if g.example == nil || clearer(cell, g.example, entries) {
			g.example = cell
		}
	}
	cases := Cases(r.Cells)
	found := []results.Finding{}
	for _, g := range groups {
		inCase := func(c []results.Cell) bool { return c[0].Case() == g.example.Case() }
		g.Outcome, g.Example, g.OnV2, g.Flaky = g.example.Outcome, g.example.ID, g.example.OnV2, !g.steady
		g.Summary, g.Repeat = Summary(g.example), Repeat(r, g.example, cases[slices.IndexFunc(cases, inCase)])
		if entry := known.Match(entries, g.example); entry != nil && g.Known != "" {
			g.About, g.Remedies = entry.About, remedies(r.Scenarios, cases, &g.Finding)
		}
		found = append(found, g.Finding)
	}
	slices.SortFunc(found, func(a, b results.Finding) int {
		return cmp.Or(
			cmp.Compare(a.Outcome.Rank(), b.Outcome.Rank()),
			cmp.Compare(min(len(a.Known), 1), min(len(b.Known), 1)),
			cmp.Compare(a.Engine, b.Engine),
			cmp.Compare(a.ID, b.ID),
		)
	})
	return found
}

// clearer prefers the worse cell, then the recorded one, then one that shows rows, then the shorter case.
func clearer(a, b *results.Cell, entries []known.Entry) bool {
	score := func(cell *results.Cell) []int {
		recorded := slices.ContainsFunc(
			entries,
			func(e known.Entry) bool { return e.ID == cell.Known && e.Recorded(cell) },
		)
		return []int{
			cell.Outcome.Rank(),
			rankOf(!cell.Flaky),
			rankOf(recorded),
			rankOf(cell.MissingCount+cell.UnexpectedCount > 0),
			len(cell.Roles),
			cell.Step,
		}
	}
	return slices.Compare(score(a), score(b)) < 0
}

func rankOf(better bool) int {
	if better {
		return 0
	}
	return 1
}

// Repeat returns the command that runs a cell's case again, with the engines that it takes to get there.
func Repeat(r *results.Results, cell *results.Cell, ofCase []results.Cell) string {
	args := []string{"icetrial", "run", "--scenario", cell.Scenario}
	if i := slices.IndexFunc(r.Scenarios, func(s history.Scenario) bool { return s.Name == cell.Scenario }); i >= 0 {
		args[3] = cmp.Or(r.Scenarios[i].File, cell.Scenario)
	}
	needed := append(slices.Collect(maps.Values(cell.Roles)), cell.Engine)
	for _, other := range ofCase {
		if other.Operation != "read" && other.Event != 0 {
			needed = append(needed, other.Engine)
		}
	}
	for _, engine := range r.Engines {
		if slices.Contains(needed, engine.ID) {
			args = append(args, "--engine", engine.ID)
		}
	}
	for _, role := range slices.Sorted(maps.Keys(cell.Roles)) {
		args = append(args, "--role", role+"="+shortName(r.Engines, cell.Roles[role]))
	}
	return shellescape.QuoteCommand(append(args, r.Run.Flags...))
}

// shortName drops the version where the run has only one.
func shortName(engines []history.Engine, id string) string {
	name := vocab.EngineName(id)
	if slices.ContainsFunc(engines, func(e history.Engine) bool { return e.Name == name && e.ID != id }) {
		return id
	}
	return name
}

// Gist returns the start of a message without what differs between two runs: names, paths, ids and numbers.
// The gist of a gist is itself.
func Gist(message string) string {
	line, _, _ := strings.Cut(message, "\n")
	runes := []rune(volatile.ReplaceAllString(line, "#"))
	return string(runes[:min(len(runes), 100)])
}
