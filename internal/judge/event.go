// Package judge turns a history into results. It is pure: it needs no engine
// and no store, so a stored run can be judged again by anyone.
//
// Files that differ from the model blame the writer. An answer that differs
// from the files blames the reader. Whatever is not shown to be right or wrong is inconclusive.
package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Judgement is the outcome of one event, taken alone.
type Judgement struct {
	Outcome results.Outcome
	Symptom results.Symptom
	Rules   []string
	Error   string
	Detail  string
	Diff    *history.Diff
	// Stops is set when the table is not as the model has it, so that the case cannot go on.
	Stops bool
	// Idle is set when later steps will not meet what the scenario meant them to.
	Idle bool
}

// Event judges one event.
func Event(e *history.Event) Judgement {
	switch {
	case e.Trouble != "":
		return Judgement{
			Outcome: results.Inconclusive,
			Detail:  e.Trouble,
			Stops:   e.Write != nil,
			Idle:    e.Require != nil,
		}
	case e.Job != nil:
		return job(e)
	case e.Write != nil:
		return write(e, e.Write)
	case e.Read != nil:
		return read(e, e.Read)
	case e.Require != nil:
		return require(e.Require)
	case e.Untested != "":
		return Judgement{Outcome: results.NotExercised, Detail: e.Untested, Stops: true}
	}
	return Judgement{Outcome: results.Inconclusive, Detail: "the event holds no record", Stops: true}
}

func require(r *history.Require) Judgement {
	var short []string
	for _, what := range slices.Sorted(maps.Keys(r.Want)) {
		if r.Have[what] < r.Want[what] {
			short = append(short, fmt.Sprintf("%s is %d, and the scenario needs %d", what, r.Have[what], r.Want[what]))
		}
	}
	if len(short) > 0 {
		return Judgement{Outcome: results.NotExercised, Detail: strings.Join(short, "; "), Idle: true}
	}
	return Judgement{Outcome: results.OK}
}

// catalogErred reports whether a write failed on the catalog's status 500, whose cause only a second try can tell.
func catalogErred(e *history.Event) bool {
	return e.Write != nil && e.Write.Failure != nil && e.Write.Failure.Kind == history.CatalogError && !e.Write.Changed
}

// asRefusal returns a write that met status 500 as the refusal that it is, once it has met it twice.
func asRefusal(e *history.Event) *history.Event {
	event, write, failure := *e, *e.Write, *e.Write.Failure
	failure.Kind, write.Failure, event.Write = history.Refusal, &failure, &write
	return &event
}

// failed judges a call that did not succeed, given that it did no harm.
func failed(f *history.Failure, mayRefuse string) Judgement {
	v := Judgement{Outcome: results.Inconclusive, Error: message(f)}
	switch f.Kind {
	case history.Unsupported:
		return Judgement{Outcome: results.Unsupported, Detail: f.Message}
	case history.Refusal:
		if mayRefuse != "" {
			return Judgement{Outcome: results.OK, Detail: "refused, as it may: " + mayRefuse, Error: v.Error}
		}
		v.Outcome, v.Symptom = results.Refused, results.Error
	case history.Died:
		v.Outcome, v.Symptom = results.Crashed, results.Died
	case history.TimedOut:
		v.Outcome, v.Symptom = results.Crashed, results.TimedOut
	case history.Outage, history.CatalogError:
		v.Detail = "the catalog or the store failed during the step"
	case history.Limit:
		v.Detail = "on a large table, the engine may have hit icetrial's limits on time, memory or disk"
	default:
		v.Detail = "icetrial's driver failed, not the engine"
	}
	return v
}

func message(f *history.Failure) string {
	if f == nil {
		return ""
	}
	return joinText(f.Class, f.Message)
}

func write(e *history.Event, w *history.Write) Judgement {
	// After these failures the state of the table says nothing about the engine.
	unjudged := []history.FailureKind{
		history.Unsupported, history.Outage, history.CatalogError, history.Limit, history.Harness,
	}
	if w.Failure != nil && slices.Contains(unjudged, w.Failure.Kind) {
		v := failed(w.Failure, "")
		v.Stops = e.Forbidden == "" || v.Outcome != results.Unsupported
		return v
	}
	rules, harmed := brokenRules(w.Findings, false)
	v := damage(e, w, harmed)
	switch {
	case v.Outcome != "":
		v.Stops, v.Error = true, message(w.Failure)
	case w.Failure != nil:
		v = failed(w.Failure, e.Forbidden)
		if w.Raced {
			v = failed(w.Failure, "the table changed under it")
		}
		v.Stops = v.Outcome != results.OK
	case e.Forbidden != "":
		v = Judgement{Outcome: results.Nonconforming, Symptom: results.Accepted, Detail: e.Forbidden, Stops: w.Changed}
		if w.VersionAfter > e.FormatVersion {
			v.Symptom, v.Detail = results.VersionChanged, versionDetail(e, w)
		}
	case w.Files == nil:
		v = Judgement{Outcome: results.Inconclusive, Detail: "rows not checked: " + w.NotChecked, Stops: true}
	case len(rules) > 0:
		v = Judgement{Outcome: results.Nonconforming, Symptom: results.BrokenRule}
	case w.NotChecked != "":
		v = Judgement{Outcome: results.Inconclusive, Detail: "some rules were not checked: " + w.NotChecked}
	case e.Untested != "":
		v = Judgement{Outcome: results.NotExercised, Detail: e.Untested, Idle: true}
	case !w.Changed && !e.MayIdle && vocab.Is(e.Operation, vocab.Maintenance):
		v = Judgement{Outcome: results.NotExercised, Detail: "it found nothing to do", Idle: true}
	default:
		v.Outcome = results.OK
	}
	if v.Outcome.Fails() {
		v.Rules = rules
	}
	if _, catalogHarmed := brokenRules(w.Findings, true); catalogHarmed {
		v.Stops = true
	}
	return v
}

// damage returns a judgement of corrupt, or an empty one if the write did no harm.
func damage(e *history.Event, w *history.Write, harmed bool) Judgement {
	v := Judgement{Outcome: results.Corrupt, Diff: w.Diff}
	asBefore := w.Files != nil && *w.Files == w.Before
	rowsRight := w.Files == nil || slices.Contains(w.Model, *w.Files)
	_, catalogHarmed := brokenRules(w.Findings, true)
	asAsked := w.Files != nil && rowsRight && w.VersionAfter == w.VersionWanted
	// A crash may leave the table as it was or as it should be, but nothing between.
	allOrNothing := asBefore || w.Files == nil || (rowsRight && w.Changed)
	switch {
	case catalogHarmed && !harmed && !asAsked:
		return Judgement{Outcome: results.Blocked, Detail: "the catalog did not store what the engine asked for"}
	case w.Unreadable != "":
		v.Symptom, v.Detail = results.Unreadable, w.Unreadable
	case w.Failure != nil && w.Failure.Kind == history.Refusal && w.Changed:
		v.Symptom = results.FailedButChanged
	case w.Failure != nil && !harmed && allOrNothing:
		return Judgement{}
	case e.Forbidden != "" && w.Failure == nil && !harmed:
		return Judgement{}
	case e.Forbidden != "" && w.Failure == nil:
		v.Symptom, v.Detail, v.Diff = results.Accepted, e.Forbidden, nil
	case w.Failure == nil && w.VersionAfter != w.VersionWanted:
		v.Symptom, v.Detail = results.VersionChanged, versionDetail(e, w)
		if e.Operation == string(table.Upgrade) && w.VersionAfter == e.FormatVersion {
			v.Symptom = results.NoEffect
		}
	case w.Failure == nil && len(w.Mismatches) > 0:
		v.Symptom, v.Detail, v.Diff = results.WrongMetadata, strings.Join(w.Mismatches, "; "), nil
		if !w.Changed {
			v.Symptom = results.NoEffect
		}
	case !rowsRight && asBefore && w.Failure == nil:
		v.Symptom = results.NoEffect
	case !rowsRight && !asBefore:
		v.Symptom = rowSymptom(w.Diff)
	case harmed:
		v.Symptom = results.BrokenRule
	case w.Failure != nil:
		v.Symptom = results.FailedButChanged
	default:
		return Judgement{}
	}
	return v
}

func versionDetail(e *history.Event, w *history.Write) string {
	wanted := w.VersionWanted
	if e.Forbidden != "" {
		wanted = e.FormatVersion
	}
	return fmt.Sprintf("the table is v%d, and should be v%d", w.VersionAfter, wanted)
}

// brokenRules returns the ids of the failing findings that are the catalog's, or else the engine's.
func brokenRules(findings []history.AuditFinding, catalog bool) (rules []string, harmed bool) {
	for _, f := range findings {
		if f.Catalog == catalog && f.Severity != history.Warning && f.Severity != history.Note {
			rules, harmed = append(rules, f.Rule), harmed || f.Severity == history.Harm
		}
	}
	slices.Sort(rules)
	return slices.Compact(rules), harmed
}

func rowSymptom(d *history.Diff) results.Symptom {
	switch {
	case d == nil || (d.MissingCount > 0) == (d.UnexpectedCount > 0) && (d.MissingCount > 0 || d.Partial):
		return results.RowsChanged
	case d.MissingCount > 0:
		return results.RowsLost
	case d.Returned == d.UnexpectedCount:
		return results.RowsReturned
	}
	return results.RowsAdded
}

// read takes the worse of the two answers, so that a wrong count is not hidden by right or refused rows.
func read(e *history.Event, r *history.Read) Judgement {
	switch {
	case e.Untested != "":
		return Judgement{Outcome: results.NotExercised, Detail: e.Untested}
	case r.Files == nil || (r.Model != nil && *r.Model != *r.Files):
		return Judgement{
			Outcome: results.Inconclusive,
			Detail:  "the files no longer hold the expected rows, and no write was seen to change them",
		}
	}
	rows := answer(e, r, r.Rows, func(a, b history.Witness) bool { return a == b })
	if rows.Outcome == results.Wrong {
		rows.Symptom, rows.Diff = rowSymptom(r.Diff), r.Diff
	}
	rows.Detail = cmp.Or(rows.Detail, r.Note)
	if r.Uncounted || r.Count.Failure != nil && r.Count.Failure.Kind == history.Unsupported {
		return rows
	}
	count := answer(e, r, r.Count, func(a, b history.Witness) bool { return a.Count == b.Count })
	if count.Outcome == results.Wrong {
		count.Symptom, count.Detail = results.WrongCount, fmt.Sprintf("it counted %d rows, and the files hold %d",
			r.Count.Witness.Count, r.Files.Count)
	}
	// A count that was never asked for, because the rows failed first, adds nothing.
	asked := r.Count.Failure != nil || r.Count.Witness != nil || r.Rows.Failure == nil
	if asked && count.Outcome.Rank() < rows.Outcome.Rank() {
		return count
	}
	return rows
}

func answer(e *history.Event, r *history.Read, a history.Answer, same func(a, b history.Witness) bool) Judgement {
	switch {
	case a.Failure != nil:
		return failed(a.Failure, e.Forbidden)
	case a.Witness == nil:
		return Judgement{Outcome: results.Inconclusive, Detail: "no answer is recorded"}
	case same(*a.Witness, *r.Files) && e.Forbidden != "":
		return Judgement{
			Outcome: results.Nonconforming,
			Symptom: results.Accepted,
			Detail:  e.Forbidden,
			Rules:   []string{"version-too-new-rejected"},
		}
	case same(*a.Witness, *r.Files):
		return Judgement{Outcome: results.OK}
	case slices.ContainsFunc(r.Earlier, func(w history.Witness) bool { return same(*a.Witness, w) }):
		return Judgement{
			Outcome: results.NotExercised,
			Detail:  "it answered from its cache, with the rows of an earlier step",
		}
	}
	return Judgement{Outcome: results.Wrong}
}
