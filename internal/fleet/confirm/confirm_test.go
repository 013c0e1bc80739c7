package confirm

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/state"
	"github.com/icetrial/icetrial/internal/verdict"
)

// day is a v2 table that has a GO, on the condition that etl inserts first.
type day struct {
	*laketest.Table
	approved *evidence.Verified
	request  Request
	// first has the two rows from before the upgrade.
	first *laketest.File
}

type files = []*laketest.File

func newDay(t *testing.T) *day {
	laketest.NoCloud(t)
	d := &day{Table: laketest.New(t, 2, "id long")}
	d.first = d.Data(`{"id": 7}`, `{"id": 8}`)
	d.commit("spark@4.1.2", laketest.Commit{Add: files{d.first}})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/lake/") {
			laketest.S3Handler(d.Store).ServeHTTP(w, r)
		} else {
			fmt.Fprintf(w, `{"metadata-location": %q}`, d.MetadataLocation)
		}
	}))
	t.Cleanup(server.Close)
	d.request = Request{
		Deep:      true,
		Evidence:  filepath.Join(t.TempDir(), "evidence"),
		Inventory: filepath.Join(t.TempDir(), "inventory.yaml"),
	}
	const text = "source: {catalog: {uri: %q}, storage: {endpoint: %[1]q, access-key: a-test-key, secret-key: a-test-secret}}\ntables: [s.t]"
	for _, err := range []error{
		os.WriteFile(d.request.Inventory, fmt.Appendf(nil, text, server.URL), 0o600),
		os.Mkdir(d.request.Evidence, 0o700), evidence.Seal(d.request.Evidence, nil, nil),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	team := &inventory.Inventory{UpgradeBy: "etl", Consumers: []inventory.Consumer{
		{Name: "etl", Engine: "spark@4.1.2+1.12.0", Does: []string{"insert"}},
		{Name: "loader", Engine: "duckdb@1.5.5", Does: []string{"insert"}},
		{Name: "dashboards", Engine: "trino@483", Does: []string{"read"}},
	}}
	facts := &record.Facts{Name: "s.t", Profile: &audit.Profile{FormatVersion: 2, UUID: d.Meta["table-uuid"].(string)}}
	conditions := []verdict.Condition{{ID: verdict.Paused}, {ID: "first", Consumer: "etl", Operation: "insert"}}
	d.approved = &evidence.Verified{
		Record: &record.Record{Format: record.Format, Inventory: team, Tables: []*record.Facts{facts}},
		Verdict: &verdict.Verdict{
			Tables: []verdict.Table{
				{Name: "s.t", Verdict: verdict.Go, Conditions: conditions, UUID: facts.Profile.UUID, FormatVersion: 2},
			},
		},
	}
	return d
}

func (d *day) commit(engine string, c laketest.Commit) int64 {
	name, version, _ := strings.Cut(engine, "@")
	c.EditSnapshot = func(s laketest.Object) {
		summary := s["summary"].(laketest.Object)
		maps.Copy(summary, laketest.Object{"engine-name": name, "engine-version": version})
		if slices.ContainsFunc(c.Add, func(f *laketest.File) bool { return f.Fields["content"] == 0 }) {
			summary["added-data-files"] = "1"
		}
	}
	return d.Commit(c)
}

func (d *day) insert(engine string, edits ...func(laketest.Object)) int64 {
	commit := laketest.Commit{Add: files{d.Data(`{"id": 1}`, `{"id": 2}`)}}
	if len(edits) > 0 {
		commit.EditTable = edits[0]
	}
	return d.commit(engine, commit)
}

func (d *day) on(condition verdict.Condition) {
	condition.ID, condition.Consumer = "remedy", "etl"
	d.approved.Verdict.Tables[0].Conditions = []verdict.Condition{condition}
}

// toCompact upgrades a table of two files, the first with a position delete, and returns the second.
func (d *day) toCompact() *laketest.File {
	d.on(verdict.Condition{Operation: "compact"})
	second := d.Data(`{"id": 9}`)
	d.Append(second)
	d.Delete(d.PositionDeletes(d.first.At(0)))
	d.Upgrade()
	return second
}

func (d *day) compact(old *laketest.File, row string) {
	d.commit("spark@4.1.2", laketest.Commit{Operation: "replace", Remove: files{old}, Add: files{d.Data(row)}})
}

// race has DuckDB write its file before Spark makes the first commit.
func (d *day) race() {
	d.Upgrade()
	early := d.Data(`{"id": 3}`)
	d.insert("spark@4.1.2")
	d.commit("duckdb@1.5.5", laketest.Commit{Add: files{early}})
}

// explore gives the approval what a search of inserts reaches, and more.
func (d *day) explore(more ...string) {
	explored := state.Set{{Name: state.DataFiles, By: "spark"}, {Name: state.DataFiles, By: "duckdb"}}
	for _, name := range append(more, "copy-on-write", "long-columns") {
		explored = append(explored, state.Feature{Name: name})
	}
	d.approved.Verdict.Tables[0].Explored = explored
}

func (d *day) asRehearsed() {
	d.Upgrade()
	d.insert("spark@4.1.2")
	d.insert("duckdb@1.5.5")
}

func TestConfirm(t *testing.T) {
	for name, c := range map[string]struct {
		happen func(*day)
		check  string
		want   Answer
	}{
		"as rehearsed":      {(*day).asRehearsed, "condition:first", Holds},
		"not yet upgraded":  {func(*day) {}, "on-v3", CannotTell},
		"no commit yet":     {func(d *day) { d.Upgrade() }, "row-ids", CannotTell},
		"another table":     {func(d *day) { d.Meta["table-uuid"] = "00000000-03fe-4693-9a96-a0705ddf69c1"; d.asRehearsed() }, "same-table", Fails},
		"without a GO":      {func(d *day) { d.approved.Verdict.Tables[0].Verdict = verdict.NoGo; d.asRehearsed() }, "approved", Fails},
		"the wrong first":   {func(d *day) { d.Upgrade(); d.insert("duckdb@1.5.5"); d.insert("spark@4.1.2") }, "condition:first", Fails},
		"a reader writes":   {func(d *day) { d.asRehearsed(); d.insert("trino@483") }, "writers", Fails},
		"another version":   {func(d *day) { d.asRehearsed(); d.insert("duckdb@1.5.3") }, "writers", Fails},
		"a strange writer":  {func(d *day) { d.asRehearsed(); d.insert("homemade@1") }, "writers", CannotTell},
		"the log is gone":   {func(d *day) { old := d.MetadataLocation; d.asRehearsed(); d.Store.Remove(old) }, "history", CannotTell},
		"all was searched":  {func(d *day) { d.explore("v2-snapshots"); d.asRehearsed() }, "searched", Holds},
		"a feature was not": {func(d *day) { d.explore(); d.asRehearsed() }, "searched", CannotTell},
		"rows changed with the upgrade": {func(d *day) {
			d.Meta["format-version"], d.Meta["next-row-id"] = 3, int64(0)
			d.insert("spark@4.1.2")
		}, "rows-unchanged", Fails},
		"row ids will repeat": {func(d *day) {
			d.Upgrade()
			d.insert("spark@4.1.2", func(meta laketest.Object) { meta["next-row-id"] = int64(2) })
		}, "row-ids", Fails},
		"a row takes another's id": {func(d *day) {
			d.asRehearsed()
			d.commit("duckdb@1.5.5", laketest.Commit{Add: files{d.Data(`{"id": 3, "_row_id": 1}`)}})
		}, "row-ids", Fails},
		"the data is not read": {func(d *day) { d.asRehearsed(); d.request.Deep = false }, "row-ids", CannotTell},
		"the data cannot be read": {func(d *day) {
			d.asRehearsed()
			d.commit("duckdb@1.5.5", laketest.Commit{Add: files{d.Data(`{"id": 3}`).With("key_metadata", []byte("k"))}})
		}, "row-ids", CannotTell},
		"an older file is gone": {func(d *day) { d.asRehearsed(); d.Store.Remove(d.first.Path()) }, "commits", Fails},
		"an inserter deletes": {func(d *day) {
			d.asRehearsed()
			d.commit("duckdb@1.5.5", laketest.Commit{Operation: "delete", Add: files{d.Vector(d.first.At(0))}})
		}, "writers", Fails},
		"nobody was to add a column": {func(d *day) {
			d.asRehearsed()
			d.SetSchema(append(d.Fields(), d.Field("city string"))...)
			d.Save()
		}, "writers", Fails},
		"a compaction leaves the deletes": {func(d *day) { d.compact(d.toCompact(), `{"id": 9}`) }, "condition:remedy", Fails},
		"a second one takes them": {func(d *day) {
			d.compact(d.toCompact(), `{"id": 9}`)
			d.compact(d.first, `{"id": 8, "_row_id": 2, "_last_updated_sequence_number": 1}`)
		}, "condition:remedy", Holds},
		"another job goes before it": {func(d *day) { d.toCompact(); d.insert("duckdb@1.5.5") }, "condition:remedy", Fails},
		"nothing to compact":         {func(d *day) { d.on(verdict.Condition{Operation: "compact"}); d.asRehearsed() }, "condition:remedy", Holds},
		"a property comes too late": {func(d *day) {
			d.on(verdict.Condition{Operation: "set-properties", Sets: "a=b"})
			d.asRehearsed()
			d.Meta["properties"] = laketest.Object{"a": "b"}
			d.Save()
		}, "condition:remedy", Fails},
		"a race to be first": {(*day).race, "first-commit", Fails},
		"a race that only a retry shows": {func(d *day) {
			d.Upgrade()
			d.insert("spark@4.1.2")
			d.insert("spark@4.1.2", func(laketest.Object) {
				const retried = "s3://lake/t/metadata/snap-1003-2-00099.avro"
				d.Put(retried, d.Store.Get(d.Snapshot(1003)["manifest-list"].(string)))
				d.Snapshot(1003)["manifest-list"] = retried
			})
		}, "first-commit", Fails},
		"a race that was rehearsed": {func(d *day) {
			d.approved.Record.Inventory.Consumers[1].KeepsRunning = true
			d.race()
		}, "first-commit", Holds},
		"a job was not paused": {func(d *day) {
			early := d.Data(`{"id": 3}`)
			d.Upgrade()
			d.commit("spark@4.1.2", laketest.Commit{Add: files{early}})
		}, "condition:paused", Fails},
		"the first commit has expired": {func(d *day) {
			d.asRehearsed()
			d.Meta["snapshots"] = d.Meta["snapshots"].([]laketest.Object)[2:]
			d.Save()
		}, "condition:first", CannotTell},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDay(t)
			c.happen(d)
			got, err := d.request.Do(t.Context(), d.approved)
			if err != nil {
				t.Fatal(err)
			}
			if got.Answer != c.want ||
				!slices.ContainsFunc(
					got.Tables[0].Checks,
					func(k Check) bool { return k.ID == c.check && k.Answer == c.want },
				) {
				t.Errorf("want %s of %s, got %+v", c.want, c.check, got)
			}
			stored, _, err := Verify(d.request.Out, nil)
			_, sealErr := evidence.Check(d.request.Evidence)
			if err != nil || sealErr != nil ||
				stored.Answer != c.want {
				t.Errorf("%v, %v, %+v", err, sealErr, stored)
			}
		})
	}
}

func TestTheRecordStaysOutOfTheEvidence(t *testing.T) {
	d := newDay(t)
	d.request.Out = filepath.Join(d.request.Evidence, "confirmed")
	_, err := d.request.Do(t.Context(), d.approved)
	if err == nil ||
		!strings.Contains(err.Error(), "outside the evidence") {
		t.Error(err)
	}
}

func TestAStoredConfirmationStillOpens(t *testing.T) {
	c, _, err := Verify("testdata/confirmation-1", nil)
	if err != nil || c.Answer != Holds ||
		len(c.Tables[0].Checks) == 0 {
		t.Errorf("%+v, %v", c, err)
	}
}
