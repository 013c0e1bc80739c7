package evidence

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/icetrial/icetrial/internal/hosted/platform"
	"github.com/icetrial/icetrial/internal/hosted/probe"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

// withHosted is a rehearsal that gives GO, in which the consumer "cloud" reads on a hosted platform and has a passing
// probe.
type withHosted struct {
	made
	cloud    *inventory.Consumer
	platform *platform.Platform
	probe    *probe.Result
}

func newHosted(t *testing.T) withHosted {
	set, err := platform.Load(os.DirFS("."), "../hosted/platform/testdata/format1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	m := withHosted{made: newMade(), platform: set["lakeshore"]}
	m.platform.Own, m.Format = false, record.Format
	m.Inventory.Hosted = []inventory.Consumer{
		{Name: "cloud", Engine: "lakeshore@3", Does: []string{"read"}, With: map[string][]string{"tier": {"basic"}}},
	}
	m.cloud, m.Tables[0].Columns = &m.Inventory.Hosted[0], []string{"id long"}
	m.probe = &probe.Result{
		Judged:   m.h.Header.Run.Started,
		Supplied: "file",
		Checks:   []probe.Check{{Name: "count", Outcome: results.OK}},
		Subject: probe.Subject{
			Format:    1,
			ID:        "0badcafe",
			Engine:    "lakeshore@3",
			CopyOf:    "sales.orders",
			Operation: "read",
			Table:     "scratch.orders",
			UUID:      "u-2",
			Snapshot:  42,
			Columns:   []string{"id long", "more struct"},
			Exercises: []string{"deletion-vectors"},
		},
	}
	m.Setups = map[string]record.Setup{
		"cloud": {Engine: "lakeshore@3", Platform: m.platform, Probes: []*probe.Result{m.probe}},
	}
	return m
}

// decide goes through the stored record, as verify does.
func (m withHosted) decide(t *testing.T) (*verdict.Verdict, string) {
	stored, _ := m.Encode()
	rec, err := record.Decode(stored)
	if err != nil {
		t.Fatal(err)
	}
	v, _ := Decide(rec, m.h)
	text := string(v.Verdict)
	for _, item := range v.Tables[0].Items {
		text += fmt.Sprintf("\n%s %s %s: %s", item.Kind, item.Basis, item.ID, item.Summary)
	}
	return v, text
}

func TestTheVerdictOnAHostedConsumer(t *testing.T) {
	has := func(words ...string) func(withHosted) { return func(m withHosted) { m.Tables[0].Traits.Has = words } }
	does := func(words ...string) func(withHosted) { return func(m withHosted) { m.cloud.Does = words } }
	came := func(outcomes ...results.Outcome) func(withHosted) {
		return func(m withHosted) {
			for _, outcome := range outcomes {
				m.probe.Checks = append(m.probe.Checks, probe.Check{Name: "filter", Outcome: outcome})
			}
		}
	}
	const unread = "untested:cloud:read"
	for name, c := range map[string]struct {
		change       func(withHosted)
		answer, says string
	}{
		"a passing probe":         {func(withHosted) {}, "go", "supplied warning:cloud:probe:0badcafe: The team supplied probe 0badcafe"},
		"its snapshot shows":      {func(withHosted) {}, "go", "uuid u-2, at snapshot 42"},
		"documentation alone":     {func(m withHosted) { m.Setups["cloud"] = record.Setup{Platform: m.platform} }, "incomplete", unread},
		"a copy with no vector":   {func(m withHosted) { m.probe.Exercises = nil }, "incomplete", unread},
		"no check":                {func(m withHosted) { m.probe.Checks = nil }, "incomplete", unread},
		"a missing answer":        {came(results.Inconclusive), "incomplete", unread},
		"half a judged write":     {came(results.Nonconforming, results.Inconclusive), "incomplete", unread},
		"another table":           {func(m withHosted) { m.probe.CopyOf = "sales.other" }, "incomplete", unread},
		"another of its name":     {func(m withHosted) { m.probe.Table = "sales.orders" }, "incomplete", "another table of that name"},
		"another version":         {func(m withHosted) { m.probe.Engine = "lakeshore@4" }, "incomplete", unread},
		"a narrower copy":         {func(m withHosted) { m.probe.Columns = []string{"id int"} }, "incomplete", "no column id long"},
		"another partitioning":    {func(m withHosted) { m.probe.PartitionBy = []string{"id"} }, "incomplete", "partitioned otherwise"},
		"values not compared":     {func(m withHosted) { m.probe.Unseen = []string{"ID"} }, "incomplete", "every value of: ID"},
		"only the copy's own":     {func(m withHosted) { m.probe.Unseen = []string{"more"} }, "go", "It passed"},
		"an old probe":            {func(m withHosted) { m.probe.Judged = m.probe.Judged.AddDate(-1, 0, 0) }, "incomplete", "too old"},
		"a wrong answer":          {came(results.Wrong), "no-go", "silent-damage supplied"},
		"against documentation":   {came(results.Refused), "no-go", "By documentation of 2026-10-24, nothing stands in the way"},
		"a failure, waived":       {func(m withHosted) { came(results.Wrong)(m); m.waive("cloud", "2030-01-01") }, "no-go", "silent-damage"},
		"a documented limit":      {has("struct"), "no-go", "stops-working documented cloud:limit:tier: Lakeshore, by documentation of 2026-10-24"},
		"a probe contradicts it":  {has("struct"), "no-go", "Probe 0badcafe passed all the same"},
		"a need meets a limit":    {func(m withHosted) { m.Inventory.Needs = []string{"default-values"} }, "no-go", "release 2.10.\n"},
		"an unstated detail":      {func(m withHosted) { has("struct")(m); m.cloud.With = nil }, "incomplete", "Give tier in the inventory"},
		"a documented warning":    {func(m withHosted) { m.Tables[0].Traits.Vectors = 100001 }, "go", "warning documented"},
		"old documentation":       {func(m withHosted) { m.platform.AsOf = "2026-01-01" }, "go", "old-data"},
		"the team's own data":     {func(m withHosted) { m.platform.Own = true }, "go", "own-data"},
		"equality deletes unread": {has("equality-deletes"), "incomplete", "untested:cloud:equality-deletes"},
		"equality deletes that another's merge leaves": {func(m withHosted) {
			m.Tables[0].Search.Trials[first].Left = state.Set{{Name: vocab.DeletionVectors}, {Name: vocab.EqualityDeletes, By: "b"}}
		}, "incomplete", "untested:cloud:equality-deletes"},
		"position deletes unread": {has("position-deletes"), "incomplete", "untested:cloud:position-deletes"},
		"a v3 type":               {has("variant"), "incomplete", "untested:cloud:types"},
		"lineage for all":         {func(m withHosted) { m.Inventory.Needs = []string{"row-lineage"} }, "incomplete", "untested:cloud:read-lineage"},
		"lineage with no vector": {func(m withHosted) {
			does("read-lineage")(m)
			m.platform.Dialect.RowID, m.probe.Exercises = "_row_id", []string{"row-lineage"}
		}, "incomplete", unread + ":"},
		"an update reads first": {func(m withHosted) {
			does("update")(m)
			has("equality-deletes")(m)
			m.probe.Operation = "update"
		}, "incomplete", "untested:cloud:equality-deletes"},
		"a read proves no write": {does("read", "insert"), "incomplete", "untested:cloud:insert"},
		"work with no probe":     {does("read", "time-travel"), "incomplete", "has no test for it"},
		"a write among others":   {func(m withHosted) { does("insert")(m); m.probe.Operation = "insert" }, "incomplete", "not-tested measured untested:cloud:with-others"},
		"a write, others waived": {func(m withHosted) {
			does("insert")(m)
			m.probe.Operation = "insert"
			m.waive("untested:cloud:with-others", "2030-01-01")
		}, "go", "lakeshore@3's insert"},
		"a copy that was born v3": {func(m withHosted) { m.Inventory.HostedUpgrader = "cloud" }, "incomplete", "untested:cloud:upgrade"},
	} {
		m := newHosted(t)
		c.change(m)
		v, text := m.decide(t)
		if string(v.Verdict) != c.answer || !strings.Contains(text, c.says) {
			t.Errorf("%s: want %s with %q, got %s", name, c.answer, c.says, text)
		}
		if !slices.ContainsFunc(
			v.Tables[0].Consumers,
			func(c verdict.Consumer) bool { return c.Name == "cloud" && c.Verdict == v.Verdict },
		) {
			t.Errorf("%s: the consumers are %v", name, v.Tables[0].Consumers)
		}
	}
}

func TestTheRunbookHasAPlatformsStepsInTheirPlaces(t *testing.T) {
	m := newHosted(t)
	m.cloud.With["tier"], m.cloud.Does, m.Inventory.HostedUpgrader = []string{"premium"}, []string{"insert"}, "cloud"
	m.Tables[0].Runbook = append(m.Tables[0].Runbook, team.Move{Consumers: []string{"etl"}, Form: team.MergeOnRead})
	m.platform.Runbook = append(m.platform.Runbook, platform.Step{Phase: "upgrade", Run: "RAISE {table}"})
	v, _ := m.decide(t)
	var text strings.Builder
	for _, step := range v.Tables[0].Runbook {
		fmt.Fprintln(&text, step.Phase, step.Text, step.Statement)
	}
	rest := text.String()
	for _, want := range []string{"only cloud raises", "eraser (b@1), cloud (lakeshore@3)", "RAISE [sales].[orders]", "merge-on-read", "Check Lakeshore (by documentation of 2026-10-24, not rehearsed)", "REFRESH [sales].[orders]", "Resume"} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", want, &text)
		}
	}
	if strings.Contains(text.String(), "Upgrade with") || v.UpgradeBy != "cloud" {
		t.Errorf("the trial's upgrader is in the runbook:\n%s", &text)
	}
	m.cloud.With["tier"] = []string{"basic"}
	v, _ = m.decide(t)
	if all, _ := json.Marshal(v); strings.Contains(string(all), "REFRESH") {
		t.Error("a step that does not apply is in the runbook")
	}
}

func TestAHostedApprovalGoesStale(t *testing.T) {
	for want, change := range map[string]func(withHosted){
		"":                      func(withHosted) {},
		"The details of cloud":  func(m withHosted) { m.cloud.With["uses"] = []string{"views"} },
		"The work of cloud":     func(m withHosted) { m.cloud.Does = []string{"insert"} },
		"The consumers":         func(m withHosted) { m.Inventory.Hosted = nil },
		"Probe 0badcafe of clo": func(m withHosted) { m.probe.Checks[0].Outcome = results.Wrong },
		"A documented limit no": func(m withHosted) { m.platform.Limits[0].When = nil },
	} {
		now := newHosted(t)
		change(now)
		reasons := staleness(newHosted(t).Record,
			&verdict.Verdict{Tables: []verdict.Table{{Explored: state.Set{{Name: vocab.OnV2}}}}}, now.Record)
		if len(reasons) != min(len(want), 1) ||
			!strings.HasPrefix(strings.Join(reasons, ""), want) {
			t.Errorf("want %q, got %q", want, reasons)
		}
	}
}

func TestAProbeOfSomethingElseIsRefused(t *testing.T) {
	for want, change := range map[string]func(*probe.Result){
		"<nil>":            func(o *probe.Result) { o.Judged = time.Time{} },
		"and cloud uses":   func(o *probe.Result) { o.Engine = "lakeshore" },
		"among the tables": func(o *probe.Result) { o.CopyOf = "sales.order" },
	} {
		m, dir := newHosted(t), t.TempDir()
		m.cloud.Probes, m.cloud.Errorf = []string{dir}, fmt.Errorf
		change(m.probe)
		if err := m.probe.Save(dir); err != nil {
			t.Fatal(err)
		}
		if err := m.ReadProbes(); !strings.Contains(fmt.Sprint(err), want) ||
			(err == nil) != (len(m.Setups["cloud"].Probes) == 2) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAStandInsFaultIsIncompleteUntilSettledOnThePlatform(t *testing.T) {
	const id = "stand-in:b@1:loses"
	run := func(change func(*record.HostedRun)) func(withHosted) {
		return func(m withHosted) {
			setup, attached := m.Setups["cloud"], record.HostedRun{ID: "attached", Started: m.h.Header.Run.Started}
			change(&attached)
			setup.Runs = []record.HostedRun{attached}
			m.Setups["cloud"] = setup
		}
	}
	passes := func(r *record.HostedRun) { r.Passes = []string{"loses"} }
	for name, c := range map[string]struct {
		change func(withHosted)
		answer verdict.Answer
	}{
		"a passing probe":     {func(withHosted) {}, verdict.Incomplete},
		"the consumer waived": {func(m withHosted) { m.waive("cloud", "2030-01-01") }, verdict.Incomplete},
		"the fault waived":    {func(m withHosted) { m.waive(id, "2030-01-01") }, verdict.Go},
		"a run passes it":     {run(passes), verdict.Go},
		"an old run":          {run(func(r *record.HostedRun) { passes(r); r.Started = r.Started.AddDate(-1, 0, 0) }), verdict.Incomplete},
		"a run of other work": {run(func(r *record.HostedRun) { r.Passes = []string{"another"} }), verdict.Incomplete},
		"a run shows it":      {run(func(r *record.HostedRun) { r.Shows = []string{"loses"} }), verdict.NoGo},
		"a real consumer too": {func(m withHosted) { m.Inventory.Consumers[2].StandsFor = "" }, verdict.NoGo},
	} {
		m := newHosted(t)
		m.Inventory.Consumers[2].StandsFor = "cloud"
		m.failKnown()
		c.change(m)
		v, text := m.decide(t)
		first := v.Tables[0].Items[0]
		statedFirst := first.ID == id && first.Consumers[0] == "cloud" && strings.Contains(v.Summary, "It loses rows.")
		if v.Verdict != c.answer || c.answer == verdict.Incomplete && !statedFirst {
			t.Errorf("%s: %s\n%s", name, v.Summary, text)
		}
	}
}
