package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/catalog"
	"github.com/icetrial/icetrial/internal/catalog/rest"
	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/store"
)

// Found is a table in the source.
type Found struct {
	// Metadata is its current metadata file, and Files serves that and all that it names.
	Metadata string
	Files    lake.Store
	// inCatalog is set when a catalog named the file, and not the user.
	inCatalog bool
	// table is nil if the metadata file is missing or broken, and unreadable then says how.
	table      *lake.Table
	unreadable error
}

// Table returns the metadata file as it was found. An error is lake.ErrUnreadable, and may count as a finding.
func (f Found) Table() (*lake.Table, error) { return f.table, f.unreadable }

// Find resolves NAMESPACE.TABLE, or the URI or path of a metadata file.
func (s *Source) Find(ctx context.Context, target string) (Found, error) {
	info, statErr := os.Stat(target)
	isPath := strings.ContainsAny(target, `/\`) && !strings.Contains(target, `"`)
	switch {
	case statErr == nil && info.IsDir():
		return Found{}, fmt.Errorf("%w: %s is a folder; give the table's current metadata file",
			catalog.ErrNoTable, target)
	case statErr == nil || isPath || strings.HasSuffix(target, ".metadata.json"):
		return s.find(ctx, target, s.atFile)
	}
	return s.find(ctx, target, s.inCatalog)
}

func (s *Source) find(ctx context.Context, name string, locate locator) (Found, error) {
	found, remote, err := locate(ctx, name)
	if err != nil {
		return Found{}, err
	}
	files := newPlaces(found, s.config.Map, remote)
	found.Files = files.through(files.moves)
	t, err := lake.Load(ctx, found.Files, found.Metadata)
	if errors.Is(err, lake.ErrUnreadable) {
		found.unreadable = err
		return found, nil
	} else if err != nil {
		return Found{}, err
	}
	moves := files.moves
	if s.config.Moved {
		moves = files.withMove(t)
	} else if err := files.checkNotMoved(ctx, t, s.config.Storage != config.Storage{}); err != nil {
		return Found{}, err
	}
	if folder, _ := moves.Resolve(t.Location); !samePlace(folder, t.Location) {
		files.unmoved = outsideMoves{files.unmoved}
	}
	found.Files = files.through(moves)
	found.table = t.On(found.Files)
	return found, nil
}

// A locator returns a table without its Files, and the object stores as they are to be reached for it.
type locator func(ctx context.Context, name string) (Found, lake.Store, error)

func (s *Source) atFile(_ context.Context, name string) (Found, lake.Store, error) {
	return Found{Metadata: name}, s.remote, nil
}

func (s *Source) inCatalog(ctx context.Context, name string) (Found, lake.Store, error) {
	if s.catalog == nil {
		const format = "%w: %s is not a file, and no catalog is given; add --catalog or --config"
		return Found{}, nil, fmt.Errorf(format, catalog.ErrNoTable, name)
	}
	parts, err := rest.Split(name)
	if err != nil {
		return Found{}, nil, err
	}
	levels, table := parts[:len(parts)-1], parts[len(parts)-1]
	client, isREST := s.catalog.(rest.Catalog)
	if !isREST {
		location, err := s.catalog.Locate(ctx, levels, table)
		return Found{Metadata: location, inCatalog: true}, s.remote, err
	}
	namespace, err := client.Namespace(ctx, levels...)
	if err != nil {
		return Found{}, nil, err
	}
	asking := rest.Asking{Access: !s.stores.OwnCredentials}
	loaded, err := namespace.LoadAsking(ctx, table, asking)
	if err != nil {
		return Found{}, nil, err
	}
	found, settings := Found{Metadata: loaded.File, inCatalog: true}, s.stores
	// Tables share the user's own sign-in, unless the catalog has a say in how their files are reached.
	if settings.OwnCredentials && !slices.ContainsFunc(namespace.Grants(table, loaded), store.Grant.SaysHow) {
		return found, s.remote, nil
	}
	settings.Grants = namespace.Renewing(table, loaded, asking)
	return found, store.NewRemote(settings), nil
}

// Audit finds a table and audits it. A missing metadata file is a finding if a catalog named it.
func (s *Source) Audit(ctx context.Context, target string, deep bool) (audit.Result, error) {
	found, err := s.Find(ctx, target)
	switch {
	case err != nil:
		return audit.Result{}, err
	case found.inCatalog:
		return audit.Current(ctx, found.Files, found.Metadata, deep)
	}
	return audit.Location(ctx, found.Files, found.Metadata, deep)
}

// Load reads the current metadata of one of an inventory's tables, and returns the store that serves its files.
func (s *Source) Load(ctx context.Context, name string) (*lake.Table, lake.Store, error) {
	locate := s.inCatalog
	if inventory.IsFile(name) {
		locate = s.atFile
	}
	found, err := s.find(ctx, name, locate)
	if err != nil {
		return nil, nil, err
	}
	t, err := found.Table()
	if errors.Is(err, fs.ErrNotExist) && !found.inCatalog {
		err = fmt.Errorf("%w: there is no file %s", catalog.ErrNoTable, name)
	}
	return t, found.Files, err
}
