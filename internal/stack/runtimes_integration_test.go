//go:build integration

package stack

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/icetrial/icetrial/internal/config"
	"github.com/icetrial/icetrial/internal/stack/cache"
	"github.com/icetrial/icetrial/internal/stack/docker"
	"github.com/icetrial/icetrial/internal/stack/stacktest"
)

// caller is an engine that is ready once it has reached the store, and the catalog several times at once.
const caller = `get() {
  local rest=${1#http://}
  local address=${rest%%/*}
  exec 5<>"/dev/tcp/${address%:*}/${address#*:}"
  printf 'GET /%s HTTP/1.0\r\nHost: %s\r\n\r\n' "${rest#*/}" "$address" >&5
  [[ $(cat <&5) == HTTP/1.?' 200'* ]]
}
for _ in 1 2 3 4 5 6 7 8; do get "$ICETRIAL_CATALOG_URI/v1/namespaces" & calls+=($!); done
for call in "${calls[@]}"; do wait "$call" || exit 1; done
get "$ICETRIAL_S3_ENDPOINT/minio/health/live" || exit 2
echo "reached both with $AWS_SECRET_ACCESS_KEY"
exec sleep 3600`

func realOptions(t *testing.T, runtime, start string) Options {
	file, err := config.Load("")
	check(t, err)
	return Options{
		Runtime: runtime,
		Config:  *file,
		Engines: []Spec{{Service: stacktest.Service(t, "", start, "{log: reached both}"), Version: "1"}},
	}
}

func TestProcessRuntime(t *testing.T) { exercise(t, "process") }

func TestDockerRuntime(t *testing.T) {
	stacktest.WithDocker(t, func(t *testing.T) {
		s := exercise(t, "docker")
		if left := dockerKinds(t, s.run.ID); len(left) > 0 {
			t.Errorf("after Close there are %v", left)
		}
	})
}

func exercise(t *testing.T, runtime string) *Stack {
	options := realOptions(t, runtime, caller)
	options.LogDir = t.TempDir()
	s := mustStart(t, options)
	check(t, s.Healthy(t.Context()))
	wantStatus := func(want int, method, url, body string) {
		t.Helper()
		if status, answer := fetch(t, method, url, "", body); status != want {
			t.Fatalf("%s %s gives %d, want %d: %s", method, url, status, want, answer)
		}
	}
	wantStatus(http.StatusUnauthorized, http.MethodGet, s.Catalog.URL+"/v1/namespaces", "")
	wantStatus(http.StatusOK, http.MethodPost, s.FrontURL+"/v1/namespaces", `{"namespace":["n"]}`)
	wantStatus(http.StatusOK, http.MethodPost, s.FrontURL+"/v1/namespaces/n/tables",
		`{"name":"t","schema":{"type":"struct","fields":[]}}`)
	for _, started := range s.services {
		// Another of this host's own addresses, on which a service that binds them all would answer.
		if conn, err := net.DialTimeout("tcp", fmt.Sprintf("127.0.0.2:%d", started.port), time.Second); err == nil {
			_ = conn.Close()
			t.Errorf("%s listens beyond 127.0.0.1", started.spec.ID())
		}
	}
	for _, name := range []string{storeName, catalogName} {
		check(t, s.Service(name).Freeze())
		brief, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
		if s.Healthy(brief) == nil {
			t.Errorf("healthy while %s is frozen", name)
		}
		cancel()
		check(t, s.Service(name).Thaw())
		check(t, s.Healthy(t.Context()))
		check(t, s.Service(name).Kill())
		if s.Healthy(t.Context()) == nil || s.Service(name).Alive() {
			t.Errorf("healthy while %s is dead", name)
		}
		check(t, s.Service(name).Restart(t.Context()))
	}
	wantStatus(http.StatusOK, http.MethodGet, s.FrontURL+"/v1/namespaces/n/tables/t", "")
	if relay := s.Service(relayName); runtime == "docker" {
		check(t, relay.Kill())
		wantError(t, s.Healthy(t.Context()), "relay")
		check(t, relay.Restart(t.Context()))
	}
	check(t, s.Service("fake").Freeze())
	check(t, s.Engines[0].Restart(t.Context()))
	check(t, s.Close())
	logs, _ := filepath.Glob(filepath.Join(options.LogDir, "*"))
	var all string
	for _, log := range logs {
		all += contentOf(t, log)
	}
	if s.Redact(all) != all || strings.Count(all, "reached both with [redacted]") != 2 {
		t.Errorf("the logs are:\n%s", all)
	}
	return s
}

func dockerKinds(t *testing.T, run string) (kinds []string) {
	daemon, err := docker.Connect(t.Context())
	check(t, err)
	folder, err := cache.Open("")
	check(t, err)
	resources, err := daemon.Resources(t.Context(), docker.Owner{Cache: cacheID(folder), Run: run})
	check(t, err)
	for _, resource := range resources {
		kinds = append(kinds, resource.Kind)
	}
	return slices.Compact(kinds)
}

func TestContainersReachServicesAttachedOnLoopback(t *testing.T) {
	stacktest.WithDocker(t, func(t *testing.T) {
		options := realOptions(t, "docker", caller)
		mock := mockServices(t)
		options.Config.Store, options.Config.Catalog, options.Config.Secrets = mock.Store, mock.Catalog, mock.Secrets
		if s := mustStart(t, options); s.Service(storeName) != nil || s.Service(catalogName) != nil {
			t.Error("it started a store or catalog of its own")
		}
		options.Engines = realOptions(t, "docker", `echo "bad key $AWS_SECRET_ACCESS_KEY" >&2; exit 7`).Engines
		_, err := Start(t.Context(), options)
		wantError(t, err, "fake@1 did not start", "exit status 7", "bad key [redacted]")
	})
}

func init() {
	roles["docker harness"] = func() {
		s, err := Start(context.Background(), realOptions(new(testing.T), "docker", caller))
		if err != nil {
			panic(err)
		}
		fmt.Println(s.run.ID, s.Service("fake").Freeze())
		time.Sleep(time.Hour)
		_ = s.Close()
	}
}

func TestKilledHarnessLeavesNothingInDocker(t *testing.T) {
	stacktest.WithDocker(t, func(t *testing.T) {
		harness := exec.CommandContext(t.Context(), os.Args[0])
		harness.Env, harness.Stderr = append(os.Environ(), "TEST_ROLE=docker harness"), os.Stderr
		output, err := harness.StdoutPipe()
		check(t, err)
		check(t, harness.Start())
		var run string
		_, err = fmt.Fscan(output, &run)
		check(t, err)
		ours := func() []Leftover {
			leftovers, err := Leftovers(t.Context(), "", Cached{})
			check(t, err)
			return slices.DeleteFunc(leftovers, func(l Leftover) bool { return !strings.Contains(l.Name, run) })
		}
		if live := ours(); len(live) > 0 ||
			!slices.Equal(dockerKinds(t, run), []string{"container", "volume", "network"}) {
			t.Fatalf("the live run has %v, and %v would be removed", dockerKinds(t, run), live)
		}
		check(t, harness.Process.Kill())
		_ = harness.Wait()
		stacktest.Eventually(t, "the paused container, the store's volume and all else have gone", func() bool {
			return len(ours()) == 0 && len(dockerKinds(t, run)) == 0
		})
	})
}
