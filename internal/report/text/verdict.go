package text

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/observe"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/verdict"
)

// Outline is what a rehearsal would do.
type Outline struct {
	*record.Record
	// Copies says of each table what would be copied, as pairs of a label and a text.
	Copies  [][][2]string
	Engines []string
	// Moves is about how many the search would make.
	Moves int
	// Estimate is a sentence on the bytes, disk and time.
	Estimate string
	Actions  []verdict.Action
}

// Show prints the outline.
func (o Outline) Show(w io.Writer) error {
	out, rec := NewPrinter(w), o.Record
	for i, s := range rec.Tables {
		if s.Unreachable != "" {
			out.Say("\n%v: cannot be read, as %v", s.Name, s.Unreachable)
			continue
		}
		out.Say("\n%v: format v%v, snapshot %v", s.Name, s.Profile.FormatVersion, s.Profile.Snapshot)
		for _, line := range o.Copies[i] {
			out.Say("  %v\t%v", line[0], line[1])
		}
		out.Say("  features\t%v", strings.Join(explain.Features(s.Features.Lasting()), ", "))
		if alike := s.Search.Alike; alike != "" {
			out.Say("  search\teach operation once, and the rest on %v, which is alike", alike)
		}
		var rules []string
		for _, b := range s.Broken {
			rules = append(rules, b.Rule)
		}
		if len(rules) > 0 {
			out.Say("  breaks\t%v", explain.Names(rules))
		}
		for _, item := range observe.Hosted(rec, s, time.Now()) {
			if item.Kind == verdict.Warning {
				out.Say("  warning\t%v", explain.Item(item))
			}
		}
	}
	out.Say("")
	for _, c := range rec.Inventory.Everyone() {
		out.Say("%v\t%v\t%v", c.Name, c.Engine, strings.Join(c.Does, ", "))
	}
	if len(rec.Inventory.Needs) == 0 {
		out.Say("\nThe inventory names no need for v3; without one, stay on v2.")
	}
	for _, c := range rec.Conditions {
		out.Say("Condition: %v", c.Text)
	}
	SayActions(out, "What to do", o.Actions)
	out.Say("\n%v", o.Estimate)
	out.Say("About %v in all, on %v. Nothing was copied or started.",
		prose.Count(o.Moves, "test"), strings.Join(o.Engines, ", "))
	return out.Flush()
}

// Verdict prints the end of a rehearsal whose evidence is in dir.
func Verdict(w io.Writer, v *verdict.Verdict, dir string, signed bool) error {
	out := NewPrinter(w)
	for _, t := range v.Tables {
		out.Say("\n%v: %v\n%v\n", t.Name, t.Verdict.Label(), t.Copy)
		for _, c := range t.Consumers {
			out.Say("  %v\t%v\t%v", c.Name, c.Engine, c.Verdict.Label())
		}
		out.Say("\n%v", explain.Cover(t).Counts)
		sayItems(out, t)
		if len(t.Costs) > 0 {
			out.Say("\nWhat the upgrade buys")
			for _, row := range explain.Costs(t.Costs) {
				out.Row("  "+row[0], row[1], row[2], row[3])
			}
		}
	}
	if len(v.Tables) > 1 {
		out.Say("\n%v", explain.Tally(v))
		for _, t := range v.Tables {
			out.Say("  %v\t%v\t%v", t.Name, t.Verdict.Label(), explain.Why(t))
		}
	}
	SayActions(out, "What to do", v.Actions)
	if len(v.Actions) > 0 {
		out.Say("\n%v\n  %v", explain.Afterwards, v.Repeat)
	}
	out.Say("\nThe evidence is in %v. Start with %v.", dir, filepath.Join(dir, evidence.ReportFile))
	if !v.Values && v.Verdict != verdict.Go {
		out.Say("It leaves out your rows and the engines' messages. To see them, add --values.")
	}
	if !signed {
		out.Say("It is unsigned, so it proves only its own consistency.")
	}
	showAnswer(out, v)
	return out.Flush()
}

// sayItems leaves what is still untested to the action list, which gives each cause once.
func sayItems(out Printer, t verdict.Table) {
	var kind verdict.Kind
	for _, item := range t.Items {
		if item.Kind == verdict.NotTested && item.Waiver == nil {
			continue
		}
		if item.Kind != kind {
			kind = item.Kind
			out.Say("\n%v", explain.Title(kind))
		}
		out.Say("  - %v", explain.Item(item))
		for i, step := range explain.Story(item) {
			out.Say("      %v. %v", i+1, step)
		}
		for _, note := range explain.Notes(item) {
			out.Say("      %v", note)
		}
	}
}

func showAnswer(out Printer, v *verdict.Verdict) {
	for _, sentence := range v.Advice {
		out.Say("%v", sentence)
	}
	for _, condition := range explain.TermsOf(v).Conditions {
		out.Say("Condition: %v", condition)
	}
	for _, w := range v.Waivers {
		out.Say("Waived: %v, by %v, until %v: %v", w.Subject(), w.Name, w.Expires, w.Reason)
	}
	out.Say("\n%v. %v", v.Verdict.Label(), v.Summary)
}

// Verified prints what verifying a folder found.
func Verified(w io.Writer, v *evidence.Verified, s evidence.Standing) error {
	out := NewPrinter(w)
	switch {
	case v.Outdated:
		out.Say("The hashes match.")
	case v.SameVersion:
		out.Say("The hashes match, and judging the history again gives the same verdict.")
	default:
		out.Say("The hashes match, and judging the history again gives the same verdict.")
		out.Say(
			"Another version of icetrial, %v, made it, so the answers were compared but not the wording of its pages.",
			v.Verdict.Icetrial,
		)
	}
	out.Say("%v", Signed(v.Signer, v.Trusted))
	if v.Outdated {
		out.Say(
			"\nCANNOT TELL. Older rules gave %v, and it was not decided again. It approves nothing today, so it needs a new rehearsal:\n  %v",
			v.Verdict.Verdict.Label(),
			v.Verdict.Repeat,
		)
		return out.Flush()
	}
	if s.Compared && len(s.Stale)+len(s.Unknown) == 0 {
		out.Say("The inventory and the tables are as they were rehearsed.")
	} else if !s.Compared {
		out.Say("Today's inventory and tables were not read. On the day of the upgrade, add --inventory.")
	}
	showAnswer(out, v.Verdict)
	list := func(title string, lines []string) {
		if len(lines) > 0 {
			out.Say("\n%v", title)
		}
		for _, line := range lines {
			out.Say("  - %v", line)
		}
	}
	list("CANNOT TELL whether these tables are as they were rehearsed.", s.Unknown)
	list("STALE. That verdict no longer holds; rehearse again.", s.Stale)
	return out.Flush()
}

// Signed says in a sentence what a seal's signature shows. trusted is set if its key was demanded.
func Signed(signer string, trusted bool) string {
	switch {
	case signer == "":
		return "It is unsigned, so this proves only its own consistency."
	case trusted:
		return "It is signed by the trusted key " + signer + "."
	}
	return "It is signed by " + signer + ". Anyone can sign, so give the key that you trust with --key."
}

// Statements lists what the engines were asked, in the order of the events.
func Statements(h *history.History) []byte {
	var out bytes.Buffer
	for _, id := range slices.Sorted(maps.Keys(h.Events)) {
		e := h.Events[id]
		var statements []string
		if e.Write != nil {
			statements = []string{e.Write.Statement}
		} else if e.Read != nil {
			statements = []string{e.Read.Rows.Statement, e.Read.Count.Statement}
		}
		if text := strings.TrimSpace(strings.Join(statements, "\n")); text != "" {
			fmt.Fprintf(&out, "-- event %d: %s, %s on v%d\n%s\n\n", id, e.Engine, e.Operation, e.FormatVersion, text)
		}
	}
	return out.Bytes()
}
