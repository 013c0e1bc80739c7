package adapter

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/icetrial/icetrial/harness/table"
)

// ErrNoAnswer means that the connection to the adapter failed or broke.
var ErrNoAnswer = errors.New("the adapter did not answer")

// Client calls an adapter. It sends each request once, and is safe for concurrent use.
//
// An error is an *Error if the adapter reported one, and wraps ErrNoAnswer if
// the connection failed. Any other is a departure from the protocol.
type Client struct {
	// Address is host:port.
	Address string
	Token   string
	// TLS is nil for a plain connection.
	TLS *tls.Config
}

// Info asks what the adapter runs.
func (c Client) Info(ctx context.Context) (Info, error) {
	var info Info
	switch err := c.call(ctx, http.MethodGet, infoPath, nil, &info); {
	case err != nil:
		return info, err
	case info.Protocol != Protocol:
		return info, fmt.Errorf("the adapter speaks protocol %d, and this program speaks %d", info.Protocol, Protocol)
	case info.Engine == "" || info.Version == "":
		return info, fmt.Errorf("%s must give engine and version", infoPath)
	}
	return info, nil
}

// Write makes one change.
func (c Client) Write(ctx context.Context, t table.Table, op table.Op) (Result, error) {
	return c.post(ctx, writePath, request{Table: &t, Op: &op})
}

// Read answers one query.
func (c Client) Read(ctx context.Context, t table.Table, q table.Query) (Result, error) {
	result, err := c.post(ctx, readPath, request{Table: &t, Query: &q})
	if err != nil {
		return result, err
	}
	// A malformed answer is the adapter's doing, and must not pass for the engine's wrong rows.
	if result.Rows == nil {
		return result, errors.New("the answer to a read has no rows field; an empty result is []")
	}
	width := len(q.Answered())
	for i, row := range result.Rows {
		if len(row) != width {
			return Result{
					Statement: result.Statement,
				}, fmt.Errorf(
					"row %d has %d values, and the query asks for %d",
					i+1,
					len(row),
					width,
				)
		}
	}
	return result, nil
}

// Script runs a team's own SQL.
func (c Client) Script(ctx context.Context, t table.Table, statements []table.Statement) (Result, error) {
	return c.post(ctx, scriptPath, request{Table: &t, Script: statements})
}

func (c Client) post(ctx context.Context, path string, in request) (Result, error) {
	body, err := json.Marshal(in)
	if err != nil {
		return Result{}, err
	}
	var out response
	var announced []string
	var mu sync.Mutex // the transport may still be reading when a cancelled call returns
	ctx = onAnnounced(ctx, func(lines string) {
		mu.Lock()
		defer mu.Unlock()
		announced = append(announced, lines)
	})
	if err := c.call(ctx, http.MethodPost, path, body, &out); err != nil {
		mu.Lock()
		defer mu.Unlock()
		return Result{Statement: strings.Join(announced, "\n")}, err
	}
	switch out.Status {
	case OK:
		return out.Result, nil
	case Refused, Unsupported, Fault:
		return Result{Statement: out.Statement}, &Error{Status: out.Status, Class: out.Class, Message: out.Message}
	}
	return Result{}, fmt.Errorf(
		"%s answered with status %q; it must be ok, refused, unsupported or fault",
		path,
		out.Status,
	)
}

func (c Client) call(ctx context.Context, method, path string, body []byte, out any) error {
	scheme := "http://"
	if c.TLS != nil {
		scheme = "https://"
	}
	req, err := http.NewRequestWithContext(ctx, method, scheme+c.Address+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+c.Token)
	req.Header.Set("Content-Type", "application/json")
	// net/http resends only on a reused connection or a redirect. A bare transport without keep-alives has neither.
	resp, err := (&http.Transport{DisableKeepAlives: true, TLSClientConfig: c.TLS}).RoundTrip(req)
	var data []byte
	if err == nil {
		defer func() { _ = resp.Body.Close() }()
		data, err = io.ReadAll(resp.Body)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return fmt.Errorf("%w: %w", ErrNoAnswer, err)
	case resp.StatusCode != http.StatusOK:
		return fmt.Errorf("%s answered HTTP %d: %.300s", path, resp.StatusCode, bytes.TrimSpace(data))
	}
	if err := json.Unmarshal(data, out); err != nil {
		return fmt.Errorf("the answer from %s cannot be read: %w", path, err)
	}
	return nil
}
