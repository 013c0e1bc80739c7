package rehearsal

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/trial/trialtest"
	"github.com/icetrial/icetrial/internal/verdict"
)

// rehearseLarge makes only the pass at full size. The fake engines know only the files
// that they wrote, and so no miniature.
func rehearseLarge(s *staged) decided {
	subject := s.survey()
	if !subject.plan.Large() || !subject.plan.Miniature {
		s.tb.Fatalf("%+v", subject.plan)
	}
	s.short = true
	return s.rehearse()
}

func TestALargeTableGetsEachOperationAndItsCosts(t *testing.T) {
	team := teamOf(t, "deletion-vectors", "etl good@1 read time-travel insert delete",
		"cdc good@1 read-incremental read-changelog read-metadata")
	s := stageOfSize(t, team, 2600, 100)
	s.world.Edit(s.orders.Name, func(t *laketest.Table) { t.SetRef("january", "tag", 1001) })
	s.write(table.Op{Kind: table.SetProperties})
	d := rehearseLarge(s)
	d.expect(t, verdict.Incomplete,
		"sales.orders: Each operation was made only once, so most states were not searched. See action 1 of 1")
	for _, id := range []string{"etl:delete", "etl:ref:january", "cdc:read-changelog"} {
		if claim := d.claim(id); claim.Status != verdict.Shown || claim.Size != string(record.Full) {
			t.Errorf("%s: %+v", id, claim)
		}
	}
	costs := d.Tables[0].Costs
	if len(costs) != 2 || costs[0].Operation != "delete" || costs[0].V2.DeleteFiles != 2 ||
		costs[0].V3.Bytes >= costs[0].V2.Bytes {
		t.Errorf("%v", costs)
	}
}

func TestAReadThatTakesMoreMemoryOverVectorsGetsWorse(t *testing.T) {
	s := stageOfSize(t, teamOf(t, "deletion-vectors", "etl good@1 read delete", "job suspect@1 read"), 2600, 100)
	// The engine keeps what it has taken until it is started anew.
	var grewAfter atomic.Int64
	s.suspect.Stage, s.suspect.When = trialtest.WithVectors, func() bool {
		grewAfter.Store(s.suspect.Restarts.Load())
		return false
	}
	s.resident = func(engine string) int64 {
		if engine == "suspect@1" && grewAfter.Load() == s.suspect.Restarts.Load() {
			return 900 << 20
		}
		return 300 << 20
	}
	d := rehearseLarge(s)
	d.expect(t, verdict.Incomplete, "gets-worse worse:peak-memory:suspect@1",
		"300 to 300 MB on v2 and 900 to 900 MB on v3")
	want := [4]string{"suspect's read", "300 to 300 MB", "900 to 900 MB", "worse in peak memory"}
	if rows := explain.Costs(d.Tables[0].Costs); !slices.Contains(rows, want) ||
		strings.Contains(d.String(), "worse:peak-memory:good") {
		t.Errorf("%q\n%s", rows, d)
	}
}

func TestAReadThatFailsOnlyWhenItIsMeasuredIsNoPass(t *testing.T) {
	s := stageOfSize(t, teamOf(t, "deletion-vectors", "etl good@1 read delete", "job suspect@1 read"), 2600, 100)
	// An engine is started anew only before a run that is measured.
	s.suspect.Fault, s.suspect.When = trialtest.RefusesReads, func() bool { return s.suspect.Restarts.Load() > 0 }
	rehearseLarge(s).expect(t, verdict.Incomplete, "not-tested untested:repeated:suspect@1")
}

func TestFaultsAreFoundAtFullSize(t *testing.T) {
	for fault, does := range map[trialtest.Fault]string{
		trialtest.ShiftsPositions: "delete", trialtest.DropsSiblings: "delete",
		trialtest.ExpiresPuffin: "expire-snapshots", trialtest.IgnoresVectors: "read",
	} {
		s := stageOfSize(t, teamOf(t, "deletion-vectors", "etl good@1 delete", "job suspect@1 "+does), 2600, 100)
		s.suspect.Fault = fault
		d := rehearseLarge(s)
		if d.Verdict.Verdict != verdict.NoGo || !d.Tables[0].Items[0].OnCopy {
			t.Errorf("%s: %s", fault, d)
		}
	}
}

func TestFoldersOnOneDiskShareItsRoom(t *testing.T) {
	dir := t.TempDir()
	if err := checkRoom([]room{{dir, "A", 1}, {dir, "B", 1}}); err != nil {
		t.Error(err)
	}
	err := checkRoom([]room{{dir, "A", 1}, {dir, "B", math.MaxInt64 - 1}})
	if err == nil || !strings.Contains(err.Error(), "needs about 9.2 EB") || !strings.Contains(err.Error(), "with B") {
		t.Error(err)
	}
}

func TestTheKeptFilesStayOutOfTheEvidence(t *testing.T) {
	dir := t.TempDir()
	for work, refused := range map[string]bool{"out": true, "out/work": true, "outside": false} {
		q := Request{Work: filepath.Join(dir, work)}
		q.Out = filepath.Join(dir, "out")
		if err := q.checkWork(); (err != nil) != refused {
			t.Errorf("%s: %v", work, err)
		}
	}
}
