//go:build integration

package e2e

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/catalog/proxy"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/stack"
	"github.com/icetrial/icetrial/internal/trial"
	"github.com/icetrial/icetrial/internal/trial/site"
	"github.com/icetrial/icetrial/internal/trial/trialtest"
)

type injection func(send func() (*http.Response, error)) (*http.Response, error)

// saboteur is both an engine and the proxy's way to the catalog, so that it can
// strike once, at the commit of the engine's next delete.
type saboteur struct {
	harness.Engine
	catalog     http.RoundTripper
	next, armed atomic.Pointer[injection]
	deletes     atomic.Int64
}

func (s *saboteur) Write(ctx context.Context, t table.Table, op table.Op) (string, error) {
	if op.Kind == table.Delete {
		s.deletes.Add(1)
		s.armed.Store(s.next.Swap(nil))
	}
	return s.Engine.Write(ctx, t, op)
}

func (s *saboteur) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method == http.MethodPost {
		if inject := s.armed.Swap(nil); inject != nil {
			return (*inject)(func() (*http.Response, error) { return s.catalog.RoundTrip(r) })
		}
	}
	return s.catalog.RoundTrip(r)
}

func TestInjectedFaults(t *testing.T) {
	registry, err := engines.Load()
	must(t, err)
	specs, err := registry.Resolve([]string{"iceberg-go"}, nil)
	must(t, err)
	sabotage, namespace := &saboteur{}, "injected"
	var front *proxy.Proxy
	running, err := stack.Start(
		t.Context(),
		stack.Options{Runtime: "process", Engines: specs, Front: func(c stack.Catalog) http.Handler {
			upstream, _ := url.Parse(c.URL)
			sabotage.catalog, front = c.Transport, proxy.New(upstream, sabotage, c.Warehouse, namespace)
			return front
		}},
	)
	must(t, err)
	defer func() { must(t, running.Close()) }()
	participants, err := engines.Connect(t.Context(), running)
	must(t, err)
	sabotage.Engine, participants[0].Engine = participants[0].Engine, sabotage
	place, err := site.Open(t.Context(), running, namespace)
	must(t, err)

	errCut := errors.New("the connection was cut")
	outage := func(service string) injection {
		return func(func() (*http.Response, error)) (*http.Response, error) {
			_ = running.Service(service).Kill()
			time.AfterFunc(2*time.Second, func() { _ = running.Service(service).Restart(t.Context()) })
			return nil, errCut
		}
	}
	for _, test := range []struct {
		name    string
		inject  injection
		outcome results.Outcome
		symptom results.Symptom
		rows    int64
	}{
		{"the engine is killed as its commit lands", func(send func() (*http.Response, error)) (*http.Response, error) {
			_ = running.Service("iceberg-go").Kill()
			return send()
		}, results.Crashed, results.Died, 1},
		{"the engine freezes and its commit never lands", func(func() (*http.Response, error)) (*http.Response, error) {
			_ = running.Service("iceberg-go").Freeze()
			return &http.Response{StatusCode: http.StatusConflict, Header: http.Header{}, Body: io.NopCloser(strings.NewReader("{}"))}, nil
		}, results.Crashed, results.TimedOut, 2},
		{"the commit's reply is lost", func(send func() (*http.Response, error)) (*http.Response, error) {
			if reply, err := send(); err == nil {
				_ = reply.Body.Close()
			}
			return nil, errCut
		}, results.Inconclusive, "", 1},
		{"the catalog is down", outage("catalog"), results.Inconclusive, "", 2},
		{"the store is down", outage("minio"), results.Inconclusive, "", 2},
	} {
		t.Run(test.name, func(t *testing.T) {
			const steps = `
columns: [{name: id, type: long}]
steps:
  - create: {format-version: 3, mode: merge-on-read}
  - insert: {rows: [[1], [2]]}
  - delete: {where: {id: 1}}
  - read: {}
`
			sabotage.next.Store(&test.inject)
			sabotage.deletes.Store(0)
			options := trial.Options{
				Participants: participants,
				Site:         place,
				Proxy:        front,
				Jobs:         1,
				Timeout:      10 * time.Second,
				NoShare:      true,
				NoRerun:      true,
				NoControl:    true,
			}
			h := trialtest.Record(t.Context(), t, options, nil, "name: struck"+steps, "name: afterwards"+steps)
			r := judge.Run(h)
			struck, after := r.Cell("struck//3/"+participants[0].ID()), r.Cell("afterwards//4/"+participants[0].ID())
			if struck.Outcome != test.outcome || struck.Symptom != test.symptom || after.Outcome != results.OK ||
				r.Status == results.StatusOK {
				t.Fatalf("status %d\n%+v\n%+v", r.Status, struck, after)
			}
			if write := h.Events[struck.Event].Write; write.Files == nil || write.Files.Count != test.rows ||
				len(write.Commits) != 1 || !strings.Contains(write.Statement, ".Delete(") ||
				sabotage.deletes.Load() != 2 {
				t.Errorf("%d deletes were sent, and the record is %+v", sabotage.deletes.Load(), write)
			}
		})
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
