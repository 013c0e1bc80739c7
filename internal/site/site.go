// Package site is the run's own corner of the catalog and the store: one
// namespace and one prefix, made for the run. It touches nothing else.
package site

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"
	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"

	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/stack"
)

// Site is a namespace and a prefix on a running stack.
type Site struct {
	stack     *stack.Stack
	namespace string
	catalog   *rest.Catalog
	store     lake.Store
	client    *http.Client
	// base is the namespace's URL.
	base string
}

// Open creates the namespace.
func Open(ctx context.Context, s *stack.Stack, namespace string) (*Site, error) {
	site := &Site{stack: s, namespace: namespace, store: lake.S3(s.Store.Client), client: &http.Client{Transport: s.Catalog.Transport}}
	var config struct{ Defaults, Overrides map[string]string }
	address := s.Catalog.URL + "/v1/config"
	if s.Catalog.Warehouse != "" {
		address += "?" + url.Values{"warehouse": {s.Catalog.Warehouse}}.Encode()
	}
	if _, err := site.call(ctx, http.MethodGet, address, nil, &config); err != nil {
		return nil, err
	}
	prefix := config.Defaults["prefix"]
	if override, ok := config.Overrides["prefix"]; ok {
		prefix = override
	}
	// The prefix comes escaped already, and may hold slashes.
	site.base = s.Catalog.URL + "/v1/" + strings.TrimPrefix(strings.Trim(prefix, "/")+"/", "/") + "namespaces/" + url.PathEscape(namespace)
	var err error
	site.catalog, err = rest.NewCatalog(ctx, "icetrial", s.Catalog.URL,
		rest.WithCustomTransport(s.Catalog.Transport), rest.WithWarehouseLocation(s.Catalog.Warehouse))
	if err == nil {
		err = site.catalog.CreateNamespace(ctx, site.Namespace(), iceberg.Properties{"location": site.Location("")})
	}
	if err != nil {
		return nil, fmt.Errorf("cannot create namespace %s: %w", namespace, err)
	}
	return site, nil
}

// Store reads the store.
func (s *Site) Store() lake.Store { return s.store }

// Namespace returns the run's namespace.
func (s *Site) Namespace() []string { return []string{s.namespace} }

// Location returns the folder of one of the run's tables.
func (s *Site) Location(table string) string {
	return strings.TrimSuffix(s.stack.Store.Location()+"/"+s.namespace+"/"+table, "/")
}

// Healthy returns nil if the store and the catalog both answer now.
func (s *Site) Healthy(ctx context.Context) error { return s.stack.Healthy(ctx) }

// Pointer returns a table's metadata file, or "" if there is no such table.
// Like Register it speaks REST itself, because iceberg-go parses the metadata
// in the reply and would turn a damaged table into an error of ours.
func (s *Site) Pointer(ctx context.Context, table string) (string, error) {
	var reply struct {
		Location string `json:"metadata-location"`
	}
	status, err := s.call(ctx, http.MethodGet, s.base+"/tables/"+url.PathEscape(table)+"?snapshots=refs", nil, &reply)
	switch {
	case status == http.StatusNotFound:
		return "", nil
	case err == nil && reply.Location == "":
		return "", errors.New("the catalog does not say where the table's metadata file is")
	}
	return reply.Location, err
}

// Register makes a table of a metadata file.
func (s *Site) Register(ctx context.Context, table, metadataLocation string) error {
	_, err := s.call(ctx, http.MethodPost, s.base+"/register", map[string]string{"name": table, "metadata-location": metadataLocation}, &struct{}{})
	return err
}

func (s *Site) call(ctx context.Context, method, address string, body, reply any) (int, error) {
	var payload []byte
	if body != nil {
		payload, _ = json.Marshal(body)
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(payload))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.client.Do(request)
	if err != nil {
		return 0, fmt.Errorf("the catalog did not answer: %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return response.StatusCode, errors.Join(err, fmt.Errorf("the catalog answered %s: %.300s", response.Status, data))
	}
	return response.StatusCode, json.Unmarshal(data, reply)
}

// Put writes a file below the run's prefix.
func (s *Site) Put(ctx context.Context, uri string, data []byte) error {
	if !strings.HasPrefix(uri, s.Location("")+"/") {
		return fmt.Errorf("%s is outside the run's prefix", uri)
	}
	_, err := s.stack.Store.Client.PutObject(ctx, s.stack.Store.Bucket, s.key(uri), bytes.NewReader(data), int64(len(data)), minio.PutObjectOptions{})
	return err
}

func (s *Site) key(uri string) string {
	return strings.TrimPrefix(uri, "s3://"+s.stack.Store.Bucket+"/")
}

// Remove takes the namespace out of an attached catalog, and the prefix out of
// an attached store. What the run started itself vanishes with the stack.
func (s *Site) Remove(ctx context.Context) error {
	var err error
	if s.stack.Catalog.Attached {
		err = s.dropNamespace(ctx)
	}
	if s.stack.Store.Attached {
		err = errors.Join(err, s.removePrefix(ctx))
	}
	if err != nil {
		return fmt.Errorf("cannot remove namespace %s and %s/, so remove them by hand: %w", s.namespace, s.Location(""), err)
	}
	return nil
}

// dropNamespace never purges, since tables share their files.
func (s *Site) dropNamespace(ctx context.Context) error {
	// Dropping while paging would shift the pages.
	var tables [][]string
	for table, err := range s.catalog.ListTables(ctx, s.Namespace()) {
		if err != nil {
			return err
		}
		tables = append(tables, table)
	}
	var group errgroup.Group
	group.SetLimit(4)
	for _, table := range tables {
		group.Go(func() error {
			if err := s.catalog.DropTable(ctx, table); !errors.Is(err, catalog.ErrNoSuchTable) {
				return err
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return s.catalog.DropNamespace(ctx, s.Namespace())
}

func (s *Site) removePrefix(ctx context.Context) error {
	store := s.stack.Store
	var listErr error
	objects := make(chan minio.ObjectInfo)
	go func() {
		defer close(objects)
		for object := range store.Client.ListObjects(ctx, store.Bucket, minio.ListObjectsOptions{Prefix: s.key(s.Location("")) + "/", Recursive: true}) {
			if listErr = object.Err; listErr != nil {
				return
			}
			objects <- object
		}
	}()
	var err error
	for failure := range store.Client.RemoveObjects(ctx, store.Bucket, objects, minio.RemoveObjectsOptions{}) {
		err = failure.Err
	}
	for range objects { //nolint:revive // lets the lister end if the removal stopped early
	}
	return errors.Join(listErr, err)
}
