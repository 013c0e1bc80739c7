package source

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/icetrial/icetrial/internal/catalog"
	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/store"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

func open(t *testing.T, section string, args ...any) *Source {
	t.Helper()
	root, err := yamlfile.Parse("source.yaml", fmt.Appendf(nil, section, args...))
	if err != nil {
		t.Fatal(err)
	}
	settings, err := config.ReadSource(root, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s, err := Open(settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	laketest.NoCloud(t)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func wantSound(t *testing.T, s *Source, name string) {
	t.Helper()
	if result, err := s.Audit(t.Context(), name, true); err != nil || result.Fails() || !result.RowsChecked {
		t.Fatalf("%+v, %v", result, err)
	}
}

// issuer hands out keys that are each good for three requests to the store.
type issuer struct {
	sync.Mutex
	issued, uses int
}

func (i *issuer) issue() (key string) {
	i.Lock()
	defer i.Unlock()
	i.issued, i.uses = i.issued+1, 0
	return fmt.Sprint("issued-", i.issued)
}

func (i *issuer) serveStore(w http.ResponseWriter, r *http.Request, files lake.Store) {
	i.Lock()
	i.uses++
	key := fmt.Sprint("issued-", i.issued)
	valid := i.uses <= 3 && strings.Contains(r.Header.Get("Authorization"), key+"/") &&
		r.Header.Get("X-Amz-Security-Token") == key+"-token"
	i.Unlock()
	if valid {
		laketest.S3Handler(files).ServeHTTP(w, r)
	} else {
		http.Error(w, "<Error><Code>ExpiredToken</Code></Error>", http.StatusBadRequest)
	}
}

func wantRenewed(t *testing.T, s *Source, keys *issuer) {
	t.Helper()
	if hidden := s.Redact("issued-1-secret issued-2-token"); keys.issued < 3 || hidden != "[redacted] [redacted]" {
		t.Errorf("%d keys were issued, and show as %q", keys.issued, hidden)
	}
}

func TestAProfilesRoleIsAssumedAndRenewed(t *testing.T) {
	table, _ := laketest.Sample(t)
	keys := &issuer{}
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost {
			keys.serveStore(w, r, table.Store)
		} else if r.FormValue("RoleArn") == "arn:aws:iam::123456789012:role/reader" {
			fmt.Fprintf(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>%[1]s</AccessKeyId>
				<SecretAccessKey>%[1]s-secret</SecretAccessKey><SessionToken>%[1]s-token</SessionToken>
				<Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`, keys.issue())
		}
	})
	file := filepath.Join(t.TempDir(), "config")
	profiles := "[profile base]\naws_access_key_id = base\naws_secret_access_key = base\n[profile lake-read]\nsource_profile = base\n" +
		"role_arn = arn:aws:iam::123456789012:role/reader\nregion = eu-west-1\n"
	if err := os.WriteFile(file, []byte(profiles), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_CONFIG_FILE", file)
	t.Setenv("AWS_ENDPOINT_URL", address)
	s := open(t, "storage: {profile: lake-read}")
	wantSound(t, s, table.MetadataLocation)
	wantRenewed(t, s, keys)
	_, err := open(t, "storage: {profile: mistyped}").Audit(t.Context(), table.MetadataLocation, false)
	if !errors.Is(err, store.ErrUnavailable) || !strings.Contains(err.Error(), "mistyped") {
		t.Errorf("an unknown profile: %v", err)
	}
}

func TestASignedCatalogVendsCredentialsThatExpire(t *testing.T) {
	table, _ := laketest.Sample(t)
	keys := &issuer{}
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, "/lake/"):
			keys.serveStore(w, r, table.Store)
		case !regexp.MustCompile(`Credential=own-key/\d+/eu-west-1/s3tables/`).MatchString(r.Header.Get("Authorization")):
			w.WriteHeader(http.StatusForbidden)
		case r.Header.Get("X-Iceberg-Access-Delegation") != "vended-credentials":
			fmt.Fprintf(w, `{"metadata-location":%q}`, table.MetadataLocation)
		default:
			fmt.Fprintf(
				w,
				`{"metadata-location":%[3]q,"config":{"s3.endpoint":"http://%[1]s","client.region":"here"},"storage-credentials":[
				{"prefix":"s3://","config":{"s3.access-key-id":"too-wide"}},
				{"prefix":"s3://lake/t","config":{"s3.access-key-id":"%[2]s","s3.secret-access-key":"%[2]s-secret",
				"s3.session-token":"%[2]s-token"}}]}`,
				r.Host,
				keys.issue(),
				table.MetadataLocation,
			)
		}
	})
	t.Setenv("AWS_ACCESS_KEY_ID", "own-key")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "own-secret")
	s := open(t, "catalog: {uri: %q, sigv4: {service: s3tables, region: eu-west-1}}", address)
	wantSound(t, s, "sales.orders")
	wantRenewed(t, s, keys)
}

func TestGlueIsPagedAndNamesMissingPermissions(t *testing.T) {
	table, paths := laketest.Sample(t)
	var denied atomic.Value
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var asked struct{ CatalogID, Name, NextToken string }
		_ = json.NewDecoder(r.Body).Decode(&asked)
		action := r.Header.Get("X-Amz-Target")
		switch {
		case denied.Load() == cmp.Or(action, "s3:/"+r.URL.Path):
			http.Error(w, `{"__type":"AccessDeniedException"}`, http.StatusForbidden)
		case action == "":
			laketest.S3Handler(table.Store).ServeHTTP(w, r)
		case asked.CatalogID != "123456789012" || asked.Name == "gone":
			http.Error(w, `{"__type":"EntityNotFoundException"}`, http.StatusBadRequest)
		case asked.Name == "orders":
			fmt.Fprintf(w, `{"Table":{"Parameters":{"table_type":"iceberg","metadata_location":%q}}}`,
				table.MetadataLocation)
		case asked.NextToken == "":
			fmt.Fprint(
				w,
				`{"TableList":[{"Name":"csv"},{"Name":"view","Parameters":{"table_type":"iceberg-view"}}],"NextToken":"2"}`,
			)
		default:
			fmt.Fprint(w, `{"TableList":[{"Name":"orders","Parameters":{"table_type":"ICEBERG"}}]}`)
		}
	})
	s := open(t, `{catalog: {type: glue, region: eu-west-1, id: "123456789012", endpoint: %q},
		storage: {endpoint: %[1]q, access-key: own-key, secret-key: own-secret}}`, address)
	if names, err := s.Names(t.Context(), []string{"sales.*"}); !slices.Equal(names, []string{"sales.orders"}) {
		t.Fatalf("%q, %v", names, err)
	}
	wantSound(t, s, "sales.orders")
	for _, name := range []string{"sales.gone", "sales.csv", "eu.sales.orders"} {
		if _, _, err := s.Load(t.Context(), name); !errors.Is(err, catalog.ErrNoTable) {
			t.Errorf("%s: %v", name, err)
		}
	}
	for request, permission := range map[string]string{
		"AWSGlue.GetTables": "glue:GetTables ", "AWSGlue.GetTable": "glue:GetTable ", paths["data"]: "s3:GetObject", "": "needs s3:ListBucket",
	} {
		denied.Store(request)
		if checks := fmt.Sprint(s.Check(t.Context(), "sales.*")); !strings.Contains(checks, permission) {
			t.Errorf("without %s: %s", permission, checks)
		}
	}
}

func TestAnErrorWithStatus200IsNoAnswerFromGlue(t *testing.T) {
	for _, body := range []string{`{"__type": "ThrottlingException"}`, `{"message": "Internal server error"}`} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, body)
		}))
		t.Cleanup(server.Close)
		src, err := Open(config.Source{
			Catalog: &config.Catalog{Type: "glue", URL: server.URL, Region: "eu-west-1", Service: "glue"},
			Storage: config.Storage{AWS: config.AWS{AccessKey: "test-access-key", SecretKey: "test-secret-key"}},
		})
		if err != nil {
			t.Fatal(err)
		}
		_, listErr := src.Names(t.Context(), []string{"sales.*"})
		_, _, loadErr := src.Load(t.Context(), "sales.orders")
		for _, err := range []error{listErr, loadErr} {
			if err == nil || errors.Is(err, catalog.ErrNoTable) || !strings.Contains(err.Error(), "as Glue would") {
				t.Errorf("%s: %v", body, err)
			}
		}
	}
}

func TestASQLiteCatalogWithAMovedTable(t *testing.T) {
	laketest.NoCloud(t)
	dir := t.TempDir()
	table := laketest.New(t, 2, "id long")
	table.Meta["location"] = "hdfs://old/warehouse/orders"
	table.Put = func(uri string, data []byte) {
		file := dir + strings.TrimPrefix(uri, "hdfs://old")
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, data, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	table.Append(table.Data(`{"id":1}`))
	db, err := sql.Open("sqlite", dir+"/my catalog.db")
	if err != nil {
		t.Fatal(err)
	}
	_, err = db.Exec(
		`CREATE TABLE iceberg_tables (catalog_name, table_namespace, table_name, metadata_location, iceberg_type);
		INSERT INTO iceberg_tables VALUES ('prod', 'eu.sales', 'orders', $1, NULL), ('prod', 'eu.sales', 'view', 'x', 'VIEW'),
		('test', 'eu.sales', 'other', 'x', 'TABLE')`,
		table.MetadataLocation,
	)
	if err := errors.Join(err, db.Close()); err != nil {
		t.Fatal(err)
	}
	const section = `{catalog: {uri: "sqlite:///%s/my catalog.db", name: prod}, map: {%q: %[1]q}}`
	s := open(t, section, dir, "hdfs://old")
	if names, err := s.Names(t.Context(), []string{"eu.sales.*"}); !slices.Equal(names, []string{"eu.sales.orders"}) {
		t.Fatalf("%q, %v", names, err)
	}
	wantSound(t, s, "eu.sales.orders")
	if _, _, err := open(
		t,
		section,
		dir,
		"hdfs://other",
	).Load(t.Context(), "eu.sales.orders"); !errors.Is(
		err,
		store.ErrNoStore,
	) {
		t.Errorf("with no move: %v", err)
	}
}

func TestATableInAStoreCannotNameThisMachinesFiles(t *testing.T) {
	table := laketest.New(t, 2, "id long")
	data, local := table.Data(`{"id":1}`), filepath.Join(t.TempDir(), "private.parquet")
	if err := os.WriteFile(local, table.Store.Get(data.Path()), 0o600); err != nil {
		t.Fatal(err)
	}
	table.Append(data.With("file_path", "file:"+local))
	s := open(t, "storage: {endpoint: %q}", serve(t, laketest.S3Handler(table.Store).ServeHTTP))
	if _, err := s.Audit(t.Context(), table.MetadataLocation, true); !errors.Is(err, store.ErrNoStore) {
		t.Error(err)
	}
}

func TestAMovedTableMayKeepItsMetadataInADeeperFolder(t *testing.T) {
	laketest.NoCloud(t)
	dir := t.TempDir()
	table := laketest.New(t, 2, "id long")
	table.Put = func(uri string, data []byte) {
		file := dir + strings.TrimPrefix(uri, "s3://lake/t")
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, data, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	data := table.Data(`{"id":1}`)
	table.Meta["location"] = "s3://lake/t/_iceberg"
	table.Commit(laketest.Commit{
		Add: []*laketest.File{data}, EditTable: func(meta laketest.Object) { meta["location"] = "s3://lake/t" },
	})
	file := dir + "/_iceberg/metadata/v1.metadata.json"
	if err := os.Rename(dir+strings.TrimPrefix(table.MetadataLocation, "s3://lake/t"), file); err != nil {
		t.Fatal(err)
	}
	wantSound(t, open(t, "moved: true"), file)
}

func TestOwnKeysGoToTheCatalogsEndpointUnlessTheUserHasOne(t *testing.T) {
	table, _ := laketest.Sample(t)
	files := serve(t, laketest.S3Handler(table.Store).ServeHTTP)
	for named, inEnvironment := range map[string]string{files: "", "http://127.0.0.1:9": files} {
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"metadata-location":%q,"config":{"s3.endpoint":%q,"s3.region":"r"}}`,
				table.MetadataLocation, named)
		})
		t.Setenv("AWS_ENDPOINT_URL", inEnvironment)
		wantSound(t, open(t, "{catalog: {uri: %q}, storage: {access-key: own, secret-key: own}}", address),
			"sales.orders")
	}
}
