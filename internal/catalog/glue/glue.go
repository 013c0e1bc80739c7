// Package glue reads the AWS Glue Data Catalog. As a catalog.Reader it makes only the calls GetTable and GetTables.
package glue

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/catalog"
	"github.com/icetrial/icetrial/internal/store"
)

const (
	timeLimit        = time.Minute
	maxResponseBytes = 64 << 20
)

// Catalog implements catalog.Reader.
type Catalog struct {
	// ID is the account that owns the catalog, or empty for the caller's.
	ID     string
	Signer *store.Signer
}

type entry struct {
	Name       string
	Parameters catalog.Parameters
}

type request struct {
	CatalogID     string            `json:"CatalogId,omitempty"`
	DatabaseName  string            `json:",omitempty"`
	DatabaseInput map[string]string `json:",omitempty"`
	Name          string            `json:",omitempty"`
	NextToken     string            `json:",omitempty"`
}

// Locate implements catalog.Reader.
func (c Catalog) Locate(ctx context.Context, namespace []string, table string) (string, error) {
	database, err := catalog.Database(namespace)
	if err != nil {
		return "", err
	}
	var reply struct{ Table entry }
	if err := c.call(ctx, "GetTable", request{DatabaseName: database, Name: table}, &reply); err != nil {
		return "", err
	}
	return reply.Table.Parameters.Metadata(database + "." + table)
}

// Tables implements catalog.Reader.
func (c Catalog) Tables(ctx context.Context, namespace []string) (names []string, err error) {
	database, err := catalog.Database(namespace)
	if err != nil {
		return nil, err
	}
	tables, err := c.list(ctx, "GetTables", database)
	for _, table := range tables {
		if table.Parameters.IsIceberg() {
			names = append(names, table.Name)
		}
	}
	return names, err
}

// Namespaces implements catalog.Reader.
func (c Catalog) Namespaces(ctx context.Context, parent []string) (names []string, err error) {
	if len(parent) > 0 {
		return nil, nil
	}
	databases, err := c.list(ctx, "GetDatabases", "")
	for _, database := range databases {
		names = append(names, database.Name)
	}
	return names, err
}

// list returns the tables or the databases of every page.
func (c Catalog) list(ctx context.Context, action, database string) (all []entry, err error) {
	for token, seen := "", map[string]bool{}; !seen[token]; {
		seen[token] = true
		var page struct {
			TableList, DatabaseList []entry
			NextToken               string
		}
		if err := c.call(ctx, action, request{DatabaseName: database, NextToken: token}, &page); err != nil {
			return nil, err
		}
		all, token = append(append(all, page.TableList...), page.DatabaseList...), page.NextToken
		if token == "" {
			return all, nil
		}
	}
	return nil, errors.New("the Glue catalog lists the same page again and again")
}

// CreateNamespace implements catalog.Writer.
func (c Catalog) CreateNamespace(ctx context.Context, name, location string) error {
	database := map[string]string{"Name": name, "LocationUri": location}
	return c.call(ctx, "CreateDatabase", request{DatabaseInput: database}, &struct{}{})
}

func (c Catalog) call(ctx context.Context, action string, body request, reply any) error {
	endpoint, err := c.Signer.URL(ctx)
	if err != nil {
		return err
	}
	body.CatalogID = c.ID
	payload, _ := json.Marshal(body) // plain data
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint+"/", bytes.NewReader(payload))
	if err != nil {
		return err
	}
	post.Header.Set("Content-Type", "application/x-amz-json-1.1")
	post.Header.Set("X-Amz-Target", "AWSGlue."+action)
	response, err := (&http.Client{Transport: store.Retrying(c.Signer), Timeout: timeLimit}).Do(post)
	if err != nil {
		return fmt.Errorf("the Glue catalog at %s does not answer: %w", endpoint, err)
	}
	defer func() { _ = response.Body.Close() }()
	answer := json.NewDecoder(io.LimitReader(response.Body, maxResponseBytes))
	if response.StatusCode == http.StatusOK {
		var data json.RawMessage
		err := answer.Decode(&data)
		if err == nil && strings.HasPrefix(action, "Get") {
			err = catalog.CheckReply(data, "Table", "TableList", "DatabaseList", "NextToken")
		}
		if err = cmp.Or(err, json.Unmarshal(data, reply)); err != nil {
			return fmt.Errorf("%s does not answer %s as Glue would: %w", endpoint, action, err)
		}
		return nil
	}
	var said struct {
		Type    string `json:"__type"`
		Message string
	}
	_ = answer.Decode(&said) // the status alone will do
	name := strings.TrimSuffix(body.DatabaseName+"."+body.Name, ".")
	if strings.HasSuffix(said.Type, "EntityNotFoundException") {
		return fmt.Errorf("%w: the Glue catalog at %s does not have %s", catalog.ErrNoTable, endpoint, name)
	}
	err = fmt.Errorf("the Glue catalog at %s answers %s for %s with %s %s %.300s",
		endpoint, action, name, response.Status, said.Type, said.Message)
	if strings.Contains(said.Type, "AccessDenied") || response.StatusCode == http.StatusForbidden {
		err = fmt.Errorf("%w (the request needs glue:%s on the catalog, the database and its tables)", err, action)
	}
	return err
}
