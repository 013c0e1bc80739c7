//go:build integration

package e2e

import (
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/verdict"
)

const sourceSecret = "the-source-secret"

// serve returns the start of an inventory for a table, which is served as S3 does to a reader who may only get objects.
func serve(tb testing.TB, table *laketest.Table) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead || !strings.Contains(r.UserAgent(), "minio-go") {
			tb.Errorf("the source received %s %s from %s", r.Method, r.URL, r.UserAgent())
		}
		laketest.S3Handler(table.Store).ServeHTTP(w, r)
	}))
	tb.Cleanup(server.Close)
	return fmt.Sprintf(
		"source: {storage: {endpoint: %q, access-key: the-source-key, secret-key: %s}}\ntables: [%q]\nneeds: [deletion-vectors]\n"+
			"retired: [iceberg-go, unknown]\nwaivers: [{for: catalog, name: Ada, reason: There is none., expires: 9999-01-01}]\n",
		server.URL,
		sourceSecret,
		table.MetadataLocation,
	)
}

func saved(tb testing.TB, name, content string) string {
	path := filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
	return path
}

type rehearsed struct {
	*verdict.Verdict
	ran
}

func rehearse(t *testing.T, status int, inventory string, args ...string) rehearsed {
	t.Helper()
	r := finish(
		t,
		command(
			t,
			slices.Concat(
				[]string{
					"rehearse",
					saved(t, "inventory.yaml", inventory),
					"--runtime=process",
					"--out",
					filepath.Join(t.TempDir(), "evidence"),
				},
				args,
			)...),
		status,
	)
	v, err := evidence.ReadVerdict(r.dir)
	must(t, err)
	return rehearsed{v, r}
}

// expect takes, for each consumer of the first table, the kind of its worst item, or "" if it must have GO.
func (r rehearsed) expect(t *testing.T, kinds map[string]verdict.Kind) {
	t.Helper()
	table := r.Tables[0]
	for _, c := range table.Consumers {
		var worst verdict.Kind
		i := slices.IndexFunc(
			table.Items,
			func(item verdict.Item) bool { return slices.Contains(item.Consumers, c.Name) },
		)
		if c.Verdict != verdict.Go {
			worst = table.Items[max(i, 0)].Kind
		}
		if want, ok := kinds[c.Name]; ok && worst != want {
			t.Errorf("%s is %s with %q, not %q:\n%s", c.Name, c.Verdict, worst, want, r.stdout)
		}
	}
}

func (r rehearsed) lacks(t *testing.T, texts ...string) {
	t.Helper()
	files, err := os.ReadDir(r.dir)
	must(t, err)
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(r.dir, file.Name()))
		must(t, err)
		for _, text := range texts {
			if bytes.Contains(data, []byte(text)) || strings.Contains(r.stdout+r.stderr, text) {
				t.Errorf("%s, or the output, holds %q", file.Name(), text)
			}
		}
	}
}

func TestRehearseASampleAndVerifyTheEvidence(t *testing.T) {
	table := laketest.New(t, 2, "id long", "name string")
	table.ForEngines = true
	var files []*laketest.File
	for file := range 6 {
		var rows []string
		for id := range 8 {
			rows = append(rows, fmt.Sprintf(`{"id":%d,"name":"Solberg"}`, 7770000+10*file+id))
		}
		files = append(files, table.Data(rows...))
	}
	table.Append(files...)
	table.Delete(table.PositionDeletes(files[3].At(0)).With("referenced_data_file", files[3].Path()))
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	block, err := ssh.MarshalPrivateKey(private, "")
	must(t, err)
	public, err := ssh.NewPublicKey(private.Public())
	must(t, err)
	inventory := serve(t, table) + `budget: {files: 4}
consumers:
  - {name: eraser, engine: iceberg-go, does: [delete]}
  - {name: notebooks, engine: duckdb, does: [read]}
`
	r := rehearse(t, 1, inventory, "--no-built-in", "--sign", saved(t, "key", string(pem.EncodeToMemory(block))))
	r.expect(t, map[string]verdict.Kind{"eraser": verdict.SilentDamage})
	r.lacks(t, "Solberg", "77700", sourceSecret)
	r.printsItsDecisionOnOnePage(t)
	if !r.Tables[0].Sampled {
		t.Error("the verdict does not say that the copy is a sample")
	}
	if first := r.Tables[0].Items[0]; !first.OnCopy || !strings.Contains(first.Summary, "added 1 row") ||
		!strings.Contains(r.Tables[0].Copy, "Left out: 3 data files") {
		t.Error(r.stdout)
	}
	key := saved(t, "key.pub", string(ssh.MarshalAuthorizedKey(public)))
	// The table is named by its metadata file, so verify cannot tell that it is unchanged.
	for today, want := range map[string]string{
		inventory: "shows no later commit",
		strings.Replace(inventory, "duckdb", "duckdb@1.4.4", 1): "The engine of notebooks changed",
	} {
		checked := start(t, command(t, "verify", r.dir, "--key", key, "--inventory", saved(t, "today.yaml", today)))()
		if checked.status != 1 || !strings.Contains(checked.stdout, want) {
			t.Errorf("status %d, or without %q:\n%s%s", checked.status, want, checked.stdout, checked.stderr)
		}
	}
}
