package probe

import (
	"cmp"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

const maxExportBytes = 16 << 20

// answerWord finds an answer wherever it stands, so the layout of an export does not matter.
// The text of a query does not match, as no digit follows the query's name there.
var answerWord = regexp.MustCompile(`icetrial_([0-9a-f]{8})_([a-z]+\d*)_(-?\d[\d_-]*)(end)?`)

// Answers gathers what an engine gave for a plan's queries.
type Answers struct {
	plan    *Probe
	numbers map[string][]int64
	// refused holds the queries that the user says the engine refused, and obstacle any other cause that an export
	// gives.
	refused  map[string]bool
	obstacle string
	// failed holds what a command printed for each query that it failed.
	failed map[string]said
}

// Answers starts with none.
func (p *Probe) Answers() *Answers {
	return &Answers{plan: p, numbers: map[string][]int64{}, refused: map[string]bool{}, failed: map[string]said{}}
}

func (p *Probe) query(name string) (Query, error) {
	var names []string
	for _, q := range append(slices.Clip(p.Queries), p.Control) {
		if q.Name == name {
			return q, nil
		}
		names = append(names, q.Name)
	}
	return Query{}, badInput("%s", yamlfile.Unknown("query", name, names))
}

// Add takes the answers in an export, or in a command's output. It fails if there is none, unless the text
// says what kept them back.
func (a *Answers) Add(source string, export io.Reader) error {
	text, err := io.ReadAll(
		transform.NewReader(io.LimitReader(export, maxExportBytes), unicode.BOMOverride(transform.Nop)),
	)
	if err != nil {
		return badInput("%s: %v", source, err)
	}
	found, printed := answerWord.FindAllStringSubmatch(strings.ToLower(string(text)), -1), a.plan.newSaid(string(text))
	if printed.obstacle() != "" {
		a.obstacle = printed.excuse(true)
		if len(found) == 0 {
			return nil
		}
	}
	if len(found) == 0 {
		return badInput(
			"%s holds no answer, which is one word from icetrial_%s to _end. Export whole cells as CSV or text, not as a workbook; "+
				"if the platform refused the table, name the query with --refused",
			source,
			a.plan.ID,
		)
	}
	for _, word := range found {
		id, name, digits, end := word[1], word[2], word[3], word[4]
		if id != a.plan.ID {
			return badInput("%s answers probe %s, and this is probe %s; run the statements of this folder",
				source, id, a.plan.ID)
		}
		q, err := a.plan.query(name)
		if err != nil {
			return err
		}
		numbers, ok := parseNumbers(digits)
		if !ok || end == "" || len(numbers) != len(q.Want) {
			return badInput(
				"%s: the answer to %s is cut short, wrapped or altered; it should be %d whole numbers and _end. Export whole cells",
				source,
				name,
				len(q.Want),
			)
		}
		if earlier, twice := a.numbers[name]; twice && !slices.Equal(earlier, numbers) {
			return badInput(
				"%s: %s has two different answers; if the platform really gave both, judge the one that fails",
				source,
				name,
			)
		}
		a.numbers[name] = numbers
	}
	return nil
}

func parseNumbers(digits string) (numbers []int64, ok bool) {
	for text := range strings.SplitSeq(strings.TrimSuffix(digits, "_"), "_") {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, n)
	}
	return numbers, true
}

// Refuse takes the user's word that the engine refused a query.
func (a *Answers) Refuse(name string) error {
	_, err := a.plan.query(name)
	a.refused[name] = true
	return err
}

// Judge compares the answers with the reference reader's. How they came is file or command.
func (a *Answers) Judge(how string, now time.Time) *Result {
	o := &Result{Subject: a.plan.Subject, Judged: now.UTC().Truncate(time.Second), Supplied: how}
	for _, q := range a.plan.Queries {
		o.Checks = append(o.Checks, a.check(q))
	}
	return o
}

func (a *Answers) check(q Query) Check {
	got, answered := a.numbers[q.Name]
	message, failed := a.failed[q.Name]
	excuse := message.excuse(slices.ContainsFunc(a.plan.Queries, func(other Query) bool {
		return a.numbers[other.Name] != nil
	}))
	switch {
	case answered && !slices.Equal(got[:q.Controls], q.Want[:q.Controls]):
		return Check{q.Name, results.Inconclusive, "the dialect's numbers are wrong for a constant; correct them"}
	case answered && !slices.Equal(got, q.Want):
		return Check{q.Name, results.Wrong, q.explain(got)}
	case failed && excuse != "":
		return Check{q.Name, results.Inconclusive, excuse}
	case failed, a.refused[q.Name] && a.obstacle == "":
		return Check{q.Name, results.Refused, "the engine raised an error"}
	case !answered:
		return Check{q.Name, results.Inconclusive, cmp.Or(a.obstacle, "no answer was given")}
	}
	return Check{Name: q.Name, Outcome: results.OK}
}

func (q Query) explain(got []int64) string {
	for _, feature := range slices.Sorted(maps.Keys(q.Ignoring)) {
		if slices.Equal(got, q.Ignoring[feature]) {
			return "the answer is that of an engine which ignores " + strings.ReplaceAll(feature, "-", " ")
		}
	}
	var labels []string
	for i, label := range q.Labels {
		if i < len(got) && got[i] != q.Want[i] {
			labels = append(labels, label)
		}
	}
	return "the answer differs from the files in " + strings.Join(labels, ", ")
}
