package adaptercheck

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/harness/adapter"
	"github.com/icetrial/icetrial/harness/table"
)

type idle struct{}

func (idle) Info(context.Context) (adapter.Info, error) {
	return adapter.Info{Engine: "idle", Version: "1"}, nil
}

func (idle) Write(context.Context, table.Table, table.Op) (adapter.Result, error) {
	return adapter.Result{}, adapter.Unsupportedf("it is idle")
}

func (idle) Read(context.Context, table.Table, table.Query) (adapter.Result, error) {
	return adapter.Result{}, adapter.Unsupportedf("it is idle")
}

func TestEachDepartureInTheMessagesIsFoundAlone(t *testing.T) {
	good := adapter.Handler(idle{}, "token")
	// instead replaces each of the good adapter's answers that holds the text.
	instead := func(text string, code int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			answer := httptest.NewRecorder()
			good.ServeHTTP(answer, r)
			if strings.Contains(answer.Body.String(), text) {
				answer.Code = code
				answer.Body.Reset()
				answer.Body.WriteString(body)
			}
			w.WriteHeader(answer.Code)
			_, _ = io.Copy(w, answer.Body)
		}
	}
	for want, handler := range map[string]http.Handler{
		"":                              good,
		"speaks protocol 7":             instead(`"protocol"`, 200, `{"protocol":7}`),
		"must give engine and version":  instead(`"protocol"`, 200, `{"protocol":1}`),
		"wrong token answered HTTP 200": instead("bearer token", 200, "{}"),
		"/v0/info answered HTTP 200":    instead("not found", 200, "{}"),
		"no table answered HTTP 500":    instead("needs table", 500, ""),
		"want HTTP 200 with status un":  instead("it is idle", 200, `{"status":"ok"}`),
	} {
		server := httptest.NewServer(handler)
		checks, err := Run(
			t.Context(),
			Target{Client: adapter.Client{Address: server.Listener.Addr().String(), Token: "token"}},
		)
		server.Close()
		var report strings.Builder
		departures := Print(&report, checks)
		if err != nil || departures != min(len(want), 1) ||
			!strings.Contains(report.String(), want) {
			t.Errorf("want %q; got %v and\n%s", want, err, &report)
		}
		if !strings.Contains(report.String(), "skipped 8") {
			t.Errorf("the checks that need tables must show as skipped:\n%s", &report)
		}
	}
}

func TestAnAdapterThatCannotBeReachedGetsNoVerdict(t *testing.T) {
	server := httptest.NewServer(adapter.Handler(idle{}, "token"))
	target := Target{Client: adapter.Client{Address: server.Listener.Addr().String(), Token: "other"}}
	if _, err := Run(t.Context(), target); err == nil || !strings.Contains(err.Error(), "does not accept the token") {
		t.Error(err)
	}
	server.Close()
	if _, err := Run(t.Context(), target); err == nil || !strings.Contains(err.Error(), "nothing answers") {
		t.Error(err)
	}
}
