package engines

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/stack/service"
)

var update = flag.Bool("update", false, "write the lists in docs/faults.md and docs/versions.md again")

// endsWith checks the generated part of a page, or writes it.
func endsWith(t *testing.T, file, generated string) {
	t.Helper()
	const marker = "<!-- The rest is written by `go test ./engines -update`. -->\n"
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	head, _, _ := strings.Cut(string(page), marker)
	if want := head + marker + generated; *update {
		err = os.WriteFile(file, []byte(want), 0o644)
	} else if string(page) != want {
		err = fmt.Errorf("%s is out of date; run go test ./engines -update", file)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheDocsListEachFault(t *testing.T) {
	registry, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	all, _ := knownFailures(t)
	advice := map[string]string{}
	for _, s := range library(t) {
		if s.Remedy != nil {
			advice[s.Name] = s.Remedy.Advice
		}
	}
	var page string
	var refusals errorList
	for _, engine := range registry.All() {
		var items string
		for _, f := range listedFaults(engine, all) {
			if f.Outcome.Silent() || f.Outcome == results.Nonconforming {
				items += f.item(advice)
			} else {
				refusals.add(f)
			}
		}
		if items != "" {
			page += fmt.Sprintf("\n## %s\n\nVersion %s.\n\n%s", engine.Name, engine.Version, items)
		}
	}
	endsWith(t, "../docs/faults.md", page+"\n## Errors\n\nThe engine raises an error or dies.\n"+refusals.String())
}

// listedFault is a fault of an engine's default version, or else of the versions in only.
type listedFault struct {
	results.Fault
	entries []known.Entry
	only    []string
}

// listedFaults returns an engine's faults: those of its default version first, and then the worst.
func listedFaults(engine *service.Service, all []known.Entry) (faults []listedFault) {
	own := slices.DeleteFunc(slices.Clone(all), func(e known.Entry) bool { return e.Engine != engine.Name })
	for _, same := range known.ByID(own) {
		var f listedFault
		for _, e := range same {
			f.only = lists.Union(f.only, e.Versions...)
			if e.Covers(engine.Name + "@" + engine.Version) {
				f.entries = append(f.entries, e)
			}
		}
		if f.entries == nil {
			f.entries = same
		} else {
			f.only = nil
		}
		f.Fault = known.Describe(engine.Name, f.entries)
		faults = append(faults, f)
	}
	order := func(f listedFault) []int {
		flag := map[bool]int{true: 1}
		return []int{flag[f.only != nil], flag[!f.Outcome.Silent()], flag[f.Special], f.Outcome.Rank()}
	}
	slices.SortStableFunc(faults, func(a, b listedFault) int { return slices.Compare(order(a), order(b)) })
	return faults
}

func (f listedFault) item(advice map[string]string) string {
	notes, id := []string{string(f.Outcome)}, "`"+f.ID+"`"
	if f.OnV2 {
		notes = append(notes, "v2 too")
	}
	if f.only != nil {
		notes = append(notes, "only `"+strings.Join(f.only, "`, `")+"`")
	}
	text := prose.Escape(f.About)
	// The trigger is given where it concerns most teams, or where the one description leaves out other entries.
	if ordinary := f.Outcome.Silent() && !f.Special; ordinary && f.only == nil {
		id, text = "**"+id+"**", text+" Trigger: "+f.When+"."
	} else if f.Outcome.Silent() && slices.ContainsFunc(f.entries, f.differs) {
		text += " Trigger: " + f.When + "."
	}
	var remedies []string
	for _, e := range f.entries {
		remedies = lists.Union(remedies, e.Remedies...)
	}
	for _, name := range remedies {
		text += " *Remedy:* " + advice[name]
	}
	return fmt.Sprintf("- %s (%s): %s [`%s`]\n", id, strings.Join(notes, ", "), text, f.entries[0].Seen.Scenario)
}

func (f listedFault) differs(e known.Entry) bool { return e.About != f.About }

// errorList gathers the loud faults, so that one which several engines share is given once.
type errorList []sharedError

type sharedError struct {
	id, about string
	engines   []string
}

func (l *errorList) add(f listedFault) {
	engine := f.Engine
	if f.only != nil {
		engine += " `" + strings.Join(f.only, "`, `") + "`"
	}
	at := slices.IndexFunc(*l, func(e sharedError) bool { return e.id == f.ID && e.about == f.About })
	if at < 0 {
		at, *l = len(*l), append(*l, sharedError{id: f.ID, about: f.About})
	}
	(*l)[at].engines = append((*l)[at].engines, engine)
}

func (l errorList) String() string {
	var titles []string
	items := map[string]string{}
	for _, e := range l {
		title, notes := "Several engines", " ("+strings.Join(e.engines, ", ")+")"
		if len(e.engines) == 1 {
			name, only, _ := strings.Cut(e.engines[0], " ")
			title, notes = "Only "+name, strings.TrimSuffix(" ("+only+")", " ()")
		}
		titles = lists.Union(titles, title)
		items[title] += fmt.Sprintf("- `%s`%s: %s\n", e.id, notes, prose.Escape(e.about))
	}
	slices.Sort(titles)
	var text string
	for _, title := range titles {
		text += "\n### " + title + "\n\n" + items[title]
	}
	return text
}

func TestTheDocsSayWhichVersionsFixAFault(t *testing.T) {
	var page string
	eachMeasured(t, func(engine *service.Service, entries []known.Entry, measured known.Measured) {
		if len(measured) < 2 {
			return
		}
		var versions []string
		for _, m := range measured {
			versions = append(versions, m.Version)
		}
		page += fmt.Sprintf(
			"\n## %s\n\n[Measured](../engines/%[1]s/measured.yaml): %s.\n\n",
			engine.Name,
			prose.List(versions),
		)
		page += fixes(entries, measured)
	})
	endsWith(t, "../docs/versions.md", page)
}

// fixes lists each fault under the lowest version that passes it, above a version that shows it.
func fixes(entries []known.Entry, measured known.Measured) (text string) {
	fixed := map[string][]string{}
	for _, same := range known.ByID(entries) {
		id := same[0].ID
		for _, m := range measured {
			if version := measured.Lowest(m.Version, id); slices.Contains(m.Shows, id) && version != "" {
				fixed[version] = lists.Union(fixed[version], "`"+id+"`")
			}
		}
	}
	for _, m := range measured {
		if ids := fixed[m.Version]; ids != nil {
			text += fmt.Sprintf("- **%s** fixes %s.\n", m.Version, prose.List(ids))
		}
	}
	return text
}
