package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/icetrial/icetrial/internal/catalog"
)

// Namespace is one namespace of a catalog.
type Namespace struct {
	catalog Catalog
	config  map[string]string
	levels  []string
	// all is the path of the catalog's namespaces, and path is this one's.
	all, path string
}

func (n *Namespace) table(name string) string { return n.path + "/tables/" + escape(name) }

// Create makes the namespace, with its tables to go under location. Polaris allows a namespace only right below one of
// its warehouse's folders, and Horizon takes none, so a catalog that refuses is left to choose.
func (n *Namespace) Create(ctx context.Context, location string) error {
	create := func(properties map[string]string) error {
		return n.catalog.call(ctx, http.MethodPost, n.all,
			map[string]any{"namespace": n.levels, "properties": properties}, nil)
	}
	err := create(map[string]string{"location": location})
	if Declined(err) && create(map[string]string{}) == nil {
		return nil
	}
	return err
}

// Tables returns the names of the tables, from every page.
func (n *Namespace) Tables(ctx context.Context) ([]string, error) {
	return n.list(ctx, n.path+"/tables?", "tables")
}

// Namespaces implements catalog.Reader.
func (c Catalog) Namespaces(ctx context.Context, parent []string) ([]string, error) {
	n, err := c.Namespace(ctx, parent...)
	if err != nil {
		return nil, err
	}
	address := n.all + "?"
	if len(parent) > 0 {
		address += "parent=" + strings.TrimPrefix(n.path, n.all+"/") + "&"
	}
	return n.list(ctx, address, "namespaces")
}

// list follows the pages of tables or of namespaces. The address is ready to take another parameter.
func (n *Namespace) list(ctx context.Context, address, what string) ([]string, error) {
	var names []string
	for query, seen := "", map[string]bool{}; !seen[query]; {
		seen[query] = true
		var page struct {
			Next        string `json:"next-page-token"`
			Identifiers []struct{ Name string }
			Namespaces  [][]string
		}
		var reply json.RawMessage
		err := n.catalog.call(ctx, http.MethodGet, strings.TrimRight(address+query, "?&"), nil, &reply)
		if notFound(err) {
			return nil, fmt.Errorf("%w: the catalog at %s has no namespace %s",
				ErrNoTable, n.catalog.URL, Join(n.levels))
		} else if err != nil {
			return nil, needing(err, "the right to list the "+what+" of "+cmp.Or(Join(n.levels), "the catalog"))
		}
		err = catalog.CheckReply(reply, "identifiers", "namespaces", "next-page-token")
		if err = cmp.Or(err, json.Unmarshal(reply, &page)); err != nil {
			return nil, fmt.Errorf("the catalog at %s gives a page of %s that is no list: %w", n.catalog.URL, what, err)
		}
		for _, table := range page.Identifiers {
			names = append(names, table.Name)
		}
		for _, levels := range page.Namespaces {
			// A catalog with one level may ignore the parent.
			if len(levels) == len(n.levels)+1 {
				names = append(names, levels[len(n.levels)])
			}
		}
		if page.Next == "" {
			return names, nil
		}
		query = "pageToken=" + url.QueryEscape(page.Next)
	}
	return nil, fmt.Errorf("the catalog at %s lists the same page of %s again and again", n.catalog.URL, what)
}

// CreateTable makes an empty v2 table with the schema's fields, given as the spec writes them.
func (n *Namespace) CreateTable(ctx context.Context, table, location string, fields []map[string]any) error {
	request := creation(table, 2, fields)
	request["location"] = location
	return n.catalog.call(ctx, http.MethodPost, n.path+"/tables", request, nil)
}

// Register makes a table of a metadata file.
func (n *Namespace) Register(ctx context.Context, table, metadataLocation string) error {
	return n.catalog.call(ctx, http.MethodPost, n.path+"/register",
		map[string]string{"name": table, "metadata-location": metadataLocation}, nil)
}

// Tag gives a snapshot a name.
func (n *Namespace) Tag(ctx context.Context, table, name string, snapshot int64) error {
	update := map[string]any{"action": "set-snapshot-ref", "ref-name": name, "type": "tag", "snapshot-id": snapshot}
	return n.Update(ctx, table, update)
}

// Update commits one change to a table, given as the spec writes it.
func (n *Namespace) Update(ctx context.Context, table string, update map[string]any) error {
	commit := map[string]any{"requirements": []any{}, "updates": []any{update}}
	return n.catalog.call(ctx, http.MethodPost, n.table(table), commit, nil)
}

// ErrDroppedSoftly means that a namespace lists no tables any more, and that the catalog still takes it to hold some.
var ErrDroppedSoftly = errors.New("the catalog keeps dropped tables for a while")

// Drop removes the namespace and its tables. It never purges, since tables may share their files.
func (n *Namespace) Drop(ctx context.Context) error {
	tables, err := n.Tables(ctx)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(4)
	for _, table := range tables {
		group.Go(func() error { return n.DropTable(ctx, table, false) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	err = n.catalog.call(ctx, http.MethodDelete, n.path, nil, nil)
	if r := new(refusal); errors.As(err, &r) && r.status == http.StatusConflict {
		if left, err := n.Tables(ctx); err == nil && len(left) == 0 {
			return ErrDroppedSoftly
		}
	}
	return err
}
