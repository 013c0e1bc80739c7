//go:build integration

package engines

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/stack"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// optionsFrom reads a config file as the command does.
func optionsFrom(t *testing.T, text string, refs ...string) stack.Options {
	t.Helper()
	path := filepath.Join(t.TempDir(), "team.yaml")
	check(t, os.WriteFile(path, []byte(text), 0o600))
	file, err := config.Load(path)
	check(t, err)
	registry, err := Load()
	check(t, err)
	specs, err := registry.Resolve(refs, file.Engines)
	check(t, err)
	return stack.Options{Runtime: file.Runtime, Config: *file, Engines: specs}
}

func start(t *testing.T, options stack.Options) (*stack.Stack, []harness.Participant) {
	t.Helper()
	running, err := stack.Start(t.Context(), options)
	check(t, err)
	t.Cleanup(func() { check(t, running.Close()) })
	participants, err := Connect(t.Context(), running)
	check(t, err)
	for _, participant := range participants {
		t.Cleanup(func() { _ = participant.Engine.Close() })
	}
	return running, participants
}

// writeAndRead has each engine make a table and read back a row that a wrong zone or locale would bend.
func writeAndRead(t *testing.T, running *stack.Stack, namespace string, participants []harness.Participant) {
	t.Helper()
	if direct := running.Catalog.Direct; direct != nil {
		check(t, direct.CreateNamespace(t.Context(), namespace, running.Store.Location()+"/"+namespace))
	} else {
		body := strings.NewReader(`{"namespace":["` + namespace + `"]}`)
		response, err := http.Post(running.FrontURL+"/v1/namespaces", "application/json", body)
		check(t, err)
		check(t, response.Body.Close())
	}
	columns := []table.Column{
		{Name: "city", Type: table.Type{Kind: table.String}},
		{Name: "at", Type: table.Type{Kind: table.TimestampTz}},
	}
	canonical := func(texts ...string) (row table.Row) {
		for i, text := range texts {
			value, err := columns[i].Type.Parse(text)
			check(t, err)
			row = append(row, value)
		}
		return row
	}
	row := canonical("İzmir 東京", "2024-03-31T01:30:00Z")
	for i, p := range participants {
		name := fmt.Sprint("t", i)
		target := table.Table{
			Namespace: []string{namespace},
			Name:      name,
			Columns:   columns,
			Location:  running.Store.Location() + "/" + namespace + "/" + name,
		}
		_, createErr := p.Engine.Write(t.Context(), target, table.Op{Kind: table.Create, FormatVersion: 2})
		_, insertErr := p.Engine.Write(
			t.Context(),
			target,
			table.Op{Kind: table.Insert, Columns: columns, Rows: []table.Row{row}},
		)
		rows, _, readErr := p.Engine.Read(t.Context(), target, table.Query{Columns: columns})
		if err := errors.Join(createErr, insertErr, readErr); err != nil || len(rows) != 1 {
			t.Errorf("%s gives %v, %v", p.ID(), rows, err)
		} else if got := canonical(rows[0][0].String(), rows[0][1].String()); got.String() != row.String() {
			t.Errorf("%s gives %s, want %s", p.ID(), got, row)
		}
	}
}

func TestDefaultEnginesUnderAnOddEnvironment(t *testing.T) {
	options := optionsFrom(t, "runtime: process")
	check(t, stack.Prepare(t.Context(), options))
	var proxied atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		proxied.Add(1)
		w.WriteHeader(http.StatusBadGateway)
	}))
	defer proxy.Close()
	for name, value := range map[string]string{
		"HTTP_PROXY": proxy.URL, "http_proxy": proxy.URL, "HTTPS_PROXY": proxy.URL, "ALL_PROXY": proxy.URL, "NO_PROXY": "", "no_proxy": "",
		"TZ": "Asia/Kathmandu", "LC_ALL": "tr_TR.ISO-8859-9", "JAVA_TOOL_OPTIONS": "-Xmx1m",
	} {
		t.Setenv(name, value)
	}
	running, participants := start(t, options)
	writeAndRead(t, running, "started", participants)
	if n := proxied.Load(); n > 0 {
		t.Errorf("%d requests went to the proxy", n)
	}

	t.Run("a second run attaches", func(t *testing.T) {
		second, attached := start(t, optionsFrom(t, string(running.AttachConfig(nil))))
		if second.Runtime != "attached" || len(attached) != len(participants) || !attached[0].Attached ||
			attached[0].Restart != nil {
			t.Fatalf("got %+v in the runtime %s", attached, second.Runtime)
		}
		writeAndRead(t, second, "attached", attached)
		check(t, second.Close())
		check(t, running.Healthy(t.Context()))
	})
	t.Run("another version than the one asked for is refused", func(t *testing.T) {
		text := strings.Replace(string(running.AttachConfig(nil)), participants[2].ID(), participants[2].Name+"@0.1", 1)
		second, err := stack.Start(t.Context(), optionsFrom(t, text))
		check(t, err)
		defer func() { check(t, second.Close()) }()
		if _, err := Connect(
			t.Context(),
			second,
		); err == nil ||
			!strings.Contains(err.Error(), "reports version "+participants[2].Version) {
			t.Errorf("got %v", err)
		}
	})
	t.Run("a killed engine restarts behind the same participant", func(t *testing.T) {
		victim := participants[2]
		check(t, running.Service(victim.Name).Kill())
		if _, err := victim.Engine.Version(t.Context()); !errors.Is(err, harness.ErrGone) {
			t.Errorf("the dead engine gives %v", err)
		}
		check(t, victim.Restart(t.Context()))
		writeAndRead(t, running, "restarted", []harness.Participant{victim})
	})
}
