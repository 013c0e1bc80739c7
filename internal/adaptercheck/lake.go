package adaptercheck

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"
	"github.com/minio/minio-go/v7"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/stack"
)

// Lake is a namespace and a folder of the check's own, and the front through which the adapter reaches the catalog.
type Lake struct {
	catalog   *rest.Catalog
	store     stack.Store
	namespace string
	hold      atomic.Pointer[hold]
}

// hold keeps the next request for the table "held" waiting.
type hold struct{ arrived, release chan struct{} }

// Front is for stack.Options.
func (l *Lake) Front(c stack.Catalog) http.Handler {
	forward := stack.Forward(c)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/tables/held") {
			if h := l.hold.Swap(nil); h != nil {
				close(h.arrived)
				<-h.release
			}
		}
		forward.ServeHTTP(w, r)
	})
}

// Open makes the namespace in a stack that was started with l.Front.
func (l *Lake) Open(ctx context.Context, running *stack.Stack) (err error) {
	l.store, l.namespace = running.Store, "icetrial_check_"+strings.ToLower(rand.Text()[:10])
	if l.catalog, err = rest.NewCatalog(ctx, "icetrial", running.FrontURL); err == nil {
		err = l.catalog.CreateNamespace(ctx, []string{l.namespace}, nil)
	}
	if err != nil {
		return errors.New(running.Redact("cannot make a namespace: " + err.Error()))
	}
	return nil
}

// Close removes what the checks made, since the catalog and the store may be the team's own.
func (l *Lake) Close(ctx context.Context) error {
	var failures []error
	for id, err := range l.catalog.ListTables(ctx, []string{l.namespace}) {
		if err == nil {
			err = l.catalog.DropTable(ctx, id)
		}
		failures = append(failures, err)
	}
	failures = append(failures, l.catalog.DropNamespace(ctx, []string{l.namespace}))
	files := minio.ListObjectsOptions{Prefix: strings.TrimPrefix(l.store.Prefix+"/"+l.namespace+"/", "/"), Recursive: true}
	for file := range l.store.Client.ListObjects(ctx, l.store.Bucket, files) {
		if file.Err == nil {
			file.Err = l.store.Client.RemoveObject(ctx, l.store.Bucket, file.Key, minio.RemoveObjectOptions{})
		}
		failures = append(failures, file.Err)
	}
	if err := errors.Join(failures...); err != nil {
		return fmt.Errorf("cannot remove the namespace %s and its files: %w", l.namespace, err)
	}
	return nil
}

func (l *Lake) table(name string) table.Table {
	return table.Table{Namespace: []string{l.namespace}, Name: name, Columns: columns, Location: l.store.Location() + "/" + l.namespace + "/" + name}
}

// make creates an empty v2 table with no engine's help.
func (l *Lake) make(ctx context.Context, name string) (table.Table, error) {
	t := l.table(name)
	fields := make([]iceberg.NestedField, len(columns))
	for i, c := range columns {
		field := fmt.Sprintf(`{"id":%d,"name":%q,"type":%q,"required":false}`, i+1, c.Name, c.Type)
		if err := fields[i].UnmarshalJSON([]byte(field)); err != nil {
			return t, skipped(err.Error())
		}
	}
	if _, err := l.catalog.CreateTable(ctx, []string{l.namespace, name}, iceberg.NewSchema(0, fields...), catalog.WithLocation(t.Location)); err != nil {
		return t, skipped("the catalog made no table: " + err.Error())
	}
	return t, nil
}
