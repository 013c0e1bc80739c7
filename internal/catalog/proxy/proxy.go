// Package proxy stands between the engines and the REST catalog. It records
// each commit request, can hold one back or lose its answer, can present a
// table's metadata, shows a team's job its tables under their real names,
// and keeps engines from changing anything outside the run's namespace.
package proxy

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
)

// maxBody bounds a request or a reply that the proxy has to read.
const maxBody = 256 << 20

// Proxy is an http.Handler in front of a REST catalog.
type Proxy struct {
	namespace string
	forward   *httputil.ReverseProxy
	job       atomic.Pointer[Job]

	mu         sync.Mutex
	watches    map[string]*Watch
	presenters map[string]Presenter
	outages    func(table string, status int)
}

// Presenter changes a table's metadata as engines are shown it, and gives the file that holds the changed copy.
type Presenter func(ctx context.Context, location string, metadata []byte) (newLocation string, newMetadata []byte, err error)

// New returns a proxy for the catalog at upstream. The transport adds the
// catalog's credentials, so engines never hold them. Engines may change only the given namespace.
func New(upstream *url.URL, transport http.RoundTripper, warehouse, namespace string) *Proxy {
	p := &Proxy{
		namespace:  namespace,
		watches:    map[string]*Watch{},
		presenters: map[string]Presenter{},
		outages:    func(string, int) {},
	}
	p.forward = &httputil.ReverseProxy{
		Transport: transport,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(upstream)
			r.Out.Header.Del("Authorization")
			// Replies are read here, and a presented table must not be answered with "not modified".
			r.Out.Header.Del("Accept-Encoding")
			r.Out.Header.Del("If-None-Match")
			// With this header Go's transport would resend a commit on a broken connection.
			r.Out.Header.Del("Idempotency-Key")
			r.Out.Header.Del("X-Iceberg-Access-Delegation")
			if routeOf(r.In).config && warehouse != "" {
				r.Out.URL.RawQuery = url.Values{"warehouse": {warehouse}}.Encode()
			}
		},
		ModifyResponse: p.modify,
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			if r.Context().Err() == nil {
				route, _ := r.Context().Value(routeKey{}).(route)
				p.outage(route.table, http.StatusBadGateway)
			}
			refuse(w, http.StatusBadGateway, "ServiceFailureException",
				"icetrial could not reach the catalog: "+err.Error())
		},
	}
	return p
}

// OnOutage names a function to call whenever the catalog fails to answer.
// The table is empty for a request that is about none.
func (p *Proxy) OnOutage(report func(table string, status int)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.outages = report
}

func (p *Proxy) outage(table string, status int) {
	p.mu.Lock()
	report := p.outages
	p.mu.Unlock()
	report(table, status)
}

// Present has engines see a table through the presenter from now on.
func (p *Proxy) Present(table string, presenter Presenter) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.presenters[table] = presenter
}

type routeKey struct{}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	route := routeOf(r)
	if route.metrics {
		// Scan reports are of no use here, and cost the catalog as much as a load.
		w.WriteHeader(http.StatusNoContent)
		return
	}
	if job := p.job.Load(); job != nil && job.serve(w, r) {
		return
	}
	var body []byte
	if route.changes {
		var err error
		if body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody)); err != nil {
			refuse(w, http.StatusBadRequest, "BadRequestException", err.Error())
			return
		}
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
		body = route.readBody(body)
		if route.namespace != p.namespace || route.drops {
			refuse(w, http.StatusForbidden, "ForbiddenException",
				"icetrial lets engines change only the run's own namespace, and drop nothing")
			return
		}
	}
	r = r.WithContext(context.WithValue(r.Context(), routeKey{}, route))
	p.mu.Lock()
	watch := p.watches[route.table]
	p.mu.Unlock()
	switch {
	case watch != nil && watch.cutOff(w, r, route.commits, body):
	case watch != nil && route.commits:
		watch.commit(r.Context(), body, func() int { return p.seeThrough(w, r) })
	default:
		p.forward.ServeHTTP(w, r)
	}
}

// seeThrough forwards a commit even if its engine goes, since the table is read as soon as the step ends.
func (p *Proxy) seeThrough(w http.ResponseWriter, r *http.Request) (status int) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), commitTimeout)
	defer cancel()
	reply := &statusRecorder{ResponseWriter: w}
	p.forward.ServeHTTP(reply, r.WithContext(ctx))
	return reply.status
}

type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (s *statusRecorder) WriteHeader(status int) {
	s.status = status
	s.ResponseWriter.WriteHeader(status)
}

// Write hides an engine that has gone, which would otherwise abort the handler before the commit is recorded.
func (s *statusRecorder) Write(data []byte) (int, error) {
	_, _ = s.ResponseWriter.Write(data)
	return len(data), nil
}

func refuse(w http.ResponseWriter, status int, kind, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).
		Encode(map[string]any{"error": map[string]any{"message": message, "type": kind, "code": status}})
}
