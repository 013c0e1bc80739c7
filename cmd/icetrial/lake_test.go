package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/store"
)

// testLake is a REST catalog and a store for tables that are built in memory. Both only let themselves be read.
type testLake struct {
	tb     testing.TB
	files  store.Memory
	tables map[string]*laketest.Table
	url    string
	// intercept, if set, sees each request first, and reports whether it has answered.
	intercept func(http.ResponseWriter, *http.Request) bool
}

func newTestLake(tb testing.TB) *testLake {
	laketest.NoCloud(tb)
	l := &testLake{tb: tb, tables: map[string]*laketest.Table{}}
	server := httptest.NewServer(http.HandlerFunc(l.serve))
	tb.Cleanup(server.Close)
	l.url = server.URL
	return l
}

// add starts a table. The catalog refuses any name with "secret" in it.
func (l *testLake) add(name string, version int) *laketest.Table {
	t := laketest.New(l.tb, version, "id long", "name string")
	t.Store, t.Put, l.tables[name] = &l.files, l.files.Put, t
	t.Meta["location"], t.Meta["table-uuid"] = fmt.Sprint("s3://lake/t", len(l.tables)), uuid.NewString()
	return t
}

func (l *testLake) serve(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		l.tb.Errorf("the source received %s %s", r.Method, r.URL)
	}
	if l.intercept != nil && l.intercept(w, r) {
		return
	}
	path := strings.Split(r.URL.Path, "/")[1:]
	if path[0] == "lake" {
		laketest.S3Handler(&l.files).ServeHTTP(w, r)
		return
	}
	reply, status := map[string]any{}, http.StatusOK
	switch {
	case strings.Contains(r.URL.Path, "secret"):
		status = http.StatusForbidden
	case len(path) == 5 && l.tables[path[2]+"."+path[4]] != nil:
		reply["metadata-location"] = l.tables[path[2]+"."+path[4]].MetadataLocation
	case len(path) == 5:
		status, reply["error"] = http.StatusNotFound, map[string]string{"type": "NoSuchTableException"}
	case path[1] == "namespaces":
		var namespaces [][]string
		var tables []map[string]string
		for _, name := range slices.Sorted(maps.Keys(l.tables)) {
			namespace, table, _ := strings.Cut(name, ".")
			if len(path) == 2 {
				namespaces = append(namespaces, []string{namespace})
			} else if namespace == path[2] {
				tables = append(tables, map[string]string{"name": table})
			}
		}
		reply["namespaces"], reply["identifiers"] = slices.CompactFunc(namespaces, slices.Equal), tables
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply)
}

// inventory saves one for the lake, and returns its path.
func (l *testLake) inventory(rest string) string {
	const source = "source:\n  catalog: {uri: %q}\n  storage: {endpoint: %[1]q, access-key: test-access-key, secret-key: test-secret-key}\n"
	path := filepath.Join(l.tb.TempDir(), "inventory.yaml")
	if err := os.WriteFile(path, fmt.Appendf(nil, source+"%s", l.url, rest), 0o600); err != nil {
		l.tb.Fatal(err)
	}
	return path
}

func rowsFrom(first, count int) (rows []string) {
	for id := first; id < first+count; id++ {
		rows = append(rows, fmt.Sprintf(`{"id": %d, "name": "Solberg"}`, id))
	}
	return rows
}

// signedBy is a commit whose snapshot names its engine.
func signedBy(engine, operation string, files ...*laketest.File) laketest.Commit {
	name, version, _ := strings.Cut(engine, "@")
	return laketest.Commit{Operation: operation, Add: files, EditSnapshot: func(s laketest.Object) {
		maps.Copy(s["summary"].(laketest.Object), laketest.Object{"engine-name": name, "engine-version": version})
	}}
}

// expireAllBut leaves only some snapshots in the metadata.
func expireAllBut(t *laketest.Table, kept ...int64) {
	t.Meta["snapshots"] = slices.DeleteFunc(t.Meta["snapshots"].([]laketest.Object), func(s laketest.Object) bool {
		return !slices.Contains(kept, s["snapshot-id"].(int64))
	})
	t.Save()
}

// wantOutput runs a command. A text that starts with ! must be absent.
func wantOutput(t *testing.T, status int, args []string, texts ...string) string {
	t.Helper()
	output, got := executeArgs(args...)
	for _, text := range append(texts, "") {
		absent, negated := strings.CutPrefix(text, "!")
		if got != status || strings.Contains(output, absent) == negated {
			t.Fatalf("%q: want status %d and %q, got %d:\n%s", args, status, text, got, output)
		}
	}
	return output
}
