// Package rest is icetrial's own client of a REST catalog. It never parses a
// table's metadata: a library that does would turn a damaged table into an error of ours.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/catalog"
	"github.com/icetrial/icetrial/internal/store"
)

// ErrNoTable means that the name is malformed, or that the catalog has no such table.
var ErrNoTable = catalog.ErrNoTable

const (
	maxResponseBytes = 256 << 20 // a table's response holds its whole metadata
	timeLimit        = time.Minute
	// A read that the catalog is too busy for is sent up to maxTries times, at most maxPause apart.
	maxTries = 4
	maxPause = 30 * time.Second
)

// Catalog is a REST catalog.
type Catalog struct {
	// URL stops before /v1. It stays in use even if the catalog's configuration
	// names another, since the credentials are for this one.
	URL, Warehouse string
	// Transport adds the credentials.
	Transport http.RoundTripper

	// delegate asks for credentials with each table.
	delegate bool
}

// Identity tells one catalog from another without giving its address away.
func (c Catalog) Identity() string {
	return fmt.Sprintf("address:%.16x", sha256.Sum256([]byte(c.URL+"\n"+c.Warehouse)))
}

// Namespace asks the catalog how it spells a namespace's address. The namespace need not exist.
func (c Catalog) Namespace(ctx context.Context, levels ...string) (*Namespace, error) {
	path := "/v1/config"
	if c.Warehouse != "" {
		path += "?warehouse=" + url.QueryEscape(c.Warehouse)
	}
	var config struct{ Defaults, Overrides map[string]string }
	if err := c.call(ctx, http.MethodGet, path, nil, &config); err != nil {
		return nil, err
	}
	setting := func(key string) string {
		if value, ok := config.Overrides[key]; ok {
			return value
		}
		return config.Defaults[key]
	}
	escaped := make([]string, len(levels))
	for i, level := range levels {
		escaped[i] = escape(level)
	}
	// The prefix and the separator come escaped already, and the prefix may hold slashes.
	all := strings.TrimSuffix("/v1/"+strings.Trim(setting("prefix"), "/"), "/") + "/namespaces"
	return &Namespace{
		catalog: c,
		levels:  levels,
		all:     all,
		path:    all + "/" + strings.Join(escaped, cmp.Or(setting("namespace-separator"), "%1F")),
	}, nil
}

// Metadata returns the location of the current metadata file of NAMESPACE.TABLE.
func (c Catalog) Metadata(ctx context.Context, name string) (string, error) {
	parts, err := Split(name)
	if err != nil {
		return "", err
	}
	return c.Locate(ctx, parts[:len(parts)-1], parts[len(parts)-1])
}

// Locate implements catalog.Reader.
func (c Catalog) Locate(ctx context.Context, levels []string, table string) (string, error) {
	namespace, err := c.Namespace(ctx, levels...)
	if err != nil {
		return "", err
	}
	return namespace.Metadata(ctx, table)
}

// Grants returns the credentials that the catalog vends for a table's files. A catalog that will not vend any gives
// none.
func (c Catalog) Grants(ctx context.Context, levels []string, table string) ([]store.Grant, error) {
	namespace, err := c.Namespace(ctx, levels...)
	if err != nil {
		return nil, err
	}
	var reply struct {
		Config map[string]string
		Grants []store.Grant `json:"storage-credentials"`
	}
	c.delegate = true
	err = c.call(ctx, http.MethodGet, namespace.table(table)+"?snapshots=refs", nil, &reply)
	r := new(
		refusal,
	)
	if errors.As(err, &r) && r.status < http.StatusInternalServerError &&
		!slices.Contains(busy, r.status) {
		return nil, nil
	}
	grants := []store.Grant{{Config: reply.Config}}
	for _, grant := range reply.Grants {
		config := map[string]string{}
		maps.Copy(config, reply.Config)
		maps.Copy(config, grant.Config)
		grants = append(grants, store.Grant{Prefix: grant.Prefix, Config: config})
	}
	return grants, err
}

// Tables returns the names of the tables in a namespace.
func (c Catalog) Tables(ctx context.Context, levels []string) ([]string, error) {
	namespace, err := c.Namespace(ctx, levels...)
	if err != nil {
		return nil, err
	}
	return namespace.Tables(ctx)
}

// refusal is an answer with an error status.
type refusal struct {
	text   string
	status int
	// kind is the type in the spec's error body. A gateway's own answer has none.
	kind  string
	pause time.Duration
}

func (r *refusal) Error() string { return r.text }

// notFound reports whether the catalog itself said that a table or namespace does not exist.
func notFound(err error) bool {
	var r *refusal
	return errors.As(err, &r) && r.status == http.StatusNotFound && r.kind != "" &&
		!strings.Contains(r.kind, "Warehouse")
}

// Declined reports whether the catalog turned a request down for what it asks, and not for when or by whom it was sent.
func Declined(err error) bool {
	passing := []int{http.StatusUnauthorized, http.StatusRequestTimeout, statusTokenExpired, http.StatusTooManyRequests}
	r := new(refusal)
	if !errors.As(err, &r) || slices.Contains(passing, r.status) {
		return false
	}
	return r.status/100 == 4 || r.status == http.StatusNotImplemented
}

// Erred reports whether the catalog answered with status 500.
func Erred(err error) bool {
	r := new(refusal)
	return errors.As(err, &r) && r.status == http.StatusInternalServerError
}

// needing adds the name of a permission to an error that may come from the lack of it.
func needing(err error, permission string) error {
	if r := new(refusal); errors.As(err, &r) && r.status == http.StatusForbidden {
		return fmt.Errorf("%w (the request needs %s)", err, permission)
	}
	return err
}

var busy = []int{
	http.StatusTooManyRequests,
	http.StatusBadGateway,
	http.StatusServiceUnavailable,
	http.StatusGatewayTimeout,
}

// call sends a change once, as it may have been made whatever the answer.
func (c Catalog) call(ctx context.Context, method, path string, body, reply any) error {
	for try := 1; ; try++ {
		err := c.send(ctx, method, path, body, reply)
		var r *refusal
		if method != http.MethodGet || try == maxTries || !errors.As(err, &r) || !slices.Contains(busy, r.status) {
			return err
		}
		select {
		case <-time.After(min(max(r.pause, 100*time.Millisecond<<try), maxPause)):
		case <-ctx.Done():
			return err
		}
	}
}

func (c Catalog) send(ctx context.Context, method, path string, body, reply any) error {
	var payload []byte
	if body != nil {
		payload, _ = json.Marshal(body) // plain data
	}
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, bytes.NewReader(payload))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.delegate {
		request.Header.Set("X-Iceberg-Access-Delegation", "vended-credentials")
	}
	response, err := (&http.Client{Transport: c.Transport, Timeout: timeLimit}).Do(request)
	if err != nil {
		return fmt.Errorf("the catalog at %s does not answer: %w", c.URL, err)
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes))
	if response.StatusCode >= http.StatusMultipleChoices {
		var said struct {
			Error struct{ Message, Type string }
		}
		_ = json.Unmarshal(data, &said) // the status alone will do
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return &refusal{
			text: strings.TrimSpace(
				fmt.Sprintf(
					"the catalog at %s answers %s %s with %s %.300s",
					c.URL,
					method,
					path,
					response.Status,
					said.Error.Message,
				),
			),
			status: response.StatusCode,
			kind:   said.Error.Type,
			pause:  time.Duration(seconds) * time.Second,
		}
	}
	if err == nil && reply != nil {
		err = cmp.Or(catalog.CheckReply(data), json.Unmarshal(data, reply))
	}
	if err != nil {
		return fmt.Errorf("%s does not answer %s %s as an Iceberg REST catalog would: %w", c.URL, method, path, err)
	}
	return nil
}
