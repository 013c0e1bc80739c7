//go:build integration && nightly

package e2e

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/results/diff"
	"github.com/icetrial/icetrial/internal/stack/cache"
)

// alteration changes one file of an archive. Without an old text it leaves the file out.
type alteration struct{ file, old, new string }

// repacked writes the files under some roots as a zip archive, with the same bytes each time.
func repacked(t *testing.T, name string, from fs.FS, roots []string, change alteration) string {
	var packed bytes.Buffer
	archive, altered := zip.NewWriter(&packed), change.file == ""
	for _, root := range roots {
		must(t, fs.WalkDir(from, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasSuffix(name, ".pyc") {
				return err
			}
			data, err := fs.ReadFile(from, name)
			must(t, err)
			if name == change.file {
				altered = bytes.Contains(data, []byte(change.old))
				if change.old == "" {
					return nil
				}
				data = bytes.ReplaceAll(data, []byte(change.old), []byte(change.new))
			}
			file, err := archive.CreateHeader(&zip.FileHeader{Name: name})
			must(t, err)
			_, err = file.Write(data)
			return err
		}))
	}
	must(t, archive.Close())
	if !altered {
		t.Fatalf("the release has no %s with %q", change.file, change.old)
	}
	return saved(t, name, packed.String())
}

func only(t *testing.T, pattern string) string {
	found, _ := filepath.Glob(pattern)
	if len(found) != 1 {
		t.Fatalf("%s matches %q", pattern, found)
	}
	return found[0]
}

// removeOwnInstalls removes those that the test adds to the shared cache, as each takes most of a gigabyte.
func removeOwnInstalls(t *testing.T) {
	folder, err := cache.Open("")
	must(t, err)
	pattern := filepath.Join(folder.Dir, "installs", "*-own-*")
	before, _ := filepath.Glob(pattern)
	t.Cleanup(func() {
		after, _ := filepath.Glob(pattern)
		for _, path := range lists.Without(after, before) {
			must(t, os.RemoveAll(path))
		}
	})
}

func alteredWheel(t *testing.T, change alteration) string {
	removeOwnInstalls(t)
	info := only(t, installed(t, "pyiceberg")+"/env/lib/python3.12/site-packages/pyiceberg-*.dist-info")
	name := strings.TrimSuffix(filepath.Base(info), ".dist-info") + "-py3-none-any.whl"
	return repacked(t, name, os.DirFS(filepath.Dir(info)), []string{"pyiceberg", filepath.Base(info)}, change)
}

func alteredJar(t *testing.T, engine string, change alteration) string {
	return alteredArchive(t, only(t, installed(t, engine)+"/lib/iceberg-"+engine+"-runtime-*.jar"), change)
}

func alteredArchive(t *testing.T, path string, change alteration) string {
	release, err := zip.OpenReader(path)
	must(t, err)
	defer func() { must(t, release.Close()) }()
	return repacked(t, "ours.jar", release, []string{"."}, change)
}

var (
	ignoresDeletes = alteration{"pyiceberg/io/pyarrow.py", "if positional_deletes:", "if False:"}
	missesRowID    = alteration{"org/apache/iceberg/TableMetadataParser.class", "next-row-id", "next-row-ix"}
)

func buildConfig(t *testing.T, engine, build string) string {
	return saved(t, "team.yaml", fmt.Sprintf("engines:\n  %s@patched: {build: %q}\n", engine, build))
}

func versionOf(t *testing.T, engine string) string {
	spec, _ := recipeOf(t, engine)
	return spec.Version
}

func compareBuild(t *testing.T, status int, engine, build string, args ...string) (ran, *diff.Diff) {
	r := finish(t, command(t, slices.Concat([]string{
		"compare", engine, versionOf(t, engine), "patched", "--config", buildConfig(t, engine, build),
		"--runtime=process", "--scenario=read-each-stage", "--no-rerun", "--out", t.TempDir(),
	}, args)...), status)
	t.Log(r.stdout)
	d, err := diff.Read(filepath.Join(r.dir, diff.FileName))
	must(t, err)
	return r, d
}

func expectRegression(t *testing.T, r ran, d *diff.Diff, build string) {
	data, err := os.ReadFile(build)
	must(t, err)
	hashed := func(e history.Engine) bool {
		return e.ID == d.After && e.Build == fmt.Sprintf("sha256:%x", sha256.Sum256(data))
	}
	if !strings.HasSuffix(d.After, "~patched") || !slices.ContainsFunc(r.Engines, hashed) {
		t.Errorf("the comparison is with %s, and the results record %+v", d.After, r.Engines)
	}
	for _, c := range d.Changes {
		if c.Kind == diff.Broke && c.After.Engine != d.After {
			t.Errorf("%s is blamed: %s", c.After.Engine, c.Summary)
		}
	}
}

func TestAnAlteredWheelIsComparedWithItsRelease(t *testing.T) {
	wheel := alteredWheel(t, ignoresDeletes)
	r, d := compareBuild(t, 1, "pyiceberg", wheel, "--engine=iceberg-go")
	expectRegression(t, r, d, wheel)
}

func TestAnAlteredJarIsComparedWithItsRelease(t *testing.T) {
	jar := alteredJar(t, "spark", missesRowID)
	r, d := compareBuild(t, 1, "spark", jar, "--engine=spark")
	expectRegression(t, r, d, jar)
}

func TestABuildThatDoesNotLoadIsNoFault(t *testing.T) {
	for name, test := range map[string]struct {
		engine, cause string
		build         func(*testing.T) string
	}{
		"a wheel that does not compile": {"pyiceberg", "SyntaxError", func(t *testing.T) string {
			return alteredWheel(t, alteration{"pyiceberg/__init__.py", "__version__ =", "__version__ = ="})
		}},
		"no wheel": {"pyiceberg", "pyiceberg-0.12.0-py3-none-any.whl", func(t *testing.T) string {
			return saved(t, "pyiceberg-0.12.0-py3-none-any.whl", "Not Found")
		}},
		"no jar": {"spark", "org.apache.iceberg.spark.SparkCatalog", func(t *testing.T) string {
			return saved(t, "ours.jar", "Not Found")
		}},
		"a jar that lacks a class": {"spark", "BaseDVFileWriter", func(t *testing.T) string {
			return alteredJar(t, "spark", alteration{file: "org/apache/iceberg/deletes/BaseDVFileWriter.class"})
		}},
		"no extension": {"duckdb", "loading iceberg", func(t *testing.T) string {
			return saved(t, "iceberg.duckdb_extension", "Not Found")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, command(t, "run", "--config", buildConfig(t, test.engine, test.build(t)),
				"--runtime=process", "--scenario=read-each-stage", "--out", t.TempDir()))()
			said := r.stderr + r.stdout
			if t.Log(said); r.status != 3 || !strings.Contains(said, test.cause) {
				t.Errorf("status %d, where 3 and %q are due", r.status, test.cause)
			}
			if r.Results != nil && len(r.Findings) > 0 {
				t.Errorf("the engine is blamed: %+v", r.Findings)
			}
		})
	}
}

// Each build is its release with a mark that shows in what the engine then says.
func TestEachOtherKindOfBuildIsTheOneThatRuns(t *testing.T) {
	folder := func(t *testing.T, from string) string {
		dir := filepath.Join(t.TempDir(), "our build")
		must(t, os.CopyFS(dir, os.DirFS(from)))
		return dir
	}
	for engine, test := range map[string]struct {
		status int
		mark   string
		build  func(*testing.T) string
	}{
		"flink": {1, "next-row-ix", func(t *testing.T) string { return alteredJar(t, "flink", missesRowID) }},
		"trino": {1, "next-row-ix", func(t *testing.T) string {
			dir := folder(t, installed(t, "trino")+"/plugin/iceberg")
			core := only(t, dir+"/org.apache.iceberg.iceberg-core-*.jar")
			must(t, os.Rename(alteredArchive(t, core, missesRowID), core))
			return dir
		}},
		"iceberg-go": {1, "our own refusal", func(t *testing.T) string {
			removeOwnInstalls(t)
			module := operator{t, "."}.shell(0, "go mod download github.com/apache/iceberg-go && go list -m -f {{.Dir}} github.com/apache/iceberg-go")
			o := operator{t, folder(t, strings.TrimSpace(module))}
			scan := regexp.MustCompile(`(?m)^func \(scan \*Scan\) planFiles\(.*\{$`)
			o.write("table/scanner.go", scan.ReplaceAllString(o.read("table/scanner.go"),
				"$0\nif true { return nil, fmt.Errorf(\"our own refusal\") }"))
			return o.dir
		}},
		// The last 256 bytes are the signature.
		"duckdb": {0, "~patched", func(t *testing.T) string {
			data, err := os.ReadFile(installed(t, "duckdb") + "/iceberg.duckdb_extension")
			must(t, err)
			clear(data[len(data)-256:])
			return saved(t, "iceberg.duckdb_extension", string(data))
		}},
	} {
		t.Run(engine, func(t *testing.T) {
			config := saved(t, "team.yaml",
				fmt.Sprintf("engines:\n  spark:\n  %s@patched: {build: %q}\n", engine, test.build(t)))
			r := run(
				t, test.status, "--config", config, "--runtime=process", "--scenario=read-each-stage", "--no-rerun",
			)
			if t.Log(r.stdout); !strings.Contains(r.stdout, test.mark) {
				t.Errorf("nothing shows %q", test.mark)
			}
		})
	}
}
