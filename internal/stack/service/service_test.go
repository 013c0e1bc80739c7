package service

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

// sample loads the stored sample, after a change to its files. A nil content removes a file.
func sample(t *testing.T, change func(files, kit Files)) (*Service, error) {
	t.Helper()
	files, kit := Files{}, Files{"shared.py": []byte("shared")}
	if err := files.Add(os.DirFS("testdata/v1"), ""); err != nil {
		t.Fatal(err)
	}
	change(files, kit)
	asFS := func(files Files) fs.FS {
		dir := fstest.MapFS{}
		for name, content := range files {
			if content != nil {
				dir[name] = &fstest.MapFile{Data: content}
			}
		}
		return dir
	}
	return Load(asFS(files), "mine",
		Vocabulary{Drivers: []string{"adapter"}, Kits: map[string]fs.FS{"python": asFS(kit)}})
}

func TestStoredSampleIsRead(t *testing.T) {
	s, err := sample(t, func(_, _ Files) {})
	if err != nil {
		t.Fatal(err)
	}
	source, err := s.Source("")
	if s.Name != "my-engine" || s.Version != "1.10" || s.Driver != "adapter" || s.Order != 6 ||
		s.Ready.Contains != "version" {
		t.Errorf("got %+v", s)
	}
	got := strings.Join(source.Names(), " ")
	if err != nil ||
		got != "install.sh kit/python/shared.py service.yaml src/main.txt start.sh" {
		t.Errorf("the source is %s, %v", got, err)
	}
}

func TestKeyFollowsOnlyWhatIsInstalled(t *testing.T) {
	key := func(version string, change func(files, kit Files)) string {
		s, err := sample(t, change)
		if err != nil {
			t.Fatal(err)
		}
		key, err := s.Key(version)
		if err != nil {
			t.Fatal(err)
		}
		return key
	}
	base := key("1", func(_, _ Files) {})
	for name, matters := range map[string]bool{
		"install.sh": true, "src/main.txt": true, "src/new/file": true,
		"start.sh": false, "known.yaml": false, "src2": false, "src/a_test.go": false, "src/__pycache__/a.pyc": false, "src/.a.swp": false,
	} {
		if changed := key("1", func(files, _ Files) { files[name] = []byte("new") }) != base; changed != matters {
			t.Errorf("changing %s changes the key: %v", name, changed)
		}
	}
	if key("2", func(_, _ Files) {}) == base ||
		key("1", func(_, kit Files) { kit["shared.py"] = []byte("new") }) == base {
		t.Error("the key ignores the version or a kit")
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for _, c := range []struct{ file, old, new, want string }{
		{ManifestFile, "format: 1", "format: 2", "mine/service.yaml:1: format \"2\""},
		{ManifestFile, "my-engine", "../up", `:2: "../up" is not a name`},
		{ManifestFile, "1.10", "1/../..", `:4: "1/../.." is not a version`},
		{ManifestFile, "adapter", "adaptor", `:5: unknown driver "adaptor"; did you mean "adapter"?`},
		{ManifestFile, "driver: adapter", "", `key "driver" is missing`},
		{ManifestFile, "src/", "../secrets", `:7: input "../secrets" is not a file or folder inside mine`},
		{ManifestFile, "python", "pyton", `did you mean "python"?`},
		{ManifestFile, "http: /v1/info", "log: up", ":9: ready is either"},
		{StartFile, "\n", "\r\n", "mine/start.sh: bash cannot run a file with CRLF"},
	} {
		_, err := sample(
			t,
			func(files, _ Files) { files[c.file] = []byte(strings.Replace(string(files[c.file]), c.old, c.new, 1)) },
		)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q, got %v, want %s", c.new, err, c.want)
		}
	}
	_, err := sample(t, func(files, _ Files) { files[InstallFile] = nil })
	if err == nil ||
		!strings.Contains(err.Error(), InstallFile) {
		t.Errorf("without a recipe, got %v", err)
	}
}
