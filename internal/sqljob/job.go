// Package sqljob reads a team's own SQL. It lets only queries and table writes through, finds the tables that they
// name, and points those names at the tables of a trial. It is a guard against accidents, and no sandbox.
package sqljob

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Job is one file of SQL. Its JSON form goes into evidence, and so has none of the text.
type Job struct {
	// File is its path as the inventory gives it.
	File   string `json:"file"`
	SHA256 string `json:"sha256"`
	// Filled is the hash of the text with its variables filled in, if it has any.
	Filled string `json:"filled_sha256,omitempty"`
	// Work gives, by the key of each table that it names, what it does there, as a consumer would declare it.
	Work map[string][]string `json:"work,omitempty"`

	statements []statement
}

// Context is what gives a job's text its meaning.
type Context struct {
	// Catalog is the name by which the SQL knows the catalog.
	Catalog string
	Vars    map[string]string
}

const maxBytes = 1 << 20

// Load reads a file, or each .sql file below a folder. A relative path starts from dir.
func Load(dir, path string, c Context) (jobs []*Job, err error) {
	root := path
	if !filepath.IsAbs(path) {
		root = filepath.Join(dir, path)
	}
	info, err := os.Stat(root)
	if err != nil {
		return nil, err
	}
	add := func(below string) error {
		name, file := filepath.ToSlash(filepath.Join(path, below)), filepath.Join(root, below)
		if info, err := os.Stat(file); err == nil && (info.Size() > maxBytes || !info.Mode().IsRegular()) {
			return fmt.Errorf("%s: a job is a plain file of at most 1 MiB", name)
		}
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		job, err := Parse(name, string(text), c)
		jobs = append(jobs, job)
		return err
	}
	if !info.IsDir() {
		err = add("")
		return jobs, err
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.EqualFold(filepath.Ext(name), ".sql") {
			return err
		}
		return add(name)
	})
	if err == nil && len(jobs) == 0 {
		err = fmt.Errorf("%s: the folder holds no .sql file", path)
	}
	return jobs, err
}

// Parse reads a job's text, and refuses whatever is neither a query nor a write to a table.
func Parse(file, content string, c Context) (*Job, error) {
	hash := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	job := &Job{File: file, SHA256: hash(content)}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), content)
	if err = cmp.Or(err, refuseProgram(file, text)); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	filled, err := substitute(text, c.Vars)
	if filled != text {
		job.Filled = hash(filled)
	}
	var all [][]token
	if err == nil {
		all, err = split(filled)
	}
	s := &session{catalog: strings.ToLower(c.Catalog)}
	for i := 0; i < len(all) && err == nil; i++ {
		var one statement
		if one, err = s.read(all[i]); one.tokens != nil {
			job.statements = append(job.statements, one)
		}
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", file, err)
	case len(job.Tables()) == 0:
		return nil, fmt.Errorf("%s: it names no table", file)
	}
	job.Work = map[string][]string{}
	for _, key := range job.Tables() {
		job.Work[key] = job.collect(func(s statement) (work []string) {
			names := slices.ContainsFunc(s.refs, func(ref reference) bool { return ref.key == key })
			switch {
			case s.target == key:
				return []string{string(s.kind)}
			case names:
				return []string{vocab.Read}
			}
			return nil
		})
	}
	return job, nil
}

var (
	programs = map[string]string{
		".py": "a Python program", ".ipynb": "a notebook", ".scala": "a Scala program", ".java": "a Java program",
		".jar": "a Java program", ".r": "an R program", ".sh": "a shell script",
	}
	// python matches how a Python file starts. Its "from a.b import c" would pass for a query that starts with FROM.
	python = regexp.MustCompile(`\A(?:\s|#.*\n|` + quoted + `)*(?:from\s+[\w.]+\s+import\b|import\s|def\s)`)
)

func refuseProgram(file, text string) error {
	kind := programs[strings.ToLower(filepath.Ext(file))]
	if kind == "" && python.MatchString(text) {
		kind = programs[".py"]
	}
	if kind == "" {
		return nil
	}
	return fmt.Errorf("it is %s, and only SQL can be rehearsed; say what it does under `does`", kind)
}

// Key spells a table's name as a job's methods do: NAMESPACE.TABLE in lower case.
func Key(name string) string { return strings.ToLower(strings.ReplaceAll(name, `"`, "")) }

func (j *Job) collect(of func(statement) []string) (all []string) {
	for _, s := range j.statements {
		all = append(all, of(s)...)
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(item string) bool { return item == "" })
}

// Tables returns the keys of all the tables that the job names.
func (j *Job) Tables() []string {
	return j.collect(func(s statement) (keys []string) {
		for _, ref := range s.refs {
			keys = append(keys, ref.key)
		}
		return keys
	})
}

// Written returns the keys of those that it writes.
func (j *Job) Written() []string {
	return j.collect(func(s statement) []string { return []string{s.target} })
}

// Does returns the job's work, as a consumer would declare it.
func (j *Job) Does() []string {
	return j.collect(func(s statement) []string {
		if s.query {
			return []string{vocab.Read}
		}
		return []string{string(s.kind)}
	})
}

// RowChanges returns the operations by which it updates or deletes single rows of a table.
func (j *Job) RowChanges(key string) []string {
	return j.collect(func(s statement) []string {
		if s.target != key || !s.changesRows {
			return nil
		}
		return []string{string(s.kind)}
	})
}

// Render returns the statements, with each table's name replaced by the plain name that its key has in names.
func (j *Job) Render(names map[string]string) []table.Statement {
	rendered := make([]table.Statement, len(j.statements))
	for n, s := range j.statements {
		var text strings.Builder
		for i := 0; i < len(s.tokens); i++ {
			t := s.tokens[i]
			if at := slices.IndexFunc(s.refs, func(ref reference) bool { return ref.from == i }); at >= 0 {
				// The space keeps the name apart from a word before it, as in FROM"orders".
				t.space, t.text, i = cmp.Or(t.space, " "), names[s.refs[at].key], s.refs[at].to-1
			}
			text.WriteString(t.space + t.text)
		}
		rendered[n] = table.Statement{Text: strings.TrimSpace(text.String()), Query: s.query}
	}
	return rendered
}
