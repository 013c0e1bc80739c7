package adapter

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/icetrial/icetrial/harness/table"
)

// Backend runs an engine. Its methods are called concurrently, and one must
// not wait for another: a race holds a commit back while the next is made.
//
// Only an *Error speaks about the engine. Any other error, and a panic, is
// reported as the adapter's own Fault.
type Backend interface {
	// Info names the engine and its version. Protocol is filled in by the server.
	Info(ctx context.Context) (Info, error)
	Write(ctx context.Context, t table.Table, op table.Op) (Result, error)
	Read(ctx context.Context, t table.Table, q table.Query) (Result, error)
}

// ScriptBackend is a Backend that can run a team's own SQL, and says so with the ability "sql".
type ScriptBackend interface {
	Script(ctx context.Context, t table.Table, statements []table.Statement) (Result, error)
}

// Serve runs an adapter on $ICETRIAL_HOST and $ICETRIAL_PORT, for callers that
// hold $ICETRIAL_TOKEN. It returns only on failure.
func Serve(backend Backend) error {
	for _, name := range []string{"ICETRIAL_HOST", "ICETRIAL_PORT", "ICETRIAL_TOKEN"} {
		if os.Getenv(name) == "" {
			return fmt.Errorf("%s is not set", name)
		}
	}
	server := http.Server{
		Addr:              net.JoinHostPort(os.Getenv("ICETRIAL_HOST"), os.Getenv("ICETRIAL_PORT")),
		Handler:           Handler(backend, os.Getenv("ICETRIAL_TOKEN")),
		ReadHeaderTimeout: time.Minute,
	}
	return server.ListenAndServe()
}

// Settings returns the key=value lines of the file $ICETRIAL_SETTINGS, in order.
func Settings() ([][2]string, error) {
	path := os.Getenv("ICETRIAL_SETTINGS")
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var settings [][2]string
	for i, line := range strings.Split(string(data), "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		key, value, ok := strings.Cut(line, "=")
		if !ok {
			// The line may hold a secret, so it is not quoted.
			return nil, fmt.Errorf("%s:%d: a setting is key=value", path, i+1)
		}
		settings = append(settings, [2]string{strings.TrimSpace(key), strings.TrimSpace(value)})
	}
	return settings, nil
}

// Handler serves the protocol to callers that hold the bearer token.
func Handler(backend Backend, token string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+infoPath, func(w http.ResponseWriter, r *http.Request) {
		info, err := backend.Info(r.Context())
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		info.Protocol = Protocol
		reply(w, info)
	})
	mux.HandleFunc("POST "+writePath, func(w http.ResponseWriter, r *http.Request) {
		if in, ok := decode(w, r, "op"); ok {
			reply(w, answer(func() (Result, error) { return backend.Write(r.Context(), *in.Table, *in.Op) }))
		}
	})
	mux.HandleFunc("POST "+readPath, func(w http.ResponseWriter, r *http.Request) {
		if in, ok := decode(w, r, "query"); ok {
			out := answer(func() (Result, error) { return backend.Read(r.Context(), *in.Table, *in.Query) })
			if out.Status == OK && out.Rows == nil {
				out.Rows = []table.Row{}
			}
			reply(w, out)
		}
	})
	if scripts, ok := backend.(ScriptBackend); ok {
		mux.HandleFunc("POST "+scriptPath, func(w http.ResponseWriter, r *http.Request) {
			if in, ok := decode(w, r, "script"); ok {
				reply(w, answer(func() (Result, error) { return scripts.Script(r.Context(), *in.Table, in.Script) }))
			}
		})
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token == "" ||
			subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			http.Error(w, "the bearer token is missing or wrong", http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), replyKey{}, w)))
	})
}

func decode(w http.ResponseWriter, r *http.Request, needs string) (in request, ok bool) {
	err := json.NewDecoder(r.Body).Decode(&in)
	given := map[string]bool{"op": in.Op != nil, "query": in.Query != nil, "script": len(in.Script) > 0}
	if err == nil && (in.Table == nil || !given[needs]) {
		err = errors.New("the request needs table and " + needs)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	return in, err == nil
}

func answer(call func() (Result, error)) (out response) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Printf("panic: %v\n%s", cause, debug.Stack())
			out = response{Status: Fault, Message: fmt.Sprint("panic: ", cause)}
		}
	}()
	result, err := call()
	if err == nil {
		return response{Status: OK, Result: result}
	}
	known := &Error{Status: Fault, Message: err.Error()}
	errors.As(err, &known)
	return response{
		Status:  known.Status,
		Result:  Result{Statement: result.Statement},
		Class:   known.Class,
		Message: known.Message,
	}
}

func reply(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(body) // fails only if the caller has left
}
