// Package vendortest plays the REST catalogs that cannot be started, in front of a real catalog and a real store.
// Vendors is the table of what each does. A pass here shows that icetrial copes with that table, and no more.
package vendortest

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/icetrial/icetrial/internal/stack"
)

// Object is a JSON object.
type Object = map[string]any

// The user's own credentials.
const (
	Secret    = "the-client-secret"
	accessKey = "the-access-key"
)

// Front is a vendor's catalog and its store.
type Front struct {
	Vendor
	tb             testing.TB
	real           *stack.Stack
	catalog, store *httptest.Server

	// mu is held while a behaviour plays.
	mu sync.Mutex
	// tokens counts the uses of each, and grants gives each vended key or token its folder.
	tokens  map[string]int
	grants  map[string]string
	asked   int
	changes []string
	// upgraded holds the paths of the tables that have been.
	upgraded map[string]bool
}

// Exchange is a request to the catalog, and the answer to it.
type Exchange struct {
	*http.Request
	// Call is the method and the path after the prefix, with * for each name, as in "GET /namespaces/*/tables/*".
	Call string
	// Path has the names.
	Path       string
	Raw        []byte
	Sent, Back Object
	// Status is 0 until there is an answer.
	Status int
	header http.Header
}

// The calls that behaviours look for.
const (
	Create = "POST /namespaces/*/tables"
	List   = "GET /namespaces/*/tables"
	Load   = "GET /namespaces/*/tables/*"
	Commit = "POST /namespaces/*/tables/*"
	Drop   = "DELETE /namespaces/*/tables/*"
)

// Refuse answers with an error in the specification's form.
func (x *Exchange) Refuse(status int, kind, message string) {
	x.Status, x.Back = status, Object{"error": Object{"message": message, "type": kind, "code": status}}
}

// Metadata returns the table's in the answer, or nil.
func (x *Exchange) Metadata() Object {
	metadata, _ := x.Back["metadata"].(Object)
	return metadata
}

// Updates returns those of a commit.
func (x *Exchange) Updates() (updates []Object) {
	items, _ := x.Sent["updates"].([]any)
	for _, item := range items {
		if update, ok := item.(Object); ok {
			updates = append(updates, update)
		}
	}
	return updates
}

// Start plays a vendor, and any further behaviours, until the test ends.
func Start(tb testing.TB, real *stack.Stack, v Vendor, more ...Behaviour) *Front {
	v.Behaviours = slices.Concat(v.Behaviours, more)
	f := &Front{
		Vendor:   v,
		tb:       tb,
		real:     real,
		tokens:   map[string]int{},
		grants:   map[string]string{},
		upgraded: map[string]bool{},
	}
	f.catalog = httptest.NewUnstartedServer(http.HandlerFunc(f.serveCatalog))
	f.catalog.Config.ErrorLog = log.New(io.Discard, "", 0)
	f.catalog.StartTLS()
	f.store = httptest.NewServer(http.HandlerFunc(f.serveStore))
	tb.Cleanup(func() { f.catalog.Close(); f.store.Close() })
	f.check(real.Store.Client.MakeBucket(tb.Context(), InStore(v.Warehouse)))
	return f
}

// InStore returns where the real store has a file.
func InStore(uri string) string { return strings.Replace(uri, "gs://", "s3://", 1) }

func (f *Front) check(err error) {
	if err != nil {
		f.tb.Error(err)
	}
}

var host = regexp.MustCompile(`https://[^/]+`)

// Inventory returns the vendor's source section, with the front in place of each host.
func (f *Front) Inventory() string { return host.ReplaceAllString(f.Source, f.catalog.URL) }

// Environment returns the variables of a user who is signed in. With them, no SDK looks for a host of its own.
func (f *Front) Environment() []string {
	save := func(name string, data []byte) string {
		path := filepath.Join(f.tb.TempDir(), name)
		f.check(os.WriteFile(path, data, 0o600))
		return path
	}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	f.check(err)
	account, _ := json.Marshal(Object{
		"type":         "service_account",
		"client_email": "icetrial@example.com",
		"token_uri":    f.catalog.URL + googleTokens,
		"private_key": string(
			pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}),
		),
	})
	// Only Amazon's catalogs leave the store to the user's own keys and endpoint.
	keys := []string{"AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=", "AWS_ENDPOINT_URL=http://127.0.0.1:9"}
	if strings.Contains(f.Source, "sigv4") {
		keys = []string{
			"AWS_ACCESS_KEY_ID=" + accessKey,
			"AWS_SECRET_ACCESS_KEY=" + Secret,
			"AWS_ENDPOINT_URL=" + f.store.URL,
		}
	}
	return append(
		keys,
		"SECRET="+Secret,
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE="+os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE="+os.DevNull,
		"STORAGE_EMULATOR_HOST="+f.store.URL,
		"GOOGLE_APPLICATION_CREDENTIALS="+save("google.json", account),
		"SSL_CERT_FILE="+save(
			"ca.pem",
			pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: f.catalog.Certificate().Raw}),
		),
	)
}

// Store returns the section of a config file for a run whose keys open all of the store.
func (f *Front) Store(prefix string) string {
	bucket := strings.Split(f.Warehouse, "/")[2]
	if strings.HasSuffix(bucket, "--table-s3") {
		bucket = f.real.Store.Bucket
	}
	const format = "{endpoint: %q, region: %s, bucket: %s, prefix: %s, access-key: %s, secret-key: %s}"
	return fmt.Sprintf(format, f.store.URL, region, bucket, prefix, accessKey, Secret)
}

// Changes returns each request that could change the catalog or the store, as "METHOD PATH".
func (f *Front) Changes() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.changes)
}

func (f *Front) note(method, path string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if method != http.MethodGet && method != http.MethodHead {
		f.changes = append(f.changes, method+" "+path)
	}
}

func decode(data []byte) (object Object) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	_ = decoder.Decode(&object) // a form, or no body at all
	return object
}

var names = regexp.MustCompile(`/(namespaces|tables)/[^/]+`)

func (f *Front) serveCatalog(w http.ResponseWriter, r *http.Request) {
	x := &Exchange{Request: r, header: w.Header()}
	x.Raw, _ = io.ReadAll(r.Body)
	path, prefixed := strings.CutPrefix(r.URL.EscapedPath(), f.Path+"/v1/"+f.Prefix)
	x.Path, x.Call, x.Sent = path, r.Method+" "+names.ReplaceAllString(path, "/$1/*"), decode(x.Raw)
	f.play(x, func(b Behaviour) func(*Front, *Exchange) { return b.Before }, func() bool { return x.Status == 0 })
	switch {
	case x.Status != 0:
		if prefixed {
			f.note(r.Method, path)
		}
	case path == f.Path+"/v1/config" && r.URL.Query().Get("warehouse") != "":
		x.Status, x.Back = http.StatusOK, Object{"defaults": Object{}, "overrides": Object{"prefix": f.Prefix}}
	case !prefixed:
		x.Status = http.StatusNotFound
	default:
		f.note(r.Method, path)
		f.forward(x)
		f.play(x, func(b Behaviour) func(*Front, *Exchange) { return b.After },
			func() bool { return x.Status == http.StatusOK })
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(x.Status)
	if x.Back != nil {
		_ = json.NewEncoder(w).Encode(x.Back) // the client may have gone
	}
}

func (f *Front) play(x *Exchange, part func(Behaviour) func(*Front, *Exchange), applies func() bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, b := range f.Behaviours {
		if part(b) != nil && applies() {
			part(b)(f, x)
		}
	}
}

// forward has the real catalog answer. A table that has no location by now gets one in the vendor's warehouse.
func (f *Front) forward(x *Exchange) {
	if x.Call == Create && x.Sent["location"] == nil {
		x.Sent["location"] = f.Warehouse + "/" + strings.Split(x.Path, "/")[2] + "/" + x.Sent["name"].(string)
	}
	var body []byte
	if x.Sent != nil {
		body, _ = json.Marshal(x.Sent) // it came from JSON
	}
	address := f.real.Catalog.URL + "/v1" + x.Path + "?" + x.URL.RawQuery
	request, err := http.NewRequestWithContext(f.tb.Context(), x.Method, address, bytes.NewReader(body))
	f.check(err)
	response, err := f.real.Catalog.Transport.RoundTrip(request)
	if err != nil {
		x.Refuse(http.StatusBadGateway, "ServiceFailureException", err.Error())
		return
	}
	defer func() { _ = response.Body.Close() }()
	data, _ := io.ReadAll(response.Body)
	x.Status, x.Back = response.StatusCode, decode(data)
}
