package trino

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
)

func failure(kind, name, cause string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(
			w,
			`{"id":"q","error":{"message":"no","errorType":%q,"errorName":%q,"failureInfo":{"message":"no","cause":{"type":%q,"message":"why"}}}}`,
			kind,
			name,
			cause,
		)
	}
}

func TestAFailedWriteIsSentOnceAndBlamedRightly(t *testing.T) {
	for name, c := range map[string]struct {
		reply http.HandlerFunc
		want  string
	}{
		"refusal":          {failure("USER_ERROR", "NOT_SUPPORTED", "X"), "refused NOT_SUPPORTED: no: why"},
		"bug in Trino":     {failure("INTERNAL_ERROR", "GENERIC_INTERNAL_ERROR", "java.lang.NullPointerException"), "refused GENERIC_INTERNAL_ERROR: no: why"},
		"syntax error":     {failure("USER_ERROR", "SYNTAX_ERROR", "X"), "ours"},
		"store is down":    {failure("EXTERNAL", "ICEBERG_CANNOT_OPEN_SPLIT", "java.net.ConnectException"), "ours"},
		"our memory limit": {failure("INSUFFICIENT_RESOURCES", "EXCEEDED_LOCAL_MEMORY_LIMIT", "X"), "ours"},
		"shutting down":    {failure("INTERNAL_ERROR", "SERVER_SHUTTING_DOWN", "X"), "gone"},
		"gateway timeout":  {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGatewayTimeout) }, "ours"},
		"broken":           {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, "gone"},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			fake := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Method == http.MethodPost {
					requests.Add(1)
					c.reply(w, r)
				}
			}))
			defer fake.Close()
			e, err := open(harness.Endpoint{Address: fake.Listener.Addr().String()}, false)
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = e.Close() }()
			statement, err := e.Write(t.Context(), subject, table.Op{Kind: table.Delete})
			got := "ours"
			if refusal := new(harness.Refusal); errors.As(err, &refusal) {
				got = "refused " + refusal.Error()
			} else if errors.Is(err, harness.ErrGone) {
				got = "gone"
			}
			if err == nil || got != c.want || statement == "" || requests.Load() != 1 {
				t.Errorf(
					"got %s (%v) after %d requests for %q; want %s after one",
					got,
					err,
					requests.Load(),
					statement,
					c.want,
				)
			}
		})
	}
}

func TestTheEndpointReachesTheServer(t *testing.T) {
	seen := make(chan http.Header, 1)
	fake := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			seen <- r.Header
		}
		failure("USER_ERROR", "PERMISSION_DENIED", "X")(w, r)
	}))
	defer fake.Close()
	trust := fake.Client().Transport.(*http.Transport).TLSClientConfig
	_, err := Connect(
		t.Context(),
		harness.Endpoint{Address: fake.Listener.Addr().String(), TLS: trust, User: "ann", Token: "key"},
	)
	if err == nil {
		t.Fatal("connected to a server that denies everything")
	}
	if header := <-seen; header.Get("X-Trino-User") != "ann" || header.Get("Authorization") != "Bearer key" {
		t.Errorf("the server saw %v", header)
	}
}
