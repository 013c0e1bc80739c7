// Package source reaches a team's real tables. Nothing that it hands out can write, and below that, its HTTP
// connections to stores and REST catalogs refuse every request that could. The one exception is a ScratchTable.
package source

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/icetrial/icetrial/internal/catalog"
	"github.com/icetrial/icetrial/internal/catalog/glue"
	"github.com/icetrial/icetrial/internal/catalog/hive"
	"github.com/icetrial/icetrial/internal/catalog/rest"
	"github.com/icetrial/icetrial/internal/catalog/sql"
	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/secret"
	"github.com/icetrial/icetrial/internal/store"
)

// Source is a catalog, if there is one, and the stores.
type Source struct {
	config  config.Source
	secrets secret.Set
	// catalog is nil when tables are named by their metadata files.
	catalog catalog.Reader
	// guard is set for a REST catalog.
	guard  *readOnly
	stores store.Settings
	// unguarded reaches the stores for a scratch table.
	unguarded  http.RoundTripper
	remote     lake.Store
	transports []*http.Transport
}

// readOnly lets only requests that read through.
type readOnly struct {
	next http.RoundTripper
	// ours is the version that the server gave, if it is icetrial's own catalog.
	ours atomic.Value
}

func (r *readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if !rest.OnlyReads(request) {
		return nil, fmt.Errorf("the source is read-only, so a %s request was not sent", request.Method)
	}
	response, err := r.next.RoundTrip(request)
	if err == nil {
		r.ours.Store(response.Header.Get("Icetrial-Catalog"))
	}
	return response, err
}

// Open prepares the clients. It sends nothing.
func Open(c config.Source) (*Source, error) {
	s := &Source{config: c}
	s.secrets.Add(c.Secrets...)
	s.unguarded = s.newTransport(c.Storage.TLS)
	s.stores = store.Settings{
		AWS: store.AWS(c.Storage.AWS), GCS: store.GCS(c.Storage.GCS), Azure: store.Azure(c.Storage.Azure),
		Transport: &readOnly{next: s.unguarded}, Secrets: &s.secrets,
		OwnCredentials: c.Storage.NamesCredentials(),
	}
	if c.Catalog != nil {
		s.catalog = s.connect(*c.Catalog)
		s.stores.Catalog = store.AWS{Region: c.Catalog.Region, Profile: c.Catalog.Profile}
	}
	s.remote = store.NewRemote(s.stores)
	return s, nil
}

func (s *Source) connect(c config.Catalog) catalog.Reader {
	transport := s.newTransport(c.TLS)
	switch c.Type {
	case "glue":
		return glue.Catalog{ID: c.Name, Signer: store.SignerFor(c, s.stores.AWS, transport, &s.secrets)}
	case "hive":
		return hive.Catalog{
			Addresses: strings.Split(strings.ReplaceAll(c.URL, "thrift://", ""), ","),
			TLS:       c.TLS.Client(),
		}
	case "sql":
		return sql.Catalog{URI: c.URL, Name: c.Name}
	}
	client := rest.Connect(c, s.stores.AWS, transport, &s.secrets)
	s.guard = &readOnly{next: client.Transport}
	client.Transport = s.guard
	return client
}

func (s *Source) newTransport(tls *config.TLS) *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig, transport.DisableCompression = tls.Client(), true
	// Many tables are read at once, and a new connection costs more than most requests.
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	s.transports = append(s.transports, transport)
	return transport
}

// Close drops idle connections.
func (s *Source) Close() {
	for _, transport := range s.transports {
		transport.CloseIdleConnections()
	}
}

// Redact hides the source's secrets in text.
func (s *Source) Redact(text string) string { return s.secrets.Redact(text) }

// ForEvidence also hides the catalog's address.
func (s *Source) ForEvidence(text string) string {
	if c := s.config.Catalog; c != nil && c.URL != "" {
		text = strings.NewReplacer(" at "+c.URL, "", c.URL, "CATALOG").Replace(text)
	}
	return s.Redact(text)
}

// Catalog identifies the source's catalog as the results of a run attached to it do.
// The version is set only if it has answered as icetrial's own catalog.
func (s *Source) Catalog() (identity, version string) {
	c := s.config.Catalog
	if c == nil {
		return "", ""
	}
	if s.guard == nil {
		// A password may change while the catalog stays the same.
		address := s.Redact(c.URL)
		return rest.Catalog{URL: c.Type + " " + address, Warehouse: c.Region + " " + c.Name}.Identity(), ""
	}
	version, _ = s.guard.ours.Load().(string)
	return rest.Catalog{URL: c.URL, Warehouse: c.Warehouse}.Identity(), version
}
