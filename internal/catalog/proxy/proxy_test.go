package proxy

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"
)

type rig struct {
	*Proxy
	t        *testing.T
	front    string
	mu       sync.Mutex
	received []string
}

func start(t *testing.T) *rig {
	r := &rig{t: t}
	catalog := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		r.received = append(r.received, request.URL.RequestURI()+" "+string(body))
		r.mu.Unlock()
		switch {
		case strings.HasSuffix(request.URL.Path, "/config"):
			_, _ = io.WriteString(
				w,
				`{"defaults":{"token":"secret"},"overrides":{"uri":"https://elsewhere.invalid","prefix":"a/b"}}`,
			)
		case strings.HasSuffix(request.URL.Path, "/transactions/commit"):
		case strings.HasSuffix(request.URL.Path, "/down"):
			w.WriteHeader(http.StatusServiceUnavailable)
		case strings.HasSuffix(request.URL.Path, "/vended"):
			_, _ = io.WriteString(w, `{"config":{"token":"t","s3.secret-access-key":"k","py-io-impl":"fsspec",`+
				`"io-impl":"Resolving","adls.sas-token.team":"s","scan-planning-mode":"client"},"storage-credentials":[{}]}`)
		case request.URL.Query().Has("status"):
			status, _ := strconv.Atoi(request.URL.Query().Get("status"))
			w.WriteHeader(status)
		default:
			_, _ = io.WriteString(
				w,
				`{"metadata-location":"s3://real","metadata":{"current-snapshot-id":9007199254740993}}`,
			)
		}
	}))
	upstream, _ := url.Parse(catalog.URL + "/api")
	r.Proxy = New(upstream, catalog.Client().Transport, "house", "ours")
	front := httptest.NewServer(r.Proxy)
	r.front = front.URL
	t.Cleanup(func() { front.Close(); catalog.Close() })
	return r
}

func (r *rig) send(method, path, body string) (int, string) {
	request, _ := http.NewRequestWithContext(r.t.Context(), method, r.front+path, strings.NewReader(body))
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		r.t.Error(err)
		return 0, ""
	}
	defer func() { _ = reply.Body.Close() }()
	text, _ := io.ReadAll(reply.Body)
	return reply.StatusCode, string(text)
}

func TestConfigKeepsEnginesOnTheProxy(t *testing.T) {
	r := start(t)
	_, body := r.send("GET", "/v1/config", "")
	if body != `{"defaults":{},"overrides":{"prefix":"a/b"}}` ||
		r.received[0] != "/api/v1/config?warehouse=house " {
		t.Errorf("%s, after %q", body, r.received)
	}
}

func TestEnginesChangeOnlyTheRunsNamespace(t *testing.T) {
	r := start(t)
	for _, request := range [][3]string{
		{"POST", "/v1/namespaces/theirs/tables/t", "{}"},
		{"POST", "/v1/namespaces/ours%1Fchild/tables/t", "{}"},
		{"POST", "/v1/namespaces", `{"namespace":["new"]}`},
		{"POST", "/v1/tables/rename", "{}"},
		{"DELETE", "/v1/namespaces/ours/tables/t?purgeRequested=true", ""},
		{"POST", "/v1/transactions/commit", `{"table-changes":[{"identifier":{"namespace":["theirs"],"name":"t"}}]}`},
	} {
		status, _ := r.send(request[0], request[1], request[2])
		if status != http.StatusForbidden ||
			len(r.received) > 0 {
			t.Errorf("%q got %d, and the catalog %q", request, status, r.received)
		}
	}
}

func TestCommitsAreRecordedByEveryRoute(t *testing.T) {
	r := start(t)
	watch := r.Watch("t")
	change := `{"identifier":{"namespace":["ours"],"name":"t"}}`
	r.send("POST", "/v1/a/b/namespaces/ours/tables", `{"name":"t"}`)
	r.send("POST", "/v1/a/b/namespaces/ours/tables/t", `{"n":1}`)
	r.send("POST", "/v1/a/b/transactions/commit", `{"table-changes":[`+change+`]}`)
	r.send("POST", "/v1/a/b/namespaces/ours/tables/other", `{}`)
	r.send("POST", "/v1/a/b/namespaces/ours/tables/t/metrics", `{}`)
	commits := watch.Take()
	if len(commits) != 3 || commits[1].Status != http.StatusOK || string(commits[2].Request) != change {
		t.Errorf("%+v", commits)
	}
}

func TestAHeldCommitLandsLast(t *testing.T) {
	r := start(t)
	hold := r.Watch("t").HoldNext()
	var held sync.WaitGroup
	held.Go(func() { r.send("POST", "/v1/namespaces/ours/tables/t", `"held"`) })
	<-hold.Caught
	r.send("POST", "/v1/namespaces/ours/tables/t", `"meanwhile"`)
	hold.Release()
	held.Wait()
	if len(r.received) != 2 || !strings.HasSuffix(r.received[1], `"held"`) {
		t.Errorf("%q", r.received)
	}
}

func TestPresentationsAndOutagesGoByTable(t *testing.T) {
	r := start(t)
	outages := make(chan string, 3)
	r.OnOutage(func(table string, _ int) { outages <- table })
	r.Present("t", func(_ context.Context, location string, metadata []byte) (string, []byte, error) {
		return location + "-masked", metadata, nil
	})
	_, masked := r.send("GET", "/v1/namespaces/ours/tables/t", "")
	_, plain := r.send("GET", "/v1/namespaces/ours/tables/u", "")
	r.send("GET", "/v1/namespaces/ours/tables/down", "")
	status, _ := r.send("POST", "/v1/transactions/commit",
		`{"table-changes":[{"identifier":{"namespace":["ours"],"name":"t"}}]}`)
	if status != http.StatusOK {
		t.Errorf("a reply with no body became %d", status)
	}
	if !strings.Contains(masked, "real-masked") || !strings.Contains(masked, "9007199254740993") ||
		strings.Contains(plain, "masked") {
		t.Errorf("%s\n%s", masked, plain)
	}
	if len(outages) != 1 || <-outages != "down" {
		t.Error("want one outage, on table down")
	}
}

func TestEnginesGetNoVendedCredentials(t *testing.T) {
	if _, body := start(
		t,
	).send("GET", "/v1/namespaces/ours/tables/vended", ""); body != `{"config":{"scan-planning-mode":"client"}}` {
		t.Error(body)
	}
}

func TestWhichAnswersAreOutages(t *testing.T) {
	for path, want := range map[string]int{
		"ours/tables/t?status=403": 1, "ours/tables/t?status=408": 1, "ours/tables/t?status=507": 1, "ours/tables/t?status=524": 1,
		"ours/tables/t?status=400": 0, "ours/tables/t?status=404": 0, "ours/tables/t?status=409": 0,
		"theirs?status=403": 0, "ours/views/t?status=501": 0,
	} {
		r := start(t)
		outages := make(chan int, 1)
		r.OnOutage(func(_ string, status int) { outages <- status })
		if r.send("GET", "/v1/namespaces/"+path, ""); len(outages) != want {
			t.Errorf("%s gave %d outages", path, len(outages))
		}
	}
}
