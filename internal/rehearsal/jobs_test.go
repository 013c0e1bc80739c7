package rehearsal

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/sqljob"
	"github.com/icetrial/icetrial/internal/trial/trialtest"
	"github.com/icetrial/icetrial/internal/verdict"
)

// withJob gives the suspect a job and declares nothing for it, so that only the twins can tell what is right.
func withJob(t *testing.T, text string) *staged {
	job, err := sqljob.Parse("job.sql", text, sqljob.Context{})
	must(t, err)
	team := teamOf(t, "deletion-vectors", "etl good@1 read", "nightly suspect@1")
	team.Consumers[1].SQL = []*sqljob.Job{job}
	return stage(t, team)
}

func TestAJobIsHeldAgainstItsTwins(t *testing.T) {
	const erase, report = "DELETE FROM sales.orders WHERE id = 7770003", "SELECT *, now() FROM sales.orders"
	for _, c := range []struct {
		text  string
		fault trialtest.Fault
		onV2  bool
		want  verdict.Answer
		says  string
	}{
		{erase, "", false, verdict.Go, ""},
		{erase, trialtest.ReturnsDeletedRow, false, verdict.NoGo, "in job.sql"},
		{erase, trialtest.DoesNothing, false, verdict.NoGo, "had no effect"},
		{erase, trialtest.Refuses, false, verdict.NoGo, "stops-working"},
		{erase, trialtest.DoesNothing, true, verdict.Incomplete, "updates or deletes no row"},
		{report, "", false, verdict.Go, "column 3 of query 1"},
		{report, trialtest.IgnoresVectors, false, verdict.NoGo, "in job.sql"},
		{report, trialtest.DropsRow, false, verdict.NoGo, "lost 1 row"},
		{"DELETE FROM sales.orders WHERE id = 5", "", false, verdict.Incomplete, "updates or deletes no row"},
		{"SELECT nothing FROM sales.orders", "", false, verdict.Incomplete, "fails on v2 as well"},
		{"SELECT * FROM sales.orders, hr.people", "", false, verdict.Incomplete, "names hr.people"},
	} {
		t.Run(c.text+" "+string(c.fault), func(t *testing.T) {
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

func TestAJobsWriteIsChargedOnlyToTheTableThatItWrites(t *testing.T) {
	job, err := sqljob.Parse(
		"job.sql",
		"DELETE FROM sales.report WHERE id IN (SELECT id FROM sales.orders)",
		sqljob.Context{},
	)
	must(t, err)
	team := teamOf(t, "", "nightly suspect@1 read delete")
	team.Consumers[0].SQL = []*sqljob.Job{job}
	for name, want := range map[string]bool{"sales.report": true, "sales.orders": false} {
		if c := team.For(name).Consumers[0]; c.Declares("delete") != want {
			t.Errorf("%s: %v", name, c.Does)
		}
	}
}

func TestAChangedJobMakesTheEvidenceStale(t *testing.T) {
	then := withJob(t, "SELECT * FROM sales.orders").rehearse()
	for text, stale := range map[string]bool{"SELECT * FROM sales.orders": false, "SELECT id FROM sales.orders": true} {
		standing, err := evidence.Stands(then.record, then.Verdict, time.Now(), func() (*record.Record, error) {
			today := *then.record
			today.Inventory = withJob(t, text).Inventory
			return &today, nil
		})
		if err != nil || strings.Contains(strings.Join(standing.Stale, " "), "The SQL of nightly changed") != stale {
			t.Errorf("%s: %v, %v", text, standing, err)
		}
	}
}
