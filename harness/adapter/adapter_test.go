package adapter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
)

// scripted answers every write and read with one function.
type scripted func() (Result, error)

func (scripted) Info(context.Context) (Info, error) {
	return Info{Engine: "sample", Version: "1.2.3"}, nil
}

func (s scripted) Write(context.Context, table.Table, table.Op) (Result, error) { return s() }

func (s scripted) Read(context.Context, table.Table, table.Query) (Result, error) { return s() }

func clientOf(t *testing.T, handler http.Handler) Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Client{Address: server.Listener.Addr().String(), Token: "token"}
}

func sameJSON(t *testing.T, got, want []byte) {
	t.Helper()
	var a, b any
	if len(got)+len(want) > 0 &&
		(json.Unmarshal(got, &a) != nil || json.Unmarshal(want, &b) != nil || !reflect.DeepEqual(a, b)) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

// The stored messages go through the client and the server, and must cross the wire unchanged.
func TestStoredMessages(t *testing.T) {
	data, err := os.ReadFile("testdata/protocol-1.json")
	if err != nil {
		t.Fatal(err)
	}
	var samples []struct {
		Path            string
		Request, Answer json.RawMessage
	}
	if err := json.Unmarshal(data, &samples); err != nil {
		t.Fatal(err)
	}
	for _, sample := range samples {
		var in request
		var out response
		_ = json.Unmarshal(sample.Request, &in)
		_ = json.Unmarshal(sample.Answer, &out)
		var ending error
		if out.Status != OK {
			ending = &Error{Status: out.Status, Class: out.Class, Message: out.Message}
		}
		server := Handler(scripted(func() (Result, error) { return out.Result, ending }), "token")
		client := clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			sameJSON(t, body, sample.Request)
			r.Body = io.NopCloser(strings.NewReader(string(body)))
			recorder := httptest.NewRecorder()
			server.ServeHTTP(recorder, r)
			sameJSON(t, recorder.Body.Bytes(), sample.Answer)
			_, _ = w.Write(sample.Answer)
		}))
		var got Result
		switch sample.Path {
		case "/v1/info":
			_, err = client.Info(t.Context())
			ending = nil
		case "/v1/write":
			got, err = client.Write(t.Context(), *in.Table, *in.Op)
		default:
			got, err = client.Read(t.Context(), *in.Table, *in.Query)
		}
		if !reflect.DeepEqual(got, out.Result) || !reflect.DeepEqual(err, ending) {
			t.Errorf("%s: got %v, %v", sample.Answer, got, err)
		}
	}
}

func TestOnlyAnErrorOfTheProtocolSpeaksAboutTheEngine(t *testing.T) {
	for want, backend := range map[string]scripted{
		"fault: disk":        func() (Result, error) { return Result{}, errors.New("disk") },
		"fault: panic: oops": func() (Result, error) { panic("oops") },
		"unsupported: no 1":  func() (Result, error) { return Result{}, fmt.Errorf("wrapped: %w", Unsupportedf("no %d", 1)) },
	} {
		_, err := clientOf(t, Handler(backend, "token")).Write(t.Context(), table.Table{}, table.Op{})
		var got *Error
		if !errors.As(err, &got) || string(got.Status)+": "+got.Message != want {
			t.Errorf("got %#v, want %s", err, want)
		}
	}
}

func TestNothingRunsWithoutTheToken(t *testing.T) {
	backend := scripted(func() (Result, error) { t.Error("the backend ran"); return Result{}, nil })
	for _, tokens := range [][2]string{{"token", "other"}, {"token", ""}, {"", ""}} {
		client := clientOf(t, Handler(backend, tokens[0]))
		client.Token = tokens[1]
		_, err := client.Write(
			t.Context(),
			table.Table{},
			table.Op{},
		)
		if err == nil ||
			!strings.Contains(err.Error(), "401") {
			t.Errorf("%q: %v", tokens, err)
		}
	}
}

func TestAWriteIsSentOnce(t *testing.T) {
	for name, mishap := range map[string]http.HandlerFunc{
		"a broken connection": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"a redirect": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "/v1/write", http.StatusTemporaryRedirect)
		},
	} {
		var calls atomic.Int32
		client := clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			// The first succeeds, to leave a connection that could be reused.
			if calls.Add(1) == 1 {
				reply(w, response{Status: OK})
				return
			}
			mishap(w, r)
		}))
		_, first := client.Write(t.Context(), table.Table{}, table.Op{})
		_, second := client.Write(t.Context(), table.Table{}, table.Op{})
		if first != nil || second == nil || calls.Load() != 2 ||
			errors.Is(second, ErrNoAnswer) != (name == "a broken connection") {
			t.Errorf("%s: %d calls, with %v and %v", name, calls.Load(), first, second)
		}
	}
}

// hanging announces a statement, and never answers.
type hanging struct{ scripted }

func (hanging) Write(ctx context.Context, _ table.Table, _ table.Op) (Result, error) {
	Announce(ctx, "BEGIN;")
	Announce(ctx, "DELETE FROM t\nWHERE a = '100% é+'")
	<-ctx.Done()
	return Result{}, ctx.Err()
}

func TestAnAnnouncedStatementOutlivesTheConnection(t *testing.T) {
	server := httptest.NewServer(Handler(hanging{}, "token"))
	defer server.Close()
	heard := 0
	ctx := onAnnounced(t.Context(), func(string) {
		if heard++; heard == 2 {
			server.CloseClientConnections()
		}
	})
	client := Client{Address: server.Listener.Addr().String(), Token: "token"}
	result, err := client.Write(ctx, table.Table{}, table.Op{})
	if !errors.Is(err, ErrNoAnswer) || result.Statement != "BEGIN;\nDELETE FROM t\nWHERE a = '100% é+'" {
		t.Errorf("%q, %v", result.Statement, err)
	}
}

func TestAMalformedAnswerIsNeitherRowsNorARefusal(t *testing.T) {
	for _, body := range []string{
		`{}`, `<html>`, `{"status":"fine","rows":[]}`, `{"status":"ok"}`, `{"status":"ok","rows":[[1]]}`, `{"status":"ok","rows":[["1","2"]]}`,
	} {
		client := clientOf(
			t,
			http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }),
		)
		result, err := client.Read(t.Context(), table.Table{}, table.Query{Count: true})
		if err == nil || result.Rows != nil || errors.As(err, new(*Error)) || errors.Is(err, ErrNoAnswer) {
			t.Errorf("%s: got %v, %#v", body, result, err)
		}
	}
}

func TestAnotherProtocolIsNamed(t *testing.T) {
	client := clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reply(w, Info{Protocol: 2, Engine: "e", Version: "1"})
	}))
	if _, err := client.Info(t.Context()); err == nil || !strings.Contains(err.Error(), "protocol 2") {
		t.Error(err)
	}
}

func TestSettings(t *testing.T) {
	path := filepath.Join(t.TempDir(), "settings")
	t.Setenv("ICETRIAL_SETTINGS", path)
	read := func(text string) ([][2]string, error) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return Settings()
	}
	if got, err := read(
		"# note\r\nb = x=y\r\n\na=\n",
	); err != nil ||
		!reflect.DeepEqual(got, [][2]string{{"b", "x=y"}, {"a", ""}}) {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := read(
		"a=1\nhunter2\n",
	)
	if err == nil || !strings.Contains(err.Error(), ":2:") ||
		strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
