package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake/laketest"
)

// runAudit returns the exit status, and all that the command printed or gave as its error.
func runAudit(t *testing.T, args ...string) (int, string) {
	t.Helper()
	output, status := executeArgs(append([]string{"audit"}, args...)...)
	return status, output
}

func wantAudit(t *testing.T, status int, text string, args ...string) string {
	t.Helper()
	got, out := runAudit(t, args...)
	if got != status || !strings.Contains(out, text) {
		t.Fatalf("audit %q gave status %d, want %d with %q:\n%s", args, got, status, text, out)
	}
	return out
}

func TestAuditLocalFile(t *testing.T) {
	laketest.NoCloud(t)
	b, dir := laketest.New(t, 3, "id long"), filepath.Join(t.TempDir(), "my table")
	b.Meta["location"] = "file://" + dir
	b.Put = func(uri string, data []byte) {
		path := strings.TrimPrefix(uri, "file://")
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	data := b.Data(`{"id":1}`, `{"id":2}`)
	b.Append(data)
	t.Chdir(dir)
	relative := filepath.Join("metadata", filepath.Base(b.MetadataLocation))
	wantAudit(t, statusOK, "Rows not checked", relative, "--deep=false")
	wantAudit(t, statusOK, "The data was read", b.MetadataLocation)
	wantAudit(t, statusBadInput, "is a folder", dir)
	wantAudit(t, statusBadInput, "does not exist", "metadata/v9.metadata.json")
	wantAudit(t, statusBadInput, "add --catalog", "sales.orders")
	wantAudit(t, statusBadInput, "--map FROM=TO", "hdfs://old/t/v1.metadata.json")
	wantAudit(t, statusBadInput, "--map takes FROM=TO", relative, "--map", "/old")
	wantAudit(t, statusFindings, "not table metadata", data.Path())

	copied := filepath.Join(t.TempDir(), "copy")
	if err := errors.Join(os.CopyFS(copied, os.DirFS(dir)), os.Rename(dir+"/metadata", dir+"/away")); err != nil {
		t.Fatal(err)
	}
	moved := filepath.Join(copied, relative)
	wantAudit(t, statusBadInput, "add --moved", moved)
	wantAudit(t, statusOK, "The data was read", moved, "--deep", "--moved")
	wantAudit(t, statusOK, "The data was read", moved, "--deep", "--map", "file://"+dir+"="+copied)
	if err := os.Remove(filepath.Join(copied, "data", filepath.Base(data.Path()))); err != nil {
		t.Fatal(err)
	}
	wantAudit(t, statusFindings, "harm: file-exists", moved, "--moved")

	if err := os.Rename(dir+"/away", dir+"/metadata"); err != nil {
		t.Fatal(err)
	}
	b.Append(b.Data(`{"id":3}`).With("key_metadata", []byte("key")))
	wantAudit(t, statusOK, "is encrypted", b.MetadataLocation, "--deep=false")
	wantAudit(t, statusCannotSay, "Rows not checked", b.MetadataLocation)

	b.Delete(b.Vector(data.At(0)), b.Vector(data.At(1)))
	var result audit.Result
	out := wantAudit(t, statusFindings, "", b.MetadataLocation, "--json")
	err := json.Unmarshal([]byte(out), &result)
	if err != nil || result.Format != 1 ||
		result.Findings[0].Rule != "dv-one-per-file" {
		t.Fatalf("%v\n%s", err, out)
	}

	b.Meta["format-version"] = 4
	b.Save()
	wantAudit(t, statusCannotSay, "format version 4", b.MetadataLocation)
}

func TestAuditThroughACatalogOnlyReads(t *testing.T) {
	laketest.NoCloud(t)
	b, paths := laketest.Sample(t)
	const token = "a-very-secret-token"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			t.Errorf("the audit sent %s %s", r.Method, r.URL)
		}
		switch bearer := r.Header.Get("Authorization"); {
		case strings.HasPrefix(r.URL.Path, "/lake/"):
			laketest.S3Handler(b.Store).ServeHTTP(w, r)
		case bearer != "Bearer "+token:
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprintf(w, `{"error":{"message":"%s is no good"}}`, bearer)
		case r.URL.RequestURI() == "/v1/config?warehouse=main":
			fmt.Fprint(w, `{"overrides":{"prefix":"w1"}}`)
		case r.URL.EscapedPath() == "/v1/w1/namespaces/eu%1Fsales.old/tables/my%20orders":
			fmt.Fprintf(w, `{"metadata-location":%q}`, b.MetadataLocation)
		default:
			w.WriteHeader(http.StatusNotFound)
			fmt.Fprint(w, `{"error":{"message":"no such table","type":"NoSuchTableException","code":404}}`)
		}
	}))
	defer server.Close()
	const name = `eu."sales.old".my orders`
	with := func(target string) []string {
		return []string{
			target,
			"--deep",
			"--catalog",
			server.URL + "/v1/",
			"--warehouse",
			"main",
			"--token-env",
			"TOKEN",
			"--s3-endpoint",
			server.URL,
		}
	}

	t.Setenv("TOKEN", "")
	wantAudit(t, statusBadInput, "--token-env", with(name)...)
	t.Setenv("TOKEN", "another-secret-token")
	if out := wantAudit(t, statusCannotSay, "401", with(name)...); strings.Contains(out, "secret-token") {
		t.Errorf("the token shows: %s", out)
	}
	t.Setenv("TOKEN", token+"\n")
	wantAudit(t, statusOK, "1 vector, 2 positions", with(name)...)
	wantAudit(t, statusOK, "The data was read", with(b.MetadataLocation)...)
	wantAudit(t, statusBadInput, "does not have sales.nope", with("sales.nope")...)
	wantAudit(t, statusBadInput, "NAMESPACE.TABLE", with("orders")...)
	wantAudit(t, statusBadInput, "http://", name, "--catalog", "localhost")

	config := filepath.Join(t.TempDir(), "team.yaml")
	text := fmt.Sprintf(
		"catalog: {url: %q, warehouse: main, token: %s}\nstore: {endpoint: %[1]q, bucket: lake, access-key: test-access-key, secret-key: test-secret-key}\n",
		server.URL,
		token,
	)
	if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	wantAudit(t, statusOK, "format version    3", name, "--config", config)
	b.Store.Remove(paths["puffin"])
	wantAudit(t, statusFindings, "harm: file-exists", name, "--config", config)
	b.Store.Remove(b.MetadataLocation)
	wantAudit(t, statusFindings, "harm: file-exists", name, "--config", config)
}
