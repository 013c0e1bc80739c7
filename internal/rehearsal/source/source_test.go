package source

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/catalog/rest"
	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/store"
)

func s3At(endpoint string) config.Storage {
	return config.Storage{AWS: config.AWS{Endpoint: endpoint, Region: "here"}}
}

func TestTablesAreFoundAndNothingButReadsIsSent(t *testing.T) {
	laketest.NoCloud(t)
	table, _ := laketest.Sample(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			t.Errorf("the source received a %s", r.Method)
		}
		switch r.URL.RequestURI() {
		case "/v1/config":
			_, _ = fmt.Fprint(w, `{}`)
		case "/v1/namespaces/sales/tables":
			_, _ = fmt.Fprint(w, `{"identifiers":[{"name":"day.2"},{"name":"orders"}],"next-page-token":"2"}`)
		case "/v1/namespaces/sales/tables?pageToken=2":
			_, _ = fmt.Fprint(w, `{"identifiers":[{"name":"day/1"}]}`)
		case "/v1/namespaces/sales/tables/day.2?snapshots=refs":
			_, _ = fmt.Fprintf(w, `{"metadata-location":%q}`, table.MetadataLocation)
		case "/v1/namespaces/sales/tables/orders?snapshots=refs":
			_, _ = fmt.Fprint(w, `{"metadata-location":"hdfs://old/orders.metadata.json"}`)
		default:
			laketest.S3Handler(table.Store).ServeHTTP(w, r)
		}
	}))
	defer server.Close()
	s, err := Open(config.Source{Catalog: &config.Catalog{URL: server.URL}, Storage: s3At(server.URL)})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	names, err := s.Names(t.Context(), []string{"sales.day*", `"sales"."day/1"`})
	if !slices.Equal(names, []string{`sales."day.2"`, "sales.day/1"}) {
		t.Fatalf("%q, %v", names, err)
	}
	if _, err := s.Names(t.Context(), []string{"sales.x*"}); !errors.Is(err, rest.ErrNoTable) {
		t.Errorf("a pattern that matches nothing: %v", err)
	}
	local := filepath.Join(t.TempDir(), "v1.metadata.json")
	if err := os.WriteFile(local, table.Store.Get(table.MetadataLocation), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{names[0], table.MetadataLocation, local} {
		if loaded, _, err := s.Load(t.Context(), name); err != nil || loaded.UUID != table.Load().UUID {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, _, err := s.Load(t.Context(), "sales.orders"); !errors.Is(err, store.ErrNoStore) ||
		!strings.Contains(err.Error(), "map under source") {
		t.Errorf("a catalog that names a file in HDFS: %v", err)
	}
	for _, method := range []string{http.MethodPut, http.MethodPost, http.MethodDelete} {
		request, _ := http.NewRequestWithContext(t.Context(), method, server.URL+"/v1/namespaces", nil)
		if response, err := s.guard.RoundTrip(request); err == nil {
			t.Errorf("a %s was sent", method)
			_ = response.Body.Close()
		}
	}
}

func TestNoEngineMayBePointedElsewhere(t *testing.T) {
	source := config.Source{Storage: s3At("https://s3.example"), Secrets: []string{"the-secret"}}
	check := func(engine config.Engine) error {
		engine.Errorf = fmt.Errorf
		return CheckIsolation(config.File{}, map[string]config.Engine{"e": engine}, source)
	}
	for setting, refused := range map[string]bool{
		"spark.sql.catalog.iceberg.uri=x": true, "spark.hadoop.fs.s3a.endpoint=x": true, "spark.jars=x": true, "spark.sql.defaultCatalog=x": true,
		"iceberg.rest-catalog.uri=x": true, "s3_endpoint=x": true, "S3.ENDPOINT=x": true, "py-io-impl=x": true, "http_proxy=x": true, "uri=x": true,
		"note=s3.example": true, "note=the-secret": true, "note=ftp://elsewhere.example": true,
		"spark.sql.extensions=x": false, "spark.driver.extraJavaOptions=x": false,
		"spark.sql.shuffle.partitions=4": false, "spark.sql.iceberg.vectorization.enabled=false": false, "iceberg.max-partitions-per-writer=9": false, "threads=2": false,
	} {
		key, value, _ := strings.Cut(setting, "=")
		err := check(config.Engine{Settings: map[string]string{key: value}})
		loads := LoadsCode(config.Engine{Settings: map[string]string{key: value}})
		if !refused && loads != strings.Contains(key, ".ext") {
			t.Errorf("%s needs a sandbox: %t", setting, loads)
		}
		if (err != nil) != refused ||
			(refused && strings.Contains(err.Error(), "the-secret")) {
			t.Errorf("%s: %v", setting, err)
		}
	}
	if check(config.Engine{Address: "engine.example:1"}) == nil ||
		CheckIsolation(config.File{Store: &config.Store{}}, nil, source) == nil {
		t.Error("an attached engine or store was accepted")
	}
}
