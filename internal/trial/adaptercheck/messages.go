package adaptercheck

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/icetrial/icetrial/harness/adapter"
)

// send makes a request that the real client never would.
func (c *checker) send(ctx context.Context, route, token, body string) (int, []byte, error) {
	method, path, _ := strings.Cut(route, " ")
	scheme := "http://"
	if c.Client.TLS != nil {
		scheme = "https://"
	}
	req, err := http.NewRequestWithContext(ctx, method, scheme+c.Client.Address+path, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := (&http.Transport{DisableKeepAlives: true, TLSClientConfig: c.Client.TLS}).RoundTrip(req)
	if err != nil {
		return 0, nil, fmt.Errorf("%s: %w", route, err)
	}
	defer func() { _ = resp.Body.Close() }()
	data, err := io.ReadAll(resp.Body)
	return resp.StatusCode, data, err
}

func (c *checker) expectCode(ctx context.Context, want int, route, token, body, how string) error {
	code, _, err := c.send(ctx, route, token, body)
	if err == nil && code != want {
		err = fmt.Errorf("%s%s answered HTTP %d", route, how, code)
	}
	return err
}

func (c *checker) reachable(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, c.Limit)
	defer cancel()
	code, _, err := c.send(ctx, "GET /v1/info", c.Client.Token, "")
	if err != nil {
		return fmt.Errorf("nothing answers at %s: %w", c.Client.Address, err)
	}
	if code == http.StatusUnauthorized {
		return fmt.Errorf("the adapter at %s does not accept the token", c.Client.Address)
	}
	return nil
}

func (c *checker) info(ctx context.Context) error {
	_, err := c.Client.Info(ctx)
	return err
}

// These change nothing even in an adapter that runs them.
const (
	noTable    = `"table":{"namespace":["icetrial_check"],"name":"missing","columns":[{"name":"id","type":{"kind":"long"}}]}`
	oddWrite   = `{` + noTable + `,"op":{"kind":"not-an-operation","not_a_field":1},"not_a_field":1}`
	countQuery = `{` + noTable + `,"query":{"count":true}}`
)

func (c *checker) token(ctx context.Context) error {
	var departures []error
	for _, request := range [][2]string{{"GET /v1/info", ""}, {"POST /v1/write", oddWrite}, {"POST /v1/read", countQuery}} {
		departures = append(
			departures,
			c.expectCode(ctx, http.StatusUnauthorized, request[0], "", request[1], " with no token"),
			c.expectCode(
				ctx, http.StatusUnauthorized, request[0], c.Client.Token+"x", request[1], " with a wrong token",
			),
		)
	}
	return errors.Join(departures...)
}

func (c *checker) unknownPath(ctx context.Context) error {
	return c.expectCode(ctx, http.StatusNotFound, "GET /v0/info", c.Client.Token, "", "")
}

func (c *checker) malformed(ctx context.Context) error {
	var departures []error
	for _, route := range []string{"POST /v1/write", "POST /v1/read"} {
		departures = append(departures,
			c.expectCode(ctx, http.StatusBadRequest, route, c.Client.Token, `{"table":`, " with broken JSON"),
			c.expectCode(ctx, http.StatusBadRequest, route, c.Client.Token, `{}`, " with no table"))
	}
	return errors.Join(departures...)
}

func (c *checker) unknownOperation(ctx context.Context) error {
	code, data, err := c.send(ctx, "POST /v1/write", c.Client.Token, oddWrite)
	if err != nil {
		return err
	}
	var answer struct {
		Status  adapter.Status
		Message string
	}
	if code != http.StatusOK || json.Unmarshal(data, &answer) != nil || answer.Status != adapter.Unsupported ||
		answer.Message == "" {
		return fmt.Errorf("want HTTP 200 with status unsupported and a message; got HTTP %d with %.300s", code, data)
	}
	return nil
}

func (c *checker) noSecrets(context.Context) error {
	if len(c.answers) == 0 {
		return skipped("no statement was run")
	}
	for _, text := range c.answers {
		if c.redact(text) != text {
			return fmt.Errorf("a key or token is in: %.300s", c.redact(text))
		}
	}
	return nil
}
