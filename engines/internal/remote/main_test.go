//go:build integration

package remote_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/internal/stack"
)

const namespace = "trial"

// wanted are the engines under test. The nightly tag adds more, and ICETRIAL_TEST_ADAPTERS replaces the list.
var wanted = []string{"duckdb", "pyiceberg", "iceberg-go"}

var (
	services *stack.Stack
	running  []harness.Participant
)

func TestMain(m *testing.M) {
	if names := os.Getenv("ICETRIAL_TEST_ADAPTERS"); names != "" {
		wanted = strings.Fields(names)
	}
	if err := withEngines(context.Background(), func() { m.Run() }); err != nil {
		log.Fatal(err)
	}
}

func withEngines(ctx context.Context, run func()) (err error) {
	registry, err := engines.Load()
	if err != nil {
		return err
	}
	specs, err := registry.Resolve(wanted, nil)
	if err != nil {
		return err
	}
	if services, err = stack.Start(ctx, stack.Options{Runtime: "process", Engines: specs}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, services.Close()) }()
	if running, err = engines.Connect(ctx, services); err != nil {
		return err
	}
	resp, err := http.Post(services.FrontURL+"/v1/namespaces", "application/json", strings.NewReader(fmt.Sprintf(`{"namespace":[%q]}`, namespace)))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	run()
	return nil
}
