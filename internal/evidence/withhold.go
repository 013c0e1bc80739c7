package evidence

import (
	"regexp"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/vocab"
)

const withheld = "withheld, as it may hold the table's values; --values keeps it"

// withhold takes the tables' values out of a history, unless the record says to keep them. It keeps only what is known
// to be free of them: counts, digests, rules, error classes and templates. Either way each event is judged alike.
func withhold(rec *record.Record, h *history.History, columns []table.Column) error {
	entries, err := known.Decode(h.Header.Known)
	if err != nil {
		return err
	}
	names, ofRunbook := map[string]bool{"iceberg": true}, runbookEvents(rec, h)
	addNames(names, slices.Concat(columns, table.LineageColumns()))
	for id, e := range h.Events {
		judge.DigestError(e, entries)
		if !rec.Values {
			withholdEvent(e, ofRunbook[id], func(name string) bool {
				rest := history.Namespaces.ReplaceAllString(name, "")
				return names[name] || name == e.Table || rest != name && (rest == "" || rest == "."+e.Table)
			})
		}
	}
	if !rec.Values {
		// With the salt, a digest of a few rows could be matched against guesses.
		h.Header.Salt = ""
	}
	return nil
}

// runbookEvents returns the compactions that the runbook asks for. Unlike a consumer's, they have no filter.
func runbookEvents(rec *record.Record, h *history.History) map[int]bool {
	firstSteps, events := map[string]int{}, map[int]bool{}
	for _, t := range rec.Tables {
		for _, trial := range t.Search.Trials {
			if m := trial.Move; m.Runbook && m.Need == "" && len(m.Meanwhile) == 0 &&
				m.Operation == string(table.Compact) {
				firstSteps[trial.Name] = trial.First
			}
		}
	}
	for _, c := range h.Cases {
		for _, slot := range c.Slots {
			if first, is := firstSteps[c.Scenario]; is && slot.Step >= first {
				events[slot.Event] = true
			}
		}
	}
	return events
}

func callsOf(e *history.Event) (calls []*history.Call) {
	if e.Write != nil {
		calls = append(calls, &e.Write.Call)
	}
	if e.Read != nil {
		calls = append(calls, &e.Read.Rows.Call, &e.Read.Count.Call)
	}
	return calls
}

func addNames(names map[string]bool, columns []table.Column) {
	for _, c := range columns {
		names[c.Name] = true
		addNames(names, c.Type.Fields)
	}
}

func withholdEvent(e *history.Event, valueless bool, isName func(string) bool) {
	texts := []*string{&e.Trouble, &e.Untested}
	var diff *history.Diff
	if w := e.Write; w != nil {
		texts, diff = append(texts, &w.Unreadable, &w.NotChecked), w.Diff
	}
	if e.Read != nil {
		diff = e.Read.Diff
	}
	for _, call := range callsOf(e) {
		if call.Failure != nil {
			call.Failure.Message, call.Request = "", ""
		}
		if !valueless && !slices.Contains(valueFree, table.OpKind(e.Operation)) {
			call.Statement = template(call.Statement, isName)
		}
	}
	for _, text := range texts {
		if *text != "" {
			*text = withheld
		}
	}
	if diff != nil {
		diff.Missing, diff.Unexpected = nil, nil
	}
	if w := e.Write; w != nil {
		w.Layout = nil
		for i := range w.Commits {
			w.Commits[i].Request = nil
		}
		for i, f := range w.Findings {
			w.Findings[i] = history.AuditFinding{Rule: f.Rule, Level: f.Level, Severity: f.Severity, Catalog: f.Catalog}
		}
	}
}

// valueFree lists the operations whose statements are made of no value of the table.
var valueFree = []table.OpKind{
	table.Upgrade,
	table.SetProperties,
	table.RewriteDeletes,
	table.RewriteManifests,
	table.ExpireSnapshots,
	table.RemoveOrphans,
	table.AddColumn,
	table.DropColumn,
	table.RenameColumn,
	table.WidenColumn,
	table.SetDefault,
	table.Repartition,
	table.Branch,
	table.Rollback,
	table.Truncate,
	table.SetSortOrder,
	table.Tag,
	table.FastForward,
	table.CherryPick,
	table.TableStats,
	table.PartitionStats,
	table.RewritePath,
	vocab.OwnSQL,
}

// token matches quoted text, which may lack its end, a number, or a word.
var token = regexp.MustCompile(
	"(?:'[^']*(?:'|$))+|(?:\"[^\"]*(?:\"|$))+|(?:`[^`]*(?:`|$))+" + `|[-+]?\.?\d[\w.]*(?:[-+]\d+)?|-?[\pL_][\pL\pN_]*`,
)

var valueWord = regexp.MustCompile(`(?i)^-?(true|false|null|none|nil|nan|inf|infinity)$`)

// template puts ? for each literal of a statement in SQL, Python or Go. They
// disagree on what a backslash does to a quote, so it ends at the first one.
func template(statement string, isName func(string) bool) string {
	statement, _, cut := strings.Cut(statement, `\`)
	statement = token.ReplaceAllStringFunc(statement, func(text string) string {
		switch first := text[0]; {
		case first == '\'' || first == '"' || first == '`':
			if len(text) > 2 && text[len(text)-1] == first && isName(text[1:len(text)-1]) {
				return text
			}
		case !valueWord.MatchString(text) && !strings.ContainsRune("+-.0123456789", rune(first)):
			return text
		}
		return "?"
	})
	if cut {
		statement += " …"
	}
	return statement
}
