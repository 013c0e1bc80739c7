// Package locate finds a table's metadata file in a REST catalog. It sends only GET requests.
package locate

import (
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// ErrNoTable means that the name is malformed, or that the catalog has no such table.
var ErrNoTable = errors.New("no such table")

const (
	maxResponseBytes = 256 << 20 // a table's response holds its whole metadata
	timeLimit        = time.Minute
)

// Catalog is a REST catalog.
type Catalog struct {
	// URL stops before /v1.
	URL, Warehouse string
	// Transport adds the credentials.
	Transport http.RoundTripper
}

// Split reads NAMESPACE.TABLE, where the namespace may have several levels and a part with a dot stands in double quotes.
func Split(name string) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(name))
	reader.Comma = '.'
	parts, err := reader.Read()
	if err != nil || len(parts) < 2 || slices.Contains(parts, "") {
		return nil, fmt.Errorf("%w: write %q as NAMESPACE.TABLE, with double quotes around a part that has a dot", ErrNoTable, name)
	}
	return parts, nil
}

// Metadata returns the location of the table's current metadata file.
func (c Catalog) Metadata(ctx context.Context, name string) (string, error) {
	parts, err := Split(name)
	if err != nil {
		return "", err
	}
	last := len(parts) - 1
	path, err := c.tablesPath(ctx, parts[:last])
	if err != nil {
		return "", err
	}
	path += "/" + escape(parts[last])
	var table struct {
		Location string `json:"metadata-location"`
	}
	switch status, err := c.get(ctx, path, &table); {
	case status == http.StatusNotFound:
		return "", fmt.Errorf("%w: the catalog at %s does not have %s", ErrNoTable, c.URL, name)
	case err != nil:
		return "", err
	case table.Location == "":
		return "", fmt.Errorf("the catalog at %s gives no metadata-location for %s", c.URL, name)
	}
	return table.Location, nil
}

// Tables returns the names of the tables in a namespace.
func (c Catalog) Tables(ctx context.Context, namespace []string) ([]string, error) {
	path, err := c.tablesPath(ctx, namespace)
	if err != nil {
		return nil, err
	}
	var names []string
	for query, seen := "", map[string]bool{}; !seen[query]; {
		seen[query] = true
		var page struct {
			Next        string `json:"next-page-token"`
			Identifiers []struct{ Name string }
		}
		if status, err := c.get(ctx, path+query, &page); status == http.StatusNotFound {
			return nil, fmt.Errorf("%w: the catalog at %s has no namespace %s", ErrNoTable, c.URL, Join(namespace))
		} else if err != nil {
			return nil, err
		}
		for _, table := range page.Identifiers {
			names = append(names, table.Name)
		}
		if page.Next == "" {
			return names, nil
		}
		query = "?pageToken=" + url.QueryEscape(page.Next)
	}
	return nil, fmt.Errorf("the catalog at %s lists the same page of tables again and again", c.URL)
}

// Join spells a name as Split reads it.
func Join(parts []string) string {
	var name strings.Builder
	writer := csv.NewWriter(&name)
	writer.Comma = '.'
	_ = writer.WriteAll([][]string{parts}) // a Builder cannot fail
	return strings.TrimSuffix(name.String(), "\n")
}

// escape encodes a plus too, which some catalogs read as a space.
func escape(part string) string { return strings.ReplaceAll(url.PathEscape(part), "+", "%2B") }

func (c Catalog) tablesPath(ctx context.Context, namespace []string) (string, error) {
	path := "/v1/config"
	if c.Warehouse != "" {
		path += "?warehouse=" + url.QueryEscape(c.Warehouse)
	}
	var config struct{ Defaults, Overrides map[string]string }
	if _, err := c.get(ctx, path, &config); err != nil {
		return "", err
	}
	setting := func(key string) string { return cmp.Or(config.Overrides[key], config.Defaults[key]) }
	levels := make([]string, len(namespace))
	for i, level := range namespace {
		levels[i] = escape(level)
	}
	return strings.TrimSuffix("/v1/"+strings.Trim(setting("prefix"), "/"), "/") +
		"/namespaces/" + strings.Join(levels, cmp.Or(setting("namespace-separator"), "%1F")) + "/tables", nil
}

func (c Catalog) get(ctx context.Context, path string, into any) (status int, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.URL+path, nil)
	if err != nil {
		return 0, err
	}
	response, err := (&http.Client{Transport: c.Transport, Timeout: timeLimit}).Do(request)
	if err != nil {
		return 0, fmt.Errorf("the catalog at %s does not answer: %w", c.URL, err)
	}
	defer func() { _ = response.Body.Close() }()
	body := io.LimitReader(response.Body, maxResponseBytes)
	if response.StatusCode != http.StatusOK {
		var refusal struct{ Error struct{ Message string } }
		_ = json.NewDecoder(body).Decode(&refusal) // the status alone will do
		return response.StatusCode, fmt.Errorf("the catalog at %s answers GET %s with %s %s", c.URL, path, response.Status, refusal.Error.Message)
	}
	if err := json.NewDecoder(body).Decode(into); err != nil {
		return response.StatusCode, fmt.Errorf("%s does not answer GET %s as an Iceberg REST catalog would: %w", c.URL, path, err)
	}
	return response.StatusCode, nil
}
