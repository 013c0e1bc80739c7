package evidence

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

func TestTheVerdict(t *testing.T) {
	refuse := &history.Failure{Kind: history.Refusal}
	both := func(change func(made, int)) func(made) { return func(m made) { change(m, first); change(m, second) } }
	choice := func(m made, unneeded bool) { move := &m.trial(first).Move; move.Choice, move.Unneeded = true, unneeded }
	for name, c := range map[string]struct {
		change func(made)
		// want is the answer, then the kind and the consumers of the first item.
		want string
	}{
		"all passes":                   {func(made) {}, "go"},
		"damage":                       {func(m made) { m.fail(first, "") }, "no-go silent-damage eraser"},
		"refusal":                      {func(m made) { m.fail(first, history.Refusal) }, "no-go stops-working eraser"},
		"crash":                        {func(m made) { m.fail(first, history.Died) }, "no-go stops-working eraser"},
		"wrong read":                   {func(m made) { m.event(readB).Read.Rows.Witness = &other }, "no-go silent-damage bi"},
		"the engine lacks a form":      {func(m made) { m.fail(first, history.Unsupported) }, "go"},
		"it lacks every form":          {both(func(m made, at int) { m.fail(at, history.Unsupported) }), "incomplete not-tested eraser"},
		"our adapter lacks a form":     {func(m made) { m.fail(first, history.Unsupported).Failure.Class = history.AdapterLimit }, "incomplete not-tested eraser"},
		"outage":                       {func(m made) { m.fail(first, history.Outage) }, "incomplete not-tested eraser"},
		"inconclusive read":            {func(m made) { m.event(readA).Trouble = "ours" }, "incomplete not-tested etl"},
		"no vector":                    {both(func(m made, at int) { m.trial(at).Left = nil }), "incomplete not-tested"},
		"work that never ran":          {func(m made) { m.Inventory.Consumers[0].Does = []string{"compact"} }, "incomplete not-tested etl"},
		"work only on a miniature":     {both(func(m made, at int) { m.trial(at).Size = record.Miniature }), "incomplete not-tested eraser"},
		"work only before the upgrade": {func(m made) { m.trial(readB).Today = true }, "incomplete not-tested bi"},
		"a case is missing":            {func(m made) { m.h.Cases = slices.Delete(m.h.Cases, first, second) }, "incomplete not-tested"},
		"killed":                       {func(m made) { m.Tables[0].Finished = false; m.waive("untested:cut-short", "2030-01-01") }, "incomplete not-tested"},
		"no proof of the copy":         {func(m made) { m.Tables[0].Copied = "" }, "incomplete not-tested"},
		"a sample that lacks a bit":    {func(m made) { m.Tables[0].Gaps = []record.Gap{{ID: "sample"}} }, "incomplete not-tested"},
		"a short search":               {func(m made) { m.Short = true; m.waive("untested:built-in", "2030-01-01") }, "incomplete not-tested"},
		"a harmed source":              {func(m made) { m.Tables[0].Broken = []record.Broken{{Severity: audit.Harm}} }, "incomplete already-broken"},
		"an unlisted writer":           {func(m made) { m.Tables[0].Commits = stray; m.waive("untested:writer:c:delete", "2030-01-01") }, "incomplete not-tested"},
		"a retired writer":             {func(m made) { m.Tables[0].Commits, m.Inventory.Retired = stray, []string{"c"} }, "go"},
		"v2 shares a refusal":          {func(m made) { m.fail(first, history.Refusal); m.onV2(first) }, "go existing-risk eraser"},
		"v2 shares the damage":         {func(m made) { m.fail(first, ""); m.onV2(first) }, "go existing-risk eraser"},
		"no form works on either":      {both(func(m made, at int) { m.fail(at, history.Refusal); m.onV2(at) }), "incomplete already-broken eraser"},
		"v2 has other wrong rows": {func(m made) {
			m.fail(first, "")
			m.onV2(first).Files = &history.Witness{Count: 3, Digest: "yet another"}
		}, "no-go silent-damage eraser"},
		"v2 fails, but loudly": {func(m made) {
			m.fail(first, "")
			w := m.onV2(first)
			w.Failure, w.Files, w.Changed = refuse, &before, false
		}, "no-go silent-damage eraser"},
		"v2 is damaged otherwise":   {func(m made) { m.fail(first, ""); m.onV2(first).Unreadable = "gone" }, "no-go silent-damage eraser"},
		"a form that is needed":     {func(m made) { m.fail(first, ""); choice(m, false) }, "no-go silent-damage eraser"},
		"a form that is not needed": {func(m made) { m.fail(first, ""); choice(m, true) }, "go not-to-use eraser"},
		"a form that is given up": {func(m made) {
			m.fail(first, "")
			choice(m, false)
			m.Inventory.Consumers[2].Avoids = []string{"one-*"}
		}, "go"},
		"a filter that is given up": {func(m made) {
			m.add(second, 1, "read", "where-variant-is-null").Move.Filters = "variant"
			m.event(readB+1).Read.Rows.Witness, m.Inventory.Consumers[1].Avoids = &other, []string{"where-variant-*"}
		}, "go"},
		"a form that cannot be given up": {func(m made) { m.fail(first, ""); m.Inventory.Consumers[2].Avoids = []string{"*"} }, "no-go silent-damage eraser"},
		"a rule that leaves the rows right": {func(m made) {
			m.event(first).Write.Findings = []history.AuditFinding{{Rule: "some-rule", Severity: history.Violation}}
		}, "go warning eraser"},
		"a known failure": {func(m made) { m.failKnown() }, "no-go silent-damage eraser"},
		"another catalog": {func(m made) { m.Catalog.Version = "2" }, "incomplete not-tested catalog"},
		"a run vouches for it": {func(m made) {
			m.Catalog = record.Catalog{Run: &record.CatalogRun{Commits: map[string]int{"delete": 1}}}
		}, "go"},
		"a run that tried little": {func(m made) {
			m.Catalog = record.Catalog{Run: &record.CatalogRun{Commits: map[string]int{"insert": 1}}}
		}, "incomplete not-tested catalog"},
		"a run that does not":     {func(m made) { m.Catalog.Run = &record.CatalogRun{Fault: "no"} }, "incomplete not-tested catalog"},
		"a waiver":                {func(m made) { m.Catalog = record.Catalog{}; m.waive("catalog", "2027-01-01") }, "go not-tested catalog"},
		"an expired waiver":       {func(m made) { m.Catalog = record.Catalog{}; m.waive("catalog", "2026-12-31") }, "incomplete not-tested catalog"},
		"another's waiver":        {func(m made) { m.Catalog = record.Catalog{}; m.waive("etl", "2030-01-01") }, "incomplete not-tested catalog"},
		"no waiver lifts a fault": {func(m made) { m.fail(first, ""); m.waive("eraser", "2030-01-01") }, "no-go silent-damage eraser"},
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
		func(s verdict.Step) bool { return s.Statement == `upgrade "sales"."orders"` },
	) {
		t.Errorf("%+v", v.Tables[0].Runbook)
	}
}

func TestAWaiverExpiresAndKeepsItsTable(t *testing.T) {
	m := newMade()
	m.Catalog = record.Catalog{}
	m.waive("catalog", "2027-06-01")
	m.Inventory.Waivers[0].Table = "sales.orders"
	v, _ := Decide(m.Record, m.h)
	now, _ := Stands(m.Record, v, v.Started, nil)
	later, _ := Stands(m.Record, v, v.Started.AddDate(1, 0, 0), nil)
	if v.Verdict != verdict.Go || now.Status() != 0 || later.Status() != 1 ||
		!strings.Contains(later.Stale[0], "catalog on sales.orders") {
		t.Errorf("%s, then %v, then %v", v.Verdict, now, later)
	}
}

func TestATableNamedByItsMetadataFileCannotBeToldUnchanged(t *testing.T) {
	m := newMade()
	m.Tables[0].Name = "s3://lake/t/metadata/7.metadata.json"
	s, err := Stands(m.Record, &verdict.Verdict{Tables: []verdict.Table{{Explored: state.Set{{Name: vocab.OnV2}}}}},
		time.Now(), func() (*record.Record, error) { return m.Record, nil })
	if err != nil || s.Status() != results.StatusCannotSay {
		t.Errorf("%+v, %v", s, err)
	}
}

// stray is a commit that no consumer can have made.
var stray = []inventory.Commits{{Engines: []string{"c"}, Operations: []string{"delete"}, Count: 1, Sequence: 1}}

func TestAnApprovalGoesStale(t *testing.T) {
	for want, change := range map[string]func(*record.Record){
		"":                                      func(r *record.Record) { r.Tables[0].Profile.Snapshot++ },
		"The engine of etl":                     func(r *record.Record) { r.Setups = map[string]record.Setup{"etl": {Engine: "a@2"}} },
		"The image, build, jars":                func(r *record.Record) { r.Setups = map[string]record.Setup{"etl": {Config: "x"}} },
		"The consumers":                         func(r *record.Record) { r.Inventory.Consumers[1].Name = "new" },
		"The work of bi":                        func(r *record.Record) { r.Inventory.Consumers[1].Does = []string{"read", "merge"} },
		"The tables":                            func(r *record.Record) { r.Tables[0].Name = "sales.other" },
		"The uuid":                              func(r *record.Record) { r.Tables[0].Profile.UUID = "other" },
		"The schema":                            func(r *record.Record) { r.Tables[0].Shape.Schema = []string{"1: id long"} },
		"The partition spec":                    func(r *record.Record) { r.Tables[0].Shape.PartitionBy = []string{"id"} },
		"sales.orders now has equality-deletes": func(r *record.Record) { r.Tables[0].Features = state.Set{{Name: vocab.EqualityDeletes}} },
		"The forms that are avoided by bi":      func(r *record.Record) { r.Inventory.Consumers[1].Avoids = []string{"date-default"} },
		"The conditions":                        func(r *record.Record) { r.Conditions = []verdict.Condition{{ID: "remedy"}} },
		"The properties":                        func(r *record.Record) { r.Tables[0].Properties = map[string]string{"write.format.default": "orc"} },
		"bi now keeps running":                  func(r *record.Record) { r.Inventory.Consumers[1].KeepsRunning = true },
		"sales.orders has its first orc":        func(r *record.Record) { r.Tables[0].Profile.Formats = []string{"orc"} },
		"The live files of":                     func(r *record.Record) { r.Tables[0].Profile.LiveSpecs = 2 },
		"sales.orders now breaks the format rule file-exists": func(r *record.Record) {
			r.Tables[0].Broken = []record.Broken{{Rule: "file-exists", Severity: audit.Harm, Count: 1}}
		},
		"sales.orders has a new commit": func(r *record.Record) { r.Tables[0].Commits, r.Inventory.Retired = stray, []string{"c"} },
		"The catalog":                   func(r *record.Record) { r.Catalog.Version = "2" },
	} {
		now := newMade().Record
		change(now)
		v, _ := Decide(newMade().Record, newMade().h)
		reasons := staleness(newMade().Record, v, now)
		if len(reasons) != min(len(want), 1) || !strings.HasPrefix(strings.Join(reasons, ""), want) {
			t.Errorf("want %q, got %q", want, reasons)
		}
	}
}

func TestAFailedClaimNamesTheLowestVersionThatPassesIt(t *testing.T) {
	unmeasured, passing := known.Measurement{Version: "2"}, known.Measurement{Version: "3", Passes: []string{"loses"}}
	for want, measured := range map[string][]known.Measurement{"b@3": {unmeasured, passing}, "": {unmeasured}} {
		m := newMade()
		m.failKnown(measured...)
		v, _ := Decide(m.Record, m.h)
		claims := v.Tables[0].Claims
		claim := claims[slices.IndexFunc(claims, func(c verdict.Claim) bool { return c.ID == "eraser:delete" })]
		said := strings.Contains(v.Summary, "Upgrade eraser to b@3")
		if v.Verdict != verdict.NoGo || claim.PassesFrom != want || said != (want != "") ||
			strings.HasPrefix(claim.Reason, "No later") == said {
			t.Errorf("%q: %s %+v", want, v.Summary, claim)
		}
	}
}

func TestACatalogWhoseEnginesWriteTheMetadata(t *testing.T) {
	for name, c := range map[string]struct {
		change func(made)
		answer verdict.Answer
	}{
		"the short pass":      {func(made) {}, verdict.Go},
		"no such catalog":     {func(m made) { m.h.Header.Services = m.h.Header.Services[:1] }, verdict.Incomplete},
		"no step of it":       {func(m made) { m.Tables[0].Search.Trials = m.Tables[0].Search.Trials[:readB+1] }, verdict.Incomplete},
		"another type":        {func(m made) { m.Catalog.Type = "glue" }, verdict.Incomplete},
		"a later metastore":   {func(m made) { m.Catalog.Version = "4.0.1" }, verdict.Incomplete},
		"a refusal in it":     {func(m made) { m.fail(readB+1+first, history.Refusal) }, verdict.NoGo},
		"a consumer left out": {func(m made) { m.Tables[0].Search.Trials = m.Tables[0].Search.Trials[:2*readB] }, verdict.Incomplete},
	} {
		m := newMade()
		m.Catalog = record.Catalog{Type: "hive"}
		m.add(-1, 0, "upgrade", "").Move.Runbook = true
		m.add(readB+1, 2, "delete", "one-file")
		m.add(readB+2, 0, "read", team.AllRows)
		m.add(readB+2, 1, "read", team.AllRows)
		for at := range m.Tables[0].Search.Trials[readB+1:] {
			m.trial(readB + 1 + at).Size = record.MadeUp
		}
		served := history.Engine{ID: "hive-catalog@3.1.3", Name: "catalog", Version: "3.1.3", StandIn: "mock"}
		m.h.Header.Services = append(m.h.Header.Services, served)
		c.change(m)
		v, _ := Decide(m.Record, m.h)
		basis := v.Tables[0].Consumers[len(v.Tables[0].Consumers)-1].Basis
		if v.Verdict != c.answer || c.answer == verdict.Go && !strings.Contains(basis, "mock, a stand-in") {
			t.Errorf("%s: %s: %s %s", name, v.Verdict, v.Summary, basis)
		}
	}
}

func TestCostsSayWhereV3IsWorse(t *testing.T) {
	m := newMade()
	m.add(-1, 2, "delete", "one-file").Today = true
	m.event(first).Write.Cost = &history.Cost{Files: 1, Bytes: 9000, DeleteFiles: 1}
	m.event(readB + 1).Write.Cost = &history.Cost{Files: 1, Bytes: 1500, DeleteFiles: 2}
	want := [4]string{
		"b's delete", "1.5 kB in 1 file; 2 delete files to open", "9.0 kB in 1 file; 1 delete file to open",
		"better in delete files to open; worse in bytes",
	}
	if v, _ := Decide(m.Record, m.h); len(v.Tables[0].Costs) != 1 || explain.Costs(v.Tables[0].Costs)[1] != want {
		t.Errorf("%v", v.Tables[0].Costs)
	}
	m.fail(first, "")
	if v, _ := Decide(m.Record, m.h); len(v.Tables[0].Costs) > 0 {
		t.Errorf("a write that went wrong was weighed: %v", v.Tables[0].Costs)
	}
}

// The sample was stored by a real rehearsal, and is never made again.
func TestARecordOfFormat3Opens(t *testing.T) {
	rec, recordErr := readRecord("testdata/record-3")
	h, err := history.Open("testdata/record-3")
	if err := errors.Join(recordErr, err); err != nil {
		t.Fatal(err)
	}
	if v, _ := Decide(rec, h); v.Verdict != verdict.Go || v.Tables[0].Moves != len(h.Cases) ||
		!v.Tables[0].Explored.Has(state.DataFiles) {
		t.Errorf("%+v", v)
	}
}
