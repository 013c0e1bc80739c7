// Package site is the run's own corner of the catalog and the store: one
// namespace and one prefix, made for the run. It touches nothing else, but for the
// folders that a catalog chooses for the run's tables.
package site

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/icetrial/icetrial/internal/catalog/rest"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/stack"
)

// Site is a namespace and a prefix on a running stack.
type Site struct {
	stack     *stack.Stack
	namespace string
	// catalog is nil unless the catalog is REST.
	catalog *rest.Namespace
	store   lake.Store
	// catalogPlaces is set if the catalog chooses the tables' folders. folders then holds them, by table.
	catalogPlaces bool
	folders       sync.Map
	// takesNoFolder is set if it refuses to be asked for one.
	takesNoFolder bool
}

// Open creates the namespace.
func Open(ctx context.Context, s *stack.Stack, namespace string) (*Site, error) {
	site := &Site{stack: s, namespace: namespace, store: s.Store.Client}
	var err error
	if direct := s.Catalog.Direct; direct != nil {
		err = direct.CreateNamespace(ctx, namespace, site.Location(""))
	} else if site.catalog, err = s.Catalog.Namespace(ctx, namespace); err == nil {
		err = site.catalog.Create(ctx, site.Location(""))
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

// Location returns the folder of one of the run's tables. It is empty until the table is made, if the catalog takes
// none.
func (s *Site) Location(table string) string {
	if folder, ok := s.folders.Load(table); ok {
		return folder.(string)
	} else if s.takesNoFolder && table != "" {
		return ""
	}
	return strings.TrimSuffix(s.stack.Store.Location()+"/"+s.namespace+"/"+table, "/")
}

// holds reports whether a file lies below the run's prefix, or in a folder that the catalog chose for one of its
// tables.
func (s *Site) holds(uri string) bool {
	held := s.inPrefix(uri)
	s.folders.Range(func(_, folder any) bool {
		held = held || strings.HasPrefix(uri, folder.(string)+"/")
		return !held
	})
	return held
}

func (s *Site) inPrefix(uri string) bool { return strings.HasPrefix(uri, s.Location("")+"/") }

// Healthy returns nil if the store and the catalog both answer now.
func (s *Site) Healthy(ctx context.Context) error { return s.stack.Healthy(ctx) }

// Pointer returns a table's metadata file, or "" if there is no such table.
func (s *Site) Pointer(ctx context.Context, table string) (string, error) {
	var t rest.Table
	var err error
	if direct := s.stack.Catalog.Direct; direct != nil {
		t.File, err = direct.Locate(ctx, s.Namespace(), table)
	} else {
		t, err = s.catalog.Load(ctx, table)
	}
	if errors.Is(err, rest.ErrNoTable) {
		return "", nil
	}
	if s.catalogPlaces {
		if folder, _ := t.Head(); folder != "" {
			s.folders.Store(table, folder)
		}
	}
	return t.File, err
}

var errOnlyREST = errors.New("only engines make tables in a catalog that is not REST")

// Register makes a table of a metadata file.
func (s *Site) Register(ctx context.Context, table, metadataLocation string) error {
	if s.catalog == nil {
		return errOnlyREST
	}
	return s.catalog.Register(ctx, table, metadataLocation)
}

// CreateTable makes an empty table with no engine's help.
func (s *Site) CreateTable(ctx context.Context, table string, fields []map[string]any) error {
	if s.catalog == nil {
		return errOnlyREST
	}
	if s.takesNoFolder {
		return s.catalog.CreateAnywhere(ctx, table, 2, fields)
	}
	return s.catalog.CreateTable(ctx, table, s.Location(table), fields)
}

// Put writes a file below the run's prefix.
func (s *Site) Put(ctx context.Context, uri string, data []byte) error {
	if !s.holds(uri) {
		return fmt.Errorf("%s is outside the run's prefix", uri)
	}
	return s.stack.Store.Client.Put(ctx, uri, bytes.NewReader(data), int64(len(data)))
}

// Remove takes the namespace out of an attached catalog, and the prefix out of
// an attached store. What the run started itself vanishes with the stack.
// The error is rest.ErrDroppedSoftly if nothing stays but the empty namespace.
func (s *Site) Remove(ctx context.Context) error {
	var dropErr, removeErr error
	if s.stack.Catalog.Attached {
		removeErr = s.removeElsewhere(ctx)
		dropErr = s.catalog.Drop(ctx)
	}
	if s.stack.Store.Attached {
		removeErr = errors.Join(removeErr, s.stack.Store.Client.RemoveAll(ctx, s.Location("")+"/"))
	}
	if errors.Is(dropErr, rest.ErrDroppedSoftly) && removeErr == nil {
		return fmt.Errorf("%w, so the empty namespace %s stays until you drop it", dropErr, s.namespace)
	}
	if err := errors.Join(dropErr, removeErr); err != nil {
		return fmt.Errorf("cannot remove namespace %s and %s/, so remove them by hand: %v",
			s.namespace, s.Location(""), err)
	}
	return nil
}
