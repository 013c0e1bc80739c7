package stack

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/icetrial/icetrial/internal/stack/stacktest"
)

func TestBuiltinServicesLoad(t *testing.T) {
	var names []string
	for _, spec := range toStart(Options{Engines: fakeOptions(t, "", byPage).Engines}, "docker") {
		names = append(names, spec.Service.Name)
	}
	if want := []string{"minio", "catalog", "relay", "fake"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}

func TestServiceGetsTheContractAndNothingOfTheUsers(t *testing.T) {
	users := []string{
		"HTTP_PROXY",
		"http_proxy",
		"HTTPS_PROXY",
		"ALL_PROXY",
		"LANG",
		"AWS_PROFILE",
		"AWS_SESSION_TOKEN",
		"JAVA_TOOL_OPTIONS",
		"PYTHONPATH",
	}
	for _, name := range users {
		t.Setenv(name, "http://127.0.0.1:1")
	}
	t.Setenv("TZ", "Asia/Kathmandu")
	t.Setenv("LC_ALL", "C")
	options := fakeOptions(t, serveFake(), byPage)
	options.Engines[0].Config.Settings = map[string]string{"b": `$(x) "é" \`, "a": ""}
	s := mustStart(t, options)
	env := environmentOf(t, s.Engines[0])
	for _, name := range users {
		if value, found := env[name]; found {
			t.Errorf("%s=%s was inherited", name, value)
		}
	}
	for name, want := range map[string]string{
		"TZ": "UTC", "ICETRIAL_HOST": "127.0.0.1", "ICETRIAL_VERSION": "1", "HOME": env["ICETRIAL_WORK"], "ICETRIAL_CATALOG_URI": s.FrontURL,
		"ICETRIAL_S3_ENDPOINT": s.Store.Endpoint, "AWS_ACCESS_KEY_ID": "team-key", "AWS_EC2_METADATA_DISABLED": "true",
	} {
		if env[name] != want {
			t.Errorf("%s is %q, want %q", name, env[name], want)
		}
	}
	if !strings.HasSuffix(env["LC_ALL"], "UTF-8") {
		t.Errorf("LC_ALL is %q", env["LC_ALL"])
	}
	if got, want := contentOf(t, env["ICETRIAL_SETTINGS"]), "a=\nb=$(x) \"é\" \\\n"; got != want {
		t.Errorf("the settings are %q, want %q", got, want)
	}
	check(t, s.Close())
	log := contentOf(t, filepath.Join(options.LogDir, "fake@1.log"))
	if !strings.Contains(log, "my secrets are [redacted] [redacted]\n") {
		t.Errorf("the log is %q", log)
	}
	if left, _ := os.ReadDir(filepath.Join(options.Cache, "runs")); len(left) > 0 || state(env["pid"]) != "" {
		t.Errorf("after Close there are files %v and a process in state %q", left, state(env["pid"]))
	}
}

func TestFrontSignsRequestsOnlyUnderItsSecretPath(t *testing.T) {
	s := mustStart(t, fakeOptions(t, serveFake(), byPage))
	for path, want := range map[string]string{
		"/v1/config":                        "Bearer team-token /v1/config?warehouse=w+h",
		"/v1/namespaces/a%1Fb%2Fc?page=%2B": "Bearer team-token /v1/namespaces/a%1Fb%2Fc?page=%2B",
	} {
		if _, got := fetch(t, http.MethodGet, s.FrontURL+path, "the engine's own", ""); got != want {
			t.Errorf("the catalog saw %q, want %q", got, want)
		}
	}
	status, _ := fetch(t, http.MethodGet, s.FrontURL[:strings.LastIndex(s.FrontURL, "/")]+"/v1/config", "", "")
	if status != http.StatusNotFound {
		t.Errorf("without the path the status is %d", status)
	}
}

func TestFailureToStartIsExplained(t *testing.T) {
	for _, c := range []struct{ name, start, ready, want string }{
		{"exit", `printf 'bad key %s' "$AWS_SECRET_ACCESS_KEY" >&2; exit 7`, byPage, "exit status 7)\nThe end of"},
		{"secret in the tail", `printf 'bad key %s' "$AWS_SECRET_ACCESS_KEY" >&2; exit 7`, byPage, "\n    bad key [redacted]"},
		{"daemon", "sleep 600 &", "{log: up}", "must stay in the foreground"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := Start(t.Context(), fakeOptions(t, c.start, c.ready))
			wantError(t, err, "fake@1 did not start", c.want)
		})
	}
}

func TestServiceThatIsNeverReady(t *testing.T) {
	defer func(limit time.Duration) { readyLimit = limit }(readyLimit)
	readyLimit = 300 * time.Millisecond
	_, err := Start(t.Context(), fakeOptions(t, "exec sleep 600", "{log: up}"))
	wantError(t, err, "not ready after", `does not say "up"`)
}

func TestInterruptedStartStopsEverything(t *testing.T) {
	pidFile := filepath.Join(t.TempDir(), "pid")
	options := fakeOptions(t, "sleep 600 & echo $! >'"+pidFile+"'; wait", "{log: up}")
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() {
		_, err := Start(ctx, options)
		result <- err
	}()
	stacktest.Eventually(t, "the service has a child",
		func() bool { info, err := os.Stat(pidFile); return err == nil && info.Size() > 0 })
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	stacktest.Eventually(t, "the child has ended",
		func() bool { return state(strings.TrimSpace(contentOf(t, pidFile))) == "" })
}

func TestRestartReplacesADeadOrFrozenEngine(t *testing.T) {
	s := mustStart(t, fakeOptions(t, "mkdir fresh && "+serveFake(), byPage))
	engine, service := s.Engines[0], s.Service("fake")
	first := environmentOf(t, engine)["pid"]
	check(t, service.Freeze())
	stacktest.Eventually(t, "it is frozen", func() bool { return state(first) == "T" })
	check(t, service.Thaw())
	if environmentOf(t, engine)["pid"] != first {
		t.Error("thawing replaced it")
	}
	check(t, service.Freeze())
	check(t, engine.Restart(t.Context()))
	if environmentOf(t, engine)["pid"] == first || state(first) != "" || !engine.Alive() {
		t.Error("the frozen engine was not replaced")
	}
	check(t, service.Kill())
	if engine.Alive() {
		t.Error("it is alive after Kill")
	}
	check(t, engine.Restart(t.Context()))
	check(t, s.Close())
	wantError(t, engine.Restart(t.Context()), "closed")
}

func TestPortThatIsTakenIsPassedOver(t *testing.T) {
	squatter, err := net.Listen("tcp", loopback(0))
	check(t, err)
	defer func() { _ = squatter.Close() }()
	reserved, claim, err := reservePort()
	check(t, err)
	defer func() { _ = claim.Close() }()
	random, offers := pickPort, []int{squatter.Addr().(*net.TCPAddr).Port, reserved}
	defer func() { pickPort = random }()
	left := offers
	pickPort = func() (port int) {
		if len(left) == 0 {
			return random()
		}
		port, left = left[0], left[1:]
		return port
	}
	s := mustStart(t, fakeOptions(t, serveFake(), byPage))
	if port := s.Service("fake").port; slices.Contains(offers, port) || len(left) > 0 {
		t.Errorf("it got port %d of %v", port, offers)
	}
}

func TestPortThatIsTakenDuringTheStartIsGivenUp(t *testing.T) {
	dir := t.TempDir()
	options := fakeOptions(t,
		"cd '"+dir+`'; echo "$ICETRIAL_PORT" >>ports; until [ -e go ]; do sleep 0.02; done; `+serveFake(), byPage)
	squatter := &http.Server{Handler: http.NotFoundHandler()}
	defer func() { _ = squatter.Close() }()
	result := make(chan error)
	go func() {
		s, err := Start(t.Context(), options)
		if err == nil {
			err = s.Close()
		}
		result <- err
	}()
	ports := func() []string {
		text, _ := os.ReadFile(filepath.Join(dir, "ports"))
		return strings.Fields(string(text))
	}
	stacktest.Eventually(t, "the service has a port", func() bool { return len(ports()) > 0 })
	listener, err := net.Listen("tcp", "127.0.0.1:"+ports()[0])
	check(t, err)
	go func() { _ = squatter.Serve(listener) }()
	check(t, os.WriteFile(filepath.Join(dir, "go"), nil, 0o600))
	check(t, <-result)
	if got := ports(); len(got) != 2 || got[0] == got[1] {
		t.Errorf("it tried the ports %v", got)
	}
}

func TestTwoStacksShareACacheAndNothingElse(t *testing.T) {
	options := fakeOptions(t, serveFake(), byPage)
	first, second := mustStart(t, options), mustStart(t, options)
	a, b := environmentOf(t, first.Engines[0]), environmentOf(t, second.Engines[0])
	for _, name := range []string{"ICETRIAL_PORT", "ICETRIAL_TOKEN", "ICETRIAL_WORK", "ICETRIAL_CATALOG_URI"} {
		if a[name] == b[name] {
			t.Errorf("both have %s=%s", name, a[name])
		}
	}
	check(t, second.Close())
	_, err := os.Stat(a["ICETRIAL_WORK"])
	if err != nil || !first.Engines[0].Alive() ||
		a["ICETRIAL_PREFIX"] != b["ICETRIAL_PREFIX"] {
		t.Errorf("the first stack was disturbed: %v", err)
	}
}

func TestAttachedServiceThatDoesNotAnswerIsNamed(t *testing.T) {
	options := fakeOptions(t, serveFake(), byPage)
	port, claim, err := reservePort()
	check(t, err)
	defer func() { _ = claim.Close() }()
	options.Config.Catalog.URL = "http://" + loopback(port)
	_, err = Start(t.Context(), options)
	wantError(t, err, "the catalog at "+options.Config.Catalog.URL+" does not answer")
	var problems []string
	for _, c := range Diagnose(t.Context(), options) {
		if c.Level == Problem {
			problems = append(problems, c.Subject)
		}
	}
	if !slices.Equal(problems, []string{"catalog"}) {
		t.Errorf("the doctor finds problems with %v", problems)
	}
}

func TestMachineWithNothingIsToldWhatToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	err := Prepare(t.Context(), Options{Runtime: "process", Cache: t.TempDir()})
	wantError(t, err, "micromamba", "Docker")
	if strings.Contains(err.Error(), "\n") {
		t.Errorf("it is said more than once: %v", err)
	}
}

func TestAnAttachedBucketIsAskedForItsRegion(t *testing.T) {
	options := Options{Runtime: "process", Cache: t.TempDir(), Config: mockServices(t)}
	options.Config.Store.Region = ""
	if region := mustStart(t, options).Store.Region; region != "eu-north-1" {
		t.Errorf("the region is %q", region)
	}
}
