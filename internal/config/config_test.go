package config

import (
	"encoding/pem"
	"errors"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// A value that would change the file's structure if it were pasted into it.
const awkward = `p: "x" #${Y} \ é`

func load(t *testing.T, change func(string) string) (*File, string, error) {
	t.Helper()
	t.Setenv("TEST_PASSWORD", awkward)
	t.Setenv("TEST_SECRET", "from-a-file\n")
	t.Setenv("ICETRIAL_DOCKER_MOUNT_INSTALLS", "true")
	server := httptest.NewTLSServer(nil)
	server.Close()
	dir := t.TempDir()
	stored, err := os.ReadFile("testdata/v1.yaml")
	err = errors.Join(
		err,
		os.WriteFile(filepath.Join(dir, "ca.pem"),
			pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600),
		os.WriteFile(filepath.Join(dir, "team.yaml"), []byte(change(string(stored))), 0o600),
	)
	if err != nil {
		t.Fatal(err)
	}
	file, err := Load(filepath.Join(dir, "team.yaml"))
	return file, dir, err
}

func TestStoredSampleIsReadHoweverItIsSaved(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"clean":     strings.Clone,
		"Windows":   func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"no format": func(s string) string { return strings.TrimPrefix(s, "format: 1\n") },
		"anchors": func(s string) string {
			return strings.NewReplacer("tls: {ca: ca.pem, s", "tls: {<<: &ca {ca: ca.pem}, s", "tls: {ca: ca.pem}", "tls: *ca").Replace(s)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, dir, err := load(t, save)
			if err != nil {
				t.Fatal(err)
			}
			attached := f.Engines[1]
			for _, c := range [][2]any{
				{f.Runtime, "docker"},
				{f.EnginesDir, []string{filepath.Join(dir, "our engines")}},
				{f.ExtraCA, filepath.Join(dir, "ca.pem")},
				{f.Docker, Docker{BaseImage: "registry.example/micromamba:2", BuildNetwork: "host"}},
				{[]string{f.Engines[0].Ref, attached.Ref, f.Engines[2].Image}, []string{"second@1.10", "first", "example/third:7"}},
				{f.Engines[0].Settings, map[string]string{"answer": "no", "ratio": "1.10", "städte": "${literal}", "store.password": "hunter22", "uri": "jdbc://db?p=" + awkward}},
				{[]string{attached.Address, attached.Catalog, attached.User, attached.Password, attached.TLS.Client().ServerName}, []string{"engine.example:443", "lake", "trial", awkward, "engine"}},
				{[]string{f.Catalog.URL, f.Catalog.Warehouse, f.Catalog.Version, f.Catalog.Headers["Realm"]}, []string{"https://catalog.example/api", "trials", "1.2", "ours"}},
				{*f.Catalog.OAuth2, OAuth2{
					URL: "https://catalog.example/api/v1/oauth/tokens", ClientID: "icetrial", ClientSecret: "from-a-file",
					Scope: new("read write"),
				}},
				{f.Catalog.TLS.Client().RootCAs != nil, true},
				{*f.Store, Store{Endpoint: "https://s3.example", Region: "eu-north-1", Bucket: "lake", Prefix: "scratch/icetrial", AccessKey: "AKIAEXAMPLE", SecretKey: "from-a-file", SessionToken: "session"}},
				{slices.Compact(slices.Sorted(slices.Values(f.Secrets))), []string{"AKIAEXAMPLE", "from-a-file", "hunter22", awkward, "session"}},
			} {
				if !reflect.DeepEqual(c[0], c[1]) {
					t.Errorf("got %#v, want %#v", c[0], c[1])
				}
			}
		})
	}
}

func TestEnginesMayBeAPlainList(t *testing.T) {
	f, _, err := load(t, func(string) string { return "engines: [a, b@2]" })
	if err != nil || len(f.Engines) != 2 || f.Engines[1].Ref != "b@2" || !f.Docker.MountInstalls {
		t.Errorf("got %+v, %v", f, err)
	}
}

func TestFaultsNameTheLineAndNoSecret(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"format: 1", "format: 2", `team.yaml:1: format "2"`},
		{"runtime: docker", "runtime: dokcer", `:2: unknown runtime "dokcer"; did you mean "docker"?`},
		{"extra-ca: ca.pem", "extra-ca: team.yaml", "holds no certificate"},
		{"extra-ca: ca.pem", "extra-ca: absent.pem", "absent.pem: no such file"},
		{"answer: no", "answer: {a: b}", ":12: answer holds more keys"},
		{"answer: no", `answer: "a\nb=c"`, ":12: the value must be one line"},
		{"answer: no", "answer: ${1}", ":12: a variable is written ${NAME}"},
		{"answer: no", "answer: ${TEST_UNSET}", ":12: the environment variable TEST_UNSET is not set"},
		{"engine.example:443", "https://u:hunter22@engine.example", ":18: expected HOST:PORT"},
		{"    address: engine.example:443\n", "", "is for an engine that already runs"},
		{"    image: example", "    address: h:1\n    image: example", "either image or address"},
		{"https://catalog", "catalog", ":26: expected a URL"},
		{"https://catalog", "https://u:hunter22@catalog", ":26: the URL must hold no user"},
		{"https://catalog", "http://catalog", "tls needs an https:// url"},
		{"  warehouse:", "  token: hunter22\n  warehouse:", "either token or oauth2"},
		{"client-secret:", "client_secret:", `did you mean "client-secret"?`},
		{"headers: {Realm: ours}", "headers: Authorization=hunter22", ":29: expected keys and values"},
		{"bucket: lake", "bucket: s3://lake", ":38: \"s3://lake\" is not a bucket's name"},
		{"/scratch/icetrial/", "a/../b", ":39: the prefix is a plain path"},
		{"s3.example/", "s3.example/lake", ":36: the endpoint must have no path"},
		{"  access-key: AKIAEXAMPLE\n", "", `key "access-key" is missing`},
	} {
		_, _, err := load(t, func(s string) string { return strings.Replace(s, c.old, c.new, 1) })
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter22") {
			t.Errorf("with %q, got %v, want %s", c.new, err, c.want)
		}
	}
	for text, want := range map[string]string{
		"catalog: {url: 'http://c'}":     "add a store section",
		"engines: {a: {address: 'h:1'}}": "add the catalog and store sections",
		"engines:\n  - a: {image: b}":    ":2: engines with a setup are keys",
	} {
		_, _, err := load(t, func(string) string { return text })
		if err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("with %q, got %v, want %s", text, err, want)
		}
	}
}

func TestExtraAuthorityFromTheEnvironmentIsChecked(t *testing.T) {
	t.Setenv("ICETRIAL_EXTRA_CA", "testdata/v1.yaml")
	_, err := Load("")
	if err == nil ||
		!strings.Contains(err.Error(), "ICETRIAL_EXTRA_CA: testdata/v1.yaml holds no certificate") {
		t.Errorf("got %v", err)
	}
}
