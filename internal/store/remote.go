package store

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/icetrial/icetrial/internal/secret"
)

// Settings say how to reach each vendor's store.
type Settings struct {
	AWS   AWS
	GCS   GCS
	Azure Azure
	// Transport must not decompress, since an object that is stored compressed has to arrive as it is stored.
	Transport http.RoundTripper
	// Secrets receives every credential that is obtained.
	Secrets *secret.Set
	// Grants asks a catalog for the credentials that it vends. It may be nil.
	Grants func(context.Context) ([]Grant, error)
}

// Grant holds a catalog's credentials for the URIs that start with Prefix, as Iceberg's FileIO properties.
type Grant struct {
	Prefix string            `json:"prefix"`
	Config map[string]string `json:"config"`
}

// Remote is a Store that reads from the object store which each URI's scheme names.
// When a store refuses its credentials, it obtains them anew and tries once more.
type Remote struct {
	settings Settings

	mu sync.Mutex
	// clients is nil until grants has been fetched.
	clients map[string]objectStore
	grants  []Grant
}

// NewRemote sends nothing, and looks for a vendor's credentials only when a URI needs them.
func NewRemote(s Settings) *Remote {
	s.Transport = LimitSilence(cmp.Or(s.Transport, http.DefaultTransport))
	return &Remote{settings: s}
}

// checkVendor treats a bare path as a missing file, since no object store can hold it.
func checkVendor(uri string, served ...string) error {
	switch vendor := Vendor(uri); {
	case slices.Contains(served, vendor):
		return nil
	case vendor == VendorLocal && !strings.HasPrefix(uri, "file:"):
		return fmt.Errorf("not a full URI: %w", fs.ErrNotExist)
	}
	return NoStore(uri)
}

// client returns the client for a URI. If that is the stale one, all credentials are obtained anew.
func (r *Remote) client(ctx context.Context, uri string, stale objectStore) (_ objectStore, err error) {
	if err := checkVendor(uri, VendorS3, VendorGCS, VendorAzure); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.clients == nil || slices.Contains(slices.Collect(maps.Values(r.clients)), stale) {
		if r.settings.Grants != nil {
			if r.grants, err = r.settings.Grants(ctx); err != nil {
				return nil, failure(ctx, uri, 0, "", err)
			}
		}
		r.clients = map[string]objectStore{}
	}
	var grant Grant
	for _, g := range r.grants {
		if strings.HasPrefix(uri, g.Prefix) && len(g.Prefix) >= len(grant.Prefix) {
			grant = g
		}
	}
	_, host, _ := splitAzure(uri)
	key := Vendor(uri) + " " + host + " " + grant.Prefix
	if r.clients[key] == nil {
		client, err := r.settings.with(grant.Config, host).newClient(ctx, Vendor(uri), host)
		if err != nil {
			return nil, failure(ctx, uri, 0, "", err)
		}
		r.clients[key] = client
	}
	return r.clients[key], nil
}

func (s Settings) newClient(ctx context.Context, vendor, host string) (objectStore, error) {
	switch vendor {
	case VendorGCS:
		return s.GCS.newClient(ctx, s.Transport, s.Secrets)
	case VendorAzure:
		return s.Azure.newClient(host, s.Transport, s.Secrets)
	}
	return s.AWS.newS3(ctx, s.Transport, s.Secrets)
}

// with applies a grant. An endpoint that the user gave comes first, as the catalog's may be one that only it can reach.
func (s Settings) with(config map[string]string, azureHost string) Settings {
	for name, value := range config {
		s.Secrets.Add(secret.In(name, value)...)
	}
	if config["s3.access-key-id"] != "" {
		s.AWS.AccessKey, s.AWS.SecretKey = config["s3.access-key-id"], config["s3.secret-access-key"]
		s.AWS.SessionToken = config["s3.session-token"]
		s.AWS.Endpoint = cmp.Or(s.AWS.Endpoint, config["s3.endpoint"])
		s.AWS.Region = cmp.Or(s.AWS.Region, config["s3.region"], config["client.region"])
	}
	if token := config["gcs.oauth2.token"]; token != "" {
		s.GCS.Token, s.GCS.Endpoint = token, cmp.Or(s.GCS.Endpoint, config["gcs.service.host"])
	}
	account, _, _ := strings.Cut(azureHost, ".")
	s.Azure.SASToken = cmp.Or(config["adls.sas-token."+azureHost], config["adls.sas-token."+account], s.Azure.SASToken)
	return s
}

// renewing makes a request, and makes it again with new credentials if it is refused.
func (r *Remote) renewing(ctx context.Context, uri string, request func(objectStore) error) error {
	client, err := r.client(ctx, uri, nil)
	if err != nil {
		return err
	}
	if err := request(client); !IsRefusal(err) {
		return err
	}
	if client, err = r.client(ctx, uri, client); err != nil {
		return err
	}
	return request(client)
}

func (r *Remote) get(ctx context.Context, uri string, part *span) (body io.ReadCloser, info Info, err error) {
	err = r.renewing(ctx, uri, func(client objectStore) (err error) {
		body, info, err = client.get(ctx, uri, part)
		return err
	})
	return body, info, err
}

// Open implements Store.
func (r *Remote) Open(ctx context.Context, uri string) (File, error) { return openObject(ctx, r, uri) }

// Stat implements Store.
func (r *Remote) Stat(ctx context.Context, uri string) (info Info, err error) {
	err = r.renewing(ctx, uri, func(client objectStore) (err error) {
		info, err = client.Stat(ctx, uri)
		return err
	})
	return info, err
}

// List implements Store. It is not tried again, since visit would see files twice.
func (r *Remote) List(ctx context.Context, prefix string, visit func(Info) error) error {
	client, err := r.client(ctx, prefix, nil)
	if err != nil {
		return err
	}
	return client.List(ctx, prefix, visit)
}
