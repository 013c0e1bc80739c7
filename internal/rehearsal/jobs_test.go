package rehearsal

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/catalog"
	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/job"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/trial/trialtest"
	"github.com/icetrial/icetrial/internal/verdict"
)

// withJob gives the suspect a job and declares nothing for it, so that only the twins can tell what is right. The
// source also has sales.totals, which the inventory lists in the same wave, and hr.people, which it does not list.
func withJob(t *testing.T, text string) *staged {
	own, err := job.ParseSQL("job.sql", text, job.Setting{})
	must(t, err)
	team := teamOf(t, "deletion-vectors", "etl good@1 read", "nightly suspect@1")
	team.Consumers[1].Jobs = []*job.Job{own}
	s := stage(t, team)
	orders := s.orders
	for _, name := range []string{"totals", "people"} {
		s.orders.Name, s.orders.Location = name, "s3://lake/"+name
		s.write(table.Op{Kind: table.Create, FormatVersion: 2})
		s.write(table.Op{Kind: table.Insert, Columns: orders.Columns, Generate: &table.Generate{From: 1, Count: 3}})
	}
	s.orders, s.all = orders, []string{"sales.orders", "sales.totals"}
	s.lake = s.newLake(stagedSource{s}, s.all)
	return s
}

type stagedSource struct{ s *staged }

func (stagedSource) Views(context.Context, []string) ([]string, error) { return nil, nil }
func (stagedSource) View(context.Context, []string) (map[string]any, error) {
	return nil, catalog.ErrNoTable
}

func (src stagedSource) Load(ctx context.Context, name string) (*lake.Table, lake.Store, error) {
	location, _ := src.s.world.Pointer(ctx, name[strings.Index(name, ".")+1:])
	if location == "" {
		return nil, nil, catalog.ErrNoTable
	}
	t, err := lake.Load(ctx, &src.s.source, location)
	return t, &src.s.source, err
}

func TestAJobIsHeldAgainstItsTwins(t *testing.T) {
	const (
		erase  = "DELETE FROM sales.orders WHERE id = 7770003"
		report = "SELECT *, now() FROM sales.orders"
		joins  = "SELECT * FROM sales.orders, sales.totals"
	)
	for _, c := range []struct {
		text  string
		fault trialtest.Fault
		onV2  bool
		want  verdict.Answer
		says  string
	}{
		{erase, "", false, verdict.Go, ""},
		{erase, trialtest.ReturnsDeletedRow, false, verdict.NoGo, "in job.sql"},
		{erase, trialtest.DoesNothing, false, verdict.NoGo, "had no effect, in job.sql"},
		{erase, trialtest.Refuses, false, verdict.NoGo, "run of the job on v3 was refused"},
		{erase, trialtest.DoesNothing, true, verdict.Incomplete, "updates or deletes no row"},
		{erase + "; DELETE FROM sales.orders WHERE id = 5", "", false, verdict.Incomplete, "updates or deletes no row"},
		{report, "", false, verdict.Go, "column 3 of statement 1"},
		{report, trialtest.IgnoresVectors, false, verdict.NoGo, "in job.sql"},
		{report, trialtest.DropsRow, false, verdict.NoGo, "lost 1 row, in job.sql"},
		{report + "; SELECT * FROM sales.orders WHERE false", "", false, verdict.Incomplete, "with statement 2"},
		{"SELECT nothing FROM sales.orders", "", false, verdict.Incomplete, "fails on v2 as well"},
		{"SELECT * FROM sales.orders, hr.people", "", false, verdict.Incomplete, "add `inputs: [hr.people]` to nightly"},
		{joins, "", false, verdict.Go, ""},
		{joins, trialtest.RefusesJoins, false, verdict.NoGo, "with all its tables on v3"},
		// The other table's own rehearsal gives the NO-GO.
		{report + "; DELETE FROM sales.totals WHERE id = 1", trialtest.Refuses, false, verdict.Incomplete, "only the others"},
	} {
		t.Run(c.text+" "+string(c.fault), func(t *testing.T) {
			t.Parallel()
			s := withJob(t, c.text)
			s.suspect.Fault, s.suspect.OnV2 = c.fault, c.onV2
			d := s.rehearse()
			d.expect(t, c.want, c.says)
			// It runs on the table with its position deletes, and over vectors.
			if claim := d.claim("nightly:sql:job.sql"); claim.ID == "" || c.want == verdict.Go && len(claim.Cells) < 2 {
				t.Errorf("%+v", claim)
			}
			if record, err := json.Marshal(d.record); err != nil || strings.Contains(string(record), "FROM") {
				t.Errorf("the record holds the job's text, or %v", err)
			}
		})
	}
}

func TestAJobThatFailsWithItsTwinIsARiskOfToday(t *testing.T) {
	t.Parallel()
	s := withJob(t, "DELETE FROM sales.orders WHERE id = 7770003")
	s.suspect.Fault = trialtest.RefusesLongHistories
	s.rehearse().expect(t, verdict.Go, "existing-risk today:suspect@1:job.sql")
}

func TestAJobsWriteIsChargedOnlyToTheTableThatItWrites(t *testing.T) {
	t.Parallel()
	d := withJob(t, "SELECT * FROM sales.orders; DELETE FROM sales.totals WHERE id = 1").rehearse()
	d.expect(t, verdict.Go)
	if does := d.Tables[0].Consumers[1].Does; strings.Join(does, " ") != "read" {
		t.Errorf("it does %v", does)
	}
}

func TestOnlyAChangedJobMakesTheEvidenceStale(t *testing.T) {
	t.Parallel()
	const same = "SELECT * FROM sales.orders"
	s := withJob(t, same)
	s.Consumers[1].Tables = []string{"sales.totals"}
	then := s.rehearse()
	for text, want := range map[string]string{same: "", "SELECT id FROM sales.orders": "The jobs of nightly changed"} {
		standing, err := evidence.Stands(then.record, then.Verdict, time.Now(), func() (*record.Record, error) {
			today := *then.record
			today.Inventory = withJob(t, text).Inventory
			today.Inventory.Consumers[1].Tables = s.Consumers[1].Tables
			return &today, nil
		})
		if stale, _, _ := strings.Cut(strings.Join(standing.Stale, " "), ":"); err != nil || stale != want {
			t.Errorf("%s: %v, %v", text, standing, err)
		}
	}
}

func TestAJobThatTakesLongerOnV3StandsBesideAGo(t *testing.T) {
	t.Parallel()
	s := withJob(t, "SELECT * FROM sales.orders")
	// A fault that does nothing is asked about on v3 only, which makes a pause of it.
	s.suspect.Stage, s.suspect.When = trialtest.JustUpgraded, func() bool {
		time.Sleep(time.Second)
		return false
	}
	s.rehearse().
		expect(t, verdict.Go, "gets-worse worse:time:job.sql: nightly: The time of job.sql grows", "in 5 runs each")
}
