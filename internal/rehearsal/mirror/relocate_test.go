package mirror

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/store"
)

// elsewhere builds a table with every kind of delete. One position delete file is out of order.
func elsewhere(t *testing.T, location string) *laketest.Table {
	x := laketest.New(t, 2, "id long")
	x.Meta["location"], x.Meta["properties"] = location, laketest.Object{"write.data.path": location + "/data"}
	var data []*laketest.File
	for i := range 12 {
		data = append(data, x.Data(fmt.Sprintf(`{"id":%d}`, 2*i), fmt.Sprintf(`{"id":%d}`, 2*i+1)))
	}
	x.Append(data...)
	bound := []laketest.Object{{"key": decode.FilePathID, "value": []byte(data[0].Path())}}
	cutShort := []laketest.Object{{"key": decode.FilePathID, "value": []byte("~")}}
	x.Delete(
		x.PositionDeletes(data[0].At(0), data[10].At(1)).With("lower_bounds", bound).With("upper_bounds", cutShort),
		x.PositionDeletes(data[2].At(1), data[1].At(0)),
		x.EqualityDeletes([]int{1}, `{"id":7}`),
	)
	x.Commit(laketest.Commit{Operation: "delete", Remove: data[11:]})
	x.Upgrade()
	x.Delete(x.Vector(data[4].At(0)))
	return x
}

func failing(t *testing.T, table *lake.Table) (rules []string) {
	result, err := audit.Table(t.Context(), table, true)
	if err != nil || !result.RowsChecked {
		t.Fatalf("%+v, %v", result, err)
	}
	for _, f := range result.Findings {
		if f.Severity.Fails() {
			rules = append(rules, f.Rule)
		}
	}
	return rules
}

// wantOnlyPrivatePaths looks at every path that an engine could read or delete.
func wantOnlyPrivatePaths(t *testing.T, c *Copy, foreign string) {
	t.Helper()
	if bytes.Contains(c.Table.Raw, []byte(foreign)) {
		t.Errorf("the metadata names %s: %s", foreign, c.Table.Raw)
	}
	for i := range c.Table.Snapshots {
		contents, err := c.Table.Reader().Contents(t.Context(), &c.Table.Snapshots[i])
		if err != nil || contents.Err() != nil {
			t.Fatal(err, contents)
		}
		for _, m := range contents.Manifests {
			for _, e := range m.Manifest.Entries {
				if !store.IsPortable(e.Path) || strings.Contains(e.Referenced, foreign) {
					t.Errorf("an entry names %s %s", e.Path, e.Referenced)
				}
			}
		}
	}
}

func TestATableElsewhereGetsPrivatePathsAndKeepsItsFaults(t *testing.T) {
	for _, location := range []string{"file:/real", "/real", "hdfs://real:8020/t", "gs://real/t", "s3://lake/real//t", "s3://real_Bucket/t"} {
		source := elsewhere(t, location)
		p, c, err := copyOf(t, source, inventory.DefaultBudget, &memory{})
		if err != nil || !p.Relocated || p.Reencoded != 2 || p.Proof.Rows.Count != 16 || len(c.Table.Snapshots) != 4 {
			t.Fatalf("%s: %+v, %v", location, p, err)
		}
		wantOnlyPrivatePaths(t, c, "real")
		want := []string{"position-delete-sorted"}
		before, after := failing(t, source.Load()), failing(t, c.Table)
		if !slices.Equal(before, want) ||
			!slices.Equal(after, want) {
			t.Errorf("%s: the source breaks %q, and the copy %q", location, before, after)
		}
		if text := p.String(); !strings.Contains(text, "not byte for byte") ||
			!strings.Contains(text, "2 position delete files") {
			t.Error(text)
		}
	}
}

func TestASampleOfATableElsewhere(t *testing.T) {
	p, c, err := copyOf(t, elsewhere(t, "file:/real"), inventory.Budget{Files: 8, Rows: 100}, &memory{})
	if err != nil || !p.Relocated || !p.Sampled {
		t.Fatalf("%+v, %v", p, err)
	}
	wantOnlyPrivatePaths(t, c, "real")
	rules := failing(t, c.Table)
	if slices.ContainsFunc(rules, func(r string) bool { return r != "position-delete-sorted" }) {
		t.Errorf("the copy breaks %q", rules)
	}
}

func TestALocalFileThatAnExpiryOrACommitWouldDeleteIsNotNamed(t *testing.T) {
	x := laketest.New(t, 2, "id long")
	x.MetadataLocation = "file:/real/v1.metadata.json"
	x.Append(x.Data(`{"id":1}`))
	p, c, err := copyOf(t, x, inventory.DefaultBudget, &memory{})
	if err != nil || p.Relocated {
		t.Fatalf("%+v, %v", p, err)
	}
	wantOnlyPrivatePaths(t, c, "real")

	imported := x.Data(`{"id":2}`).With("file_path", "file:/real/imported.parquet")
	x.Append(imported)
	x.Commit(laketest.Commit{Operation: "delete", Remove: []*laketest.File{imported}})
	x.Meta["snapshots"] = x.Meta["snapshots"].([]laketest.Object)[2:]
	x.Save()
	if _, c, err = copyOf(t, x, inventory.DefaultBudget, &memory{}); err != nil {
		t.Fatal(err)
	}
	wantOnlyPrivatePaths(t, c, "real")
}
