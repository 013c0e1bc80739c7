// Package example builds the tables of the worked example, with real engines.
package example

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"

	"github.com/icetrial/icetrial/fixtures"
	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/locate"
	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/stack"
)

const namespace = "sales"

// Build makes the example's tables in a stack of our own. The first engine
// takes the set-up steps of each table's scenario, and the last those with a role.
func Build(ctx context.Context, s *stack.Stack, engines []harness.Participant) error {
	if err := post(ctx, s, "", map[string]any{"namespace": []string{namespace}}); err != nil {
		return err
	}
	for _, file := range []string{"orders.yaml", "cities.yaml"} {
		data, _ := fixtures.Files().ReadFile(file) // embedded
		steps, err := scenario.Parse(file, data)
		if err == nil {
			err = build(ctx, s, engines, steps)
		}
		if err != nil {
			return fmt.Errorf("cannot build the example's %s: %w", file, err)
		}
	}
	return nil
}

func build(ctx context.Context, s *stack.Stack, engines []harness.Participant, steps *scenario.Scenario) error {
	state := &model.Table{}
	for _, step := range steps.Steps {
		next, err := state.Apply(step.Op)
		if err != nil {
			return err
		}
		op, engine := step.Op, engines[0]
		if step.Role != "" {
			engine = engines[len(engines)-1]
		}
		t := table.Table{Namespace: []string{namespace}, Name: steps.Name, Columns: state.Columns, PartitionBy: state.PartitionBy}
		switch op.Kind {
		case table.Create:
			t.Columns, t.PartitionBy, op.Columns, op.PartitionBy = op.Columns, op.PartitionBy, nil, nil
		case table.Branch:
			if op.Snapshot, err = tag(ctx, s, steps.Name); err != nil {
				return err
			}
		}
		if _, err := engine.Engine.Write(ctx, t, op); err != nil {
			return fmt.Errorf("%s by %s: %w", op.Kind, engine.ID(), err)
		}
		state = next
	}
	return nil
}

// tag names the current snapshot and returns it. It asks the catalog, since no operation makes a tag.
func tag(ctx context.Context, s *stack.Stack, name string) (int64, error) {
	location, err := locate.Catalog{URL: s.Catalog.URL, Transport: s.Catalog.Transport}.Metadata(ctx, namespace+"."+name)
	if err != nil {
		return 0, err
	}
	t, err := lake.Load(ctx, lake.S3(s.Store.Client), location)
	if err != nil {
		return 0, err
	}
	update := map[string]any{"action": "set-snapshot-ref", "ref-name": "january-close", "type": "tag", "snapshot-id": t.CurrentSnapshotID}
	return t.CurrentSnapshotID, post(ctx, s, "/"+namespace+"/tables/"+name, map[string]any{"requirements": []any{}, "updates": []any{update}})
}

func post(ctx context.Context, s *stack.Stack, path string, body any) error {
	data, _ := json.Marshal(body) // plain data
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.Catalog.URL+"/v1/namespaces"+path, bytes.NewReader(data))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.Catalog.Transport.RoundTrip(request)
	if err != nil {
		return err
	}
	if _ = response.Body.Close(); response.StatusCode != http.StatusOK {
		return fmt.Errorf("the catalog answered %s", response.Status)
	}
	return nil
}

// Inventory returns the example's inventory for a stack. It holds that stack's secrets.
func Inventory(s *stack.Stack) []byte {
	template, _ := fixtures.Files().ReadFile("inventory.yaml") // embedded
	values := map[string]string{
		"CATALOG_URI": s.Catalog.URL, "CATALOG_TOKEN": s.Catalog.Token(),
		"S3_ENDPOINT": s.Store.Endpoint, "S3_ACCESS_KEY": s.Store.AccessKey, "S3_SECRET_KEY": s.Store.SecretKey,
	}
	return []byte(os.Expand(string(template), func(name string) string { return values[name] }))
}
