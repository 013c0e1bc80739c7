package verdict

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

// made is a hand-made rehearsal that gives GO. Two consumers share the engine b@1.
// The table's own scenario and the built-in one have the same steps.
type made struct {
	*Record
	h *history.History
}

const (
	own, builtIn = 0, 1
	// The places of the steps in each case.
	upgrade, deleted, required, readA, readB = 0, 1, 2, 3, 4
)

var before, after, other = history.Witness{
	Count:  3,
	Digest: "b",
}, history.Witness{
	Count:  2,
	Digest: "a",
}, history.Witness{
	Count:  3,
	Digest: "o",
}

func newMade() made {
	m := made{
		Record: &Record{
			Format:  RecordFormat,
			Catalog: Catalog{Software: OurCatalog, Version: "1"},
			Inventory: &inventory.Inventory{
				Needs:     []string{"deletion-vectors"},
				UpgradeBy: "etl",
				Consumers: []inventory.Consumer{
					{
						Name:   "etl",
						Engine: "a@1",
						Does:   []string{"read"},
					},
					{Name: "bi", Engine: "b@1", Does: []string{"read"}},
					{Name: "eraser", Engine: "b@1", Does: []string{"delete"}},
				},
			},
			Tables: []*Facts{{
				Name: "sales.orders", Profile: &audit.Profile{FormatVersion: 2}, Copied: "All of it.",
				Own: []string{"sales.orders:upgrade"}, BuiltIn: []string{"built-in"}, Cases: 2,
			}},
		},
		h: &history.History{Ended: true, Events: map[int]*history.Event{}, Header: history.Header{
			Run: history.Run{
				ID:      "run",
				Strict:  true,
				Started: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC),
			},
			Services: []history.Engine{{Name: "catalog", Version: "1"}},
		}},
	}
	read := func(engine string) *history.Event {
		answer := history.Answer{Witness: &after}
		return &history.Event{
			Operation:     "read",
			Engine:        engine,
			FormatVersion: 3,
			Read:          &history.Read{Files: &after, Rows: answer, Count: answer},
		}
	}
	write := func(operation, engine string, version int, rows *history.Witness) *history.Event {
		return &history.Event{
			Operation:     operation,
			Engine:        engine,
			FormatVersion: version,
			Table:         "t7",
			Write: &history.Write{
				Call: history.Call{
					Statement: operation + ` "icetrial_run"."t7"`,
				},
				Changed:       true,
				VersionAfter:  3,
				VersionWanted: 3,
				Before:        before,
				Model:         []history.Witness{*rows},
				Files:         rows,
			},
		}
	}
	for _, name := range []string{"sales.orders:upgrade", "built-in"} {
		c, vectors := &history.Case{Scenario: name}, map[string]int{"deletion-vectors": 1}
		for i, e := range []*history.Event{
			write("upgrade", "a@1", 2, &before), write("delete", "b@1", 3, &after),
			{Operation: "require", Engine: "b@1", FormatVersion: 3, Require: &history.Require{Want: vectors, Have: vectors}}, read("a@1"), read("b@1"),
		} {
			c.Slots = append(
				c.Slots,
				history.Slot{Step: min(i+1, 4), Operation: e.Operation, Engine: e.Engine, Event: m.record(e)},
			)
		}
		m.h.Cases = append(m.h.Cases, c)
		facts := m.Tables[0]
		facts.Trials = append(facts.Trials, Trial{Scenario: name, Cases: []vocab.Roles{nil}, Prepares: []int{1, 2, 3}})
		for consumer, slot := range map[string][]int{"etl": {upgrade, readA}, "bi": {readB}, "eraser": {deleted}} {
			for _, i := range slot {
				s := c.Slots[i]
				facts.Claims = append(facts.Claims, Claim{
					ID:       consumer + ":" + s.Operation + ":" + name,
					Topic:    Work,
					Consumer: consumer,
					Subject:  s.Operation,
					Checks:   []Check{{Scenario: name, Step: s.Step, Engine: s.Engine}},
				})
			}
		}
		slices.SortFunc(
			facts.Claims,
			func(a, b Claim) int { return cmp.Or(a.Checks[0].Step-b.Checks[0].Step, cmp.Compare(a.ID, b.ID)) },
		)
	}
	return m
}

func (m made) record(e *history.Event) int {
	e.ID = len(m.h.Events) + 1
	m.h.Events[e.ID] = e
	return e.ID
}

func (m made) event(c, step int) *history.Event { return m.h.Events[m.h.Cases[c].Slots[step].Event] }

// fail makes the delete go wrong, and blocks what follows.
func (m made) fail(c int, kind history.FailureKind) {
	e := m.event(c, deleted)
	if e.Write.Files = &other; kind != "" {
		e.Write.Failure, e.Write.Files, e.Write.Changed = &history.Failure{Kind: kind, Class: "Nope"}, &before, false
	}
	for i := required; i <= readB; i++ {
		m.h.Cases[c].Slots[i].Event, m.h.Cases[c].Slots[i].BlockedBy = 0, e.ID
	}
}

// onV2 gives the delete a control that went as it has so far.
func (m made) onV2(c int) *history.Write {
	e, w := *m.event(c, deleted), *m.event(c, deleted).Write
	e.FormatVersion, e.Write = 2, &w
	m.h.Cases[c].Slots[deleted].Control = &history.Replay{Event: m.record(&e)}
	return &w
}

func (m made) breakRule(c int) {
	m.event(c, deleted).Write.Findings = []history.AuditFinding{{Rule: "some-rule", Severity: history.Violation}}
}

func (m made) waive(subject, expires string) {
	m.Inventory.Waivers = append(
		m.Inventory.Waivers,
		inventory.Waiver{For: subject, Name: "Ada", Reason: "why", Expires: expires},
	)
}

func TestTheVerdict(t *testing.T) {
	refuse := &history.Failure{Kind: history.Refusal}
	for name, c := range map[string]struct {
		change func(made)
		// want is the answer, then the kind and the consumers of the first item.
		want string
	}{
		"all passes":                {func(made) {}, "go"},
		"damage":                    {func(m made) { m.fail(own, "") }, "no-go silent-damage eraser"},
		"damage in a built-in":      {func(m made) { m.fail(builtIn, "") }, "no-go silent-damage eraser"},
		"refusal":                   {func(m made) { m.fail(builtIn, history.Refusal) }, "no-go stops-working eraser"},
		"crash":                     {func(m made) { m.fail(own, history.Died) }, "no-go stops-working eraser"},
		"wrong read":                {func(m made) { m.event(own, readB).Read.Rows.Witness = &other }, "no-go silent-damage bi"},
		"unsupported":               {func(m made) { m.fail(builtIn, history.Unsupported) }, "incomplete not-tested eraser"},
		"outage":                    {func(m made) { m.fail(builtIn, history.Outage) }, "incomplete not-tested eraser"},
		"inconclusive read":         {func(m made) { m.event(builtIn, readA).Trouble = "ours" }, "incomplete not-tested etl"},
		"no vector":                 {func(m made) { m.event(own, required).Require.Have = nil }, "incomplete not-tested"},
		"no vector in a built-in":   {func(m made) { m.event(builtIn, required).Require.Have = nil }, "incomplete not-tested"},
		"work that never ran":       {func(m made) { m.Inventory.Consumers[0].Does = []string{"compact"} }, "incomplete not-tested etl"},
		"a case is missing":         {func(m made) { m.h.Cases = m.h.Cases[:1] }, "incomplete not-tested"},
		"killed":                    {func(m made) { m.h.Ended = false; m.waive("untested:cut-short", "2030-01-01") }, "incomplete not-tested"},
		"no proof of the copy":      {func(m made) { m.Tables[0].Copied = "" }, "incomplete not-tested"},
		"a sample that lacks a bit": {func(m made) { m.Tables[0].Gaps = []Gap{{ID: "sample"}} }, "incomplete not-tested"},
		"no built-in scenarios":     {func(m made) { m.NoBuiltIn = true; m.waive("untested:built-in", "2030-01-01") }, "incomplete not-tested"},
		"a harmed source":           {func(m made) { m.Tables[0].Broken = []Broken{{Severity: audit.Harm}} }, "incomplete already-broken"},
		"an unlisted writer":        {func(m made) { m.Tables[0].Commits = stray; m.waive("untested:writer:c:delete", "2030-01-01") }, "incomplete not-tested"},
		"a retired writer":          {func(m made) { m.Tables[0].Commits, m.Inventory.Retired = stray, []string{"c"} }, "go"},
		"v2 shares it":              {func(m made) { m.fail(own, history.Refusal); m.onV2(own) }, "incomplete already-broken eraser"},
		"v2 shares a built-in's":    {func(m made) { m.fail(builtIn, ""); m.onV2(builtIn) }, "incomplete already-broken eraser"},
		"v2 has other wrong rows": {func(m made) {
			m.fail(own, "")
			m.onV2(own).Files = &history.Witness{Count: 3, Digest: "yet another"}
		}, "no-go silent-damage eraser"},
		"a known fault that nothing ruled out, waived": {func(m made) {
			m.Tables[0].Claims = append(m.Tables[0].Claims, Claim{ID: "k", Topic: Fault, Consumer: "eraser", Subject: "k", Status: Untested})
			m.waive("eraser", "2030-01-01")
			m.waive("untested:b@1:known:k", "2030-01-01")
		}, "incomplete not-tested eraser"},
		"v2 fails, but loudly": {func(m made) {
			m.fail(builtIn, "")
			w := m.onV2(builtIn)
			w.Failure, w.Files, w.Changed = refuse, &before, false
		}, "no-go silent-damage eraser"},
		"v2 is damaged otherwise": {func(m made) { m.fail(builtIn, ""); m.onV2(builtIn).Unreadable = "gone" }, "no-go silent-damage eraser"},
		"set-up that is nobody's": {func(m made) {
			m.fail(builtIn, "")
			m.Inventory.Consumers = m.Inventory.Consumers[:2]
			m.Tables[0].Claims = slices.DeleteFunc(m.Tables[0].Claims, func(c Claim) bool { return c.Consumer == "eraser" })
		}, "incomplete not-tested bi"},
		"readers cope":           {func(m made) { m.breakRule(own) }, "go warning eraser"},
		"a reader does not cope": {func(m made) { m.breakRule(own); m.event(own, readA).Read.Rows.Failure = refuse }, "no-go stops-working etl eraser"},
		"a known failure": {func(m made) {
			m.fail(builtIn, "")
			m.h.Header.Known = known.Encode([]known.Entry{{Engine: "b", ID: "k", Outcome: results.Corrupt, Symptoms: results.Symptoms}})
		}, "no-go silent-damage eraser"},
		"another catalog":          {func(m made) { m.Catalog.Version = "2" }, "incomplete not-tested catalog"},
		"a run vouches for it":     {func(m made) { m.Catalog = Catalog{Run: &CatalogRun{Commits: map[string]int{"delete": 1}}} }, "go"},
		"a run that tried little":  {func(m made) { m.Catalog = Catalog{Run: &CatalogRun{Commits: map[string]int{"insert": 1}}} }, "incomplete not-tested catalog"},
		"a run that does not":      {func(m made) { m.Catalog.Run = &CatalogRun{Fault: "no"} }, "incomplete not-tested catalog"},
		"a waiver":                 {func(m made) { m.Catalog = Catalog{}; m.waive("catalog", "2027-01-01") }, "go not-tested catalog"},
		"an expired waiver":        {func(m made) { m.Catalog = Catalog{}; m.waive("catalog", "2026-12-31") }, "incomplete not-tested catalog"},
		"another's waiver":         {func(m made) { m.Catalog = Catalog{}; m.waive("etl", "2030-01-01") }, "incomplete not-tested catalog"},
		"no waiver lifts a fault":  {func(m made) { m.fail(own, ""); m.waive("eraser", "2030-01-01") }, "no-go silent-damage eraser"},
		"nor hides who was behind": {func(m made) { m.fail(own, history.Unsupported); m.waive("eraser", "2030-01-01") }, "incomplete not-tested eraser"},
	} {
		m := newMade()
		c.change(m)
		v, r := Decide(m.Record, m.h)
		got := []string{string(v.Verdict)}
		if items := v.Tables[0].Items; len(items) > 0 {
			got = append(append(got, string(items[0].Kind)), items[0].Consumers...)
		}
		if strings.Join(got, " ") != c.want || r.Status != v.Verdict.Status() {
			t.Errorf("%s: want %q, got %q: %+v", name, c.want, got, v.Tables[0].Items)
		}
	}
}

func TestTheRunbookNamesTheRealTable(t *testing.T) {
	m := newMade()
	v, _ := Decide(m.Record, m.h)
	if !slices.ContainsFunc(
		v.Tables[0].Runbook,
		func(s Step) bool { return s.Statement == `upgrade "sales"."orders"` },
	) {
		t.Errorf("%+v", v.Tables[0].Runbook)
	}
}

func TestAWaiverExpiresAndKeepsItsTable(t *testing.T) {
	m := newMade()
	m.Catalog = Catalog{}
	m.waive("catalog", "2027-06-01")
	m.Inventory.Waivers[0].Table = "sales.orders"
	v, _ := Decide(m.Record, m.h)
	now, _ := Stands(m.Record, v, v.Started, nil)
	later, _ := Stands(m.Record, v, v.Started.AddDate(1, 0, 0), nil)
	if v.Verdict != Go || now.Status() != 0 || later.Status() != 1 ||
		!strings.Contains(later.Stale[0], "catalog on sales.orders") {
		t.Errorf("%s, then %v, then %v", v.Verdict, now, later)
	}
}

func TestOneWaiverDoesNotCoverTwoFailures(t *testing.T) {
	m := newMade()
	for _, c := range []int{own, builtIn} {
		m.fail(c, "")
		m.onV2(c)
	}
	v, _ := Decide(m.Record, m.h)
	broken := slices.DeleteFunc(v.Tables[0].Items, func(item Item) bool { return item.Kind != AlreadyBroken })
	if len(broken) != 2 || broken[0].ID == broken[1].ID {
		t.Fatalf("%+v", broken)
	}
	m.waive(broken[0].ID, "2030-01-01")
	v, _ = Decide(m.Record, m.h)
	if items := v.Tables[0].Items; items[0].Waiver == nil || items[1].Waiver != nil {
		t.Errorf("%+v", items)
	}
}

func TestATableNamedByItsMetadataFileCannotBeToldUnchanged(t *testing.T) {
	m := newMade()
	m.Tables[0].Name = "s3://lake/t/metadata/7.metadata.json"
	s, err := Stands(m.Record, &Verdict{}, time.Now(), func() (*Record, error) { return m.Record, nil })
	if err != nil || s.Status() != results.StatusCannotSay {
		t.Errorf("%+v, %v", s, err)
	}
}

// stray is a commit that no consumer can have made.
var stray = []inventory.Commits{{Engines: []string{"c"}, Operations: []string{"delete"}, Count: 1, Sequence: 1}}

func TestAnApprovalGoesStale(t *testing.T) {
	for want, change := range map[string]func(*Record){
		"":                               func(r *Record) { r.Tables[0].Profile.Snapshot++ },
		"The engine of etl":              func(r *Record) { r.Setups = map[string]Setup{"etl": {Engine: "a@2"}} },
		"The image or the sett":          func(r *Record) { r.Setups = map[string]Setup{"etl": {Config: "x"}} },
		"The consumers":                  func(r *Record) { r.Inventory.Consumers[1].Name = "new" },
		"The work of bi":                 func(r *Record) { r.Inventory.Consumers[1].Does = []string{"read", "merge"} },
		"The tables":                     func(r *Record) { r.Tables[0].Name = "sales.other" },
		"The uuid":                       func(r *Record) { r.Tables[0].Profile.UUID = "other" },
		"The schema":                     func(r *Record) { r.Tables[0].Shape.Schema = []string{"1: id long"} },
		"The partition spec":             func(r *Record) { r.Tables[0].Shape.PartitionBy = []string{"id"} },
		"The kinds of delete":            func(r *Record) { r.Tables[0].Shape.Deletes = []string{"equality deletes"} },
		"The conditions":                 func(r *Record) { r.Conditions = []Condition{{ID: "remedy"}} },
		"The properties":                 func(r *Record) { r.Tables[0].Properties = map[string]string{"write.format.default": "orc"} },
		"bi now keeps running":           func(r *Record) { r.Inventory.Consumers[1].KeepsRunning = true },
		"sales.orders has its first orc": func(r *Record) { r.Tables[0].Profile.Formats = []string{"orc"} },
		"The live files of":              func(r *Record) { r.Tables[0].Profile.LiveSpecs = 2 },
		"sales.orders now breaks the format rule file-exists": func(r *Record) {
			r.Tables[0].Broken = []Broken{{Rule: "file-exists", Severity: audit.Harm, Count: 1}}
		},
		"sales.orders has a new commit": func(r *Record) { r.Tables[0].Commits, r.Inventory.Retired = stray, []string{"c"} },
		"The known fault k": func(r *Record) {
			r.Tables[0].Claims = []Claim{{ID: "k", Topic: Fault, Subject: "k", Status: Untested}}
		},
		"The catalog": func(r *Record) { r.Catalog.Version = "2" },
	} {
		now := newMade().Record
		change(now)
		reasons := differences(newMade().Record, &Verdict{}, now)
		if len(reasons) != min(len(want), 1) || !strings.HasPrefix(strings.Join(reasons, ""), want) {
			t.Errorf("want %q, got %q", want, reasons)
		}
	}
}

func TestOnlyAPassingRunAttachedToTheCatalogVouchesForIt(t *testing.T) {
	for want, change := range map[string]func(*results.Results){
		"":                  func(*results.Results) {},
		"was not attached":  func(r *results.Results) { r.Services[0].Digest = "another" },
		"with status 3":     func(r *results.Results) { r.Status = 3 },
		"upgraded no table": func(r *results.Results) { r.Cells[0].Outcome = results.Refused },
		"read no deletes":   func(r *results.Results) { r.Cells[1].FormatVersion = 2 },
	} {
		r := &results.Results{
			Services: []history.Engine{{Name: "catalog", Attached: true, Digest: "ours"}},
			Cells: []results.Cell{
				{
					Operation:     "upgrade",
					FormatVersion: 2,
					Outcome:       results.OK,
				},
				{Capability: vocab.ReadDeletes, FormatVersion: 3, Outcome: results.OK},
			},
		}
		change(r)
		if got := catalogFault(r, "ours"); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("want %q, got %q", want, got)
		}
	}
}
