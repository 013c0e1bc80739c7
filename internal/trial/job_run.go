package trial

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/catalog/proxy"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/job"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/sqljob"
)

// Lake is the tables and views that a team's jobs may open.
type Lake interface {
	Tables() [][]string
	Views(ctx context.Context, namespace []string) ([]string, error)
	View(ctx context.Context, name []string) (map[string]any, error)
	// Copy returns a table's copy in the private store, and Restore puts back the files of all such copies.
	Copy(ctx context.Context, name []string) (*lake.Table, error)
	Restore(ctx context.Context) error
	// Runbook returns the steps that upgrade a table, if it is to be upgraded together with the one under trial.
	Runbook(name []string) []scenario.Step
}

// Run is one run of a job, as the catalog saw it.
type Run struct {
	history.Call
	// Before holds, by key, each of the lake's tables that the job opened, and After each table that it left.
	Before, After map[string]*lake.Table
	// Missing names the tables that it asked for and did not find.
	Missing []string
	// Statements are those of its SQL, or those of the models that dbt built.
	Statements []sqljob.Statement

	// names gives the name of each of After in the run's namespace.
	names   map[string]string
	answers []result
	commits []proxy.Commit
	usage   history.Usage
}

// programTimeouts is how many times a statement's limit a program has.
const programTimeouts = 10

// jobRun is a run in the making. It is the proxy's Lake.
type jobRun struct {
	Lake
	runner *Runner
	job    scenario.Job
	engine *engine
	// own is the table under trial, if there is one, and createAs is for proxy.Job.
	own      *facts
	createAs string
	before   map[string]*lake.Table
}

// Observe runs a job on today's tables, to see what it does to each.
func (r *Runner) Observe(ctx context.Context, engine string, j *job.Job) (*Run, error) {
	run, err := (&jobRun{runner: r, job: scenario.Job{Job: j}, engine: r.engine(engine)}).run(ctx)
	return run, errors.Join(err, r.Lake.Restore(ctx))
}

func (j *jobRun) NewTable() (name, location string) {
	name = newTableName()
	return name, j.runner.Site.Location(name)
}

func (j *jobRun) Fork(ctx context.Context, name []string) (_ string, err error) {
	key, other := proxy.Key(name), facts{model: nothing}
	if other.files, err = j.Copy(ctx, name); err == nil {
		other, err = j.fork(ctx, other)
	}
	if err != nil {
		return "", err
	}
	for _, step := range j.Runbook(name) {
		if j.job.Together && err == nil {
			_, err = j.runner.engine(step.Engines[0]).Engine.Write(ctx, j.runner.table(&other, nothing), step.Op)
		}
	}
	if err != nil {
		return "", fmt.Errorf("cannot upgrade %s beside the table: %w", key, err)
	}
	j.before[key], err = j.runner.load(ctx, other.name)
	return other.name, err
}

// age is what time would do to a table by itself before a job that expires snapshots.
const age = 10 * 365 * 24 * time.Hour

// fork gives a job that may expire snapshots a table whose history is old enough for any retention.
func (j *jobRun) fork(ctx context.Context, s facts) (facts, error) {
	if !j.job.MayExpire {
		return j.runner.fork(ctx, s, nil)
	}
	var stored map[string]json.RawMessage
	err, changes := json.Unmarshal(s.files.Raw, &stored), map[string]any{}
	for _, list := range []string{"snapshots", "snapshot-log"} {
		entries := []map[string]json.RawMessage{}
		_ = json.Unmarshal(stored[list], &entries) // a table may have neither
		for _, entry := range entries {
			var at int64
			err = errors.Join(err, json.Unmarshal(entry["timestamp-ms"], &at))
			entry["timestamp-ms"] = fmt.Append(nil, max(at-age.Milliseconds(), 1))
		}
		changes[list] = entries
	}
	metadata, editErr := edit(s.files.Raw, changes)
	if err = cmp.Or(err, editErr); err == nil {
		s.files, err = lake.Parse(j.runner.Site.Store(), s.files.MetadataLocation, metadata)
	}
	if err != nil {
		return s, err
	}
	return j.runner.fork(ctx, s, nil)
}

func (r *Runner) load(ctx context.Context, name string) (*lake.Table, error) {
	location, err := r.Site.Pointer(ctx, name)
	if err != nil {
		return nil, err
	}
	return lake.Load(ctx, r.Site.Store(), location)
}

// run runs the job once. It may delete any table's files, so its caller must be alone and then restore them.
func (j *jobRun) run(ctx context.Context) (_ *Run, err error) {
	r, watched := j.runner, ""
	j.Lake, j.before = r.Lake, map[string]*lake.Table{}
	if j.own != nil {
		if *j.own, err = j.fork(ctx, *j.own); err != nil {
			return nil, err
		}
		watched, j.before[j.job.Table] = j.own.name, j.own.files
	}
	if err := r.health.wait(ctx, r.Site); err != nil {
		return nil, err
	}
	watch, catalog := r.Proxy.Watch(watched), r.Proxy.OpenJob(j)
	defer watch.Close()
	catalog.CreateAs = j.createAs
	if j.own != nil {
		catalog.Open(j.job.Table, watched)
	}
	run := &Run{Before: j.before, After: map[string]*lake.Table{}, Statements: j.job.Statements}
	limit := r.Timeout * time.Duration(cmp.Or(len(j.job.Statements), programTimeouts))
	run.Call = r.call(ctx, j.engine, watched, limit, func(ctx context.Context) (string, error) {
		run.usage = r.usage(j.engine, func() { err = j.send(ctx, run) })
		return "-- " + j.job.File, err
	})
	run.names, run.Missing, err = catalog.Close()
	run.commits = watch.Take()
	for key, name := range run.names {
		if err == nil {
			run.After[key], err = r.load(ctx, name)
		}
	}
	return run, cmp.Or(err, context.Cause(ctx))
}

func (j *jobRun) send(ctx context.Context, run *Run) error {
	if j.job.Kind == job.SQL {
		return j.sendSQL(ctx, run)
	}
	output, err := j.runner.RunProgram(ctx, j.engine.ID(), j.job.Job)
	if j.job.Kind == job.DBT {
		run.Statements = job.Built(output)
		return err
	}
	printed := result{name: "its output"}
	for line := range strings.Lines(string(output)) {
		var row table.Row
		for word := range strings.FieldsSeq(line) {
			row = append(row, table.Text(word))
		}
		printed.rows = append(printed.rows, row)
	}
	run.answers = []result{printed}
	return err
}

func (j *jobRun) sendSQL(ctx context.Context, run *Run) error {
	scripter, takesSQL := j.engine.Engine.(harness.Scripter)
	if !takesSQL {
		return harness.ErrUnsupported
	}
	var statements []table.Statement
	// The session's settings for a catalog go by its name. Dialects quote a name with a hyphen in different ways.
	if !strings.Contains(j.job.Catalog, "-") {
		statements = append(statements, table.Statement{Text: "USE " + j.job.Catalog + "." + proxy.JobSchema})
	}
	for n, s := range j.job.Statements {
		if statements = append(statements, s.Statement); s.Query {
			run.answers = append(run.answers, result{name: fmt.Sprint("statement ", n+1), of: s.Tables})
		}
	}
	answers, err := scripter.Script(ctx, table.Table{Namespace: []string{proxy.JobSchema}, Parallel: true}, statements)
	for i, rows := range answers {
		if run.answers[i].rows = rows; len(rows) > harness.MaxAnswer {
			return fmt.Errorf("%s gives over %d rows, which is more than is compared",
				run.answers[i].name, harness.MaxAnswer)
		}
	}
	return err
}

// results returns what two runs must agree on: the table under trial, each branch of a table that the run has moved,
// and its answers. What a program prints is an answer only if it moves none, since it is otherwise a log.
func (run *Run) results(own string, kind job.Kind) (all []result) {
	moved := false
	for _, key := range slices.Sorted(maps.Keys(run.After)) {
		before, after := run.Before[key], run.After[key]
		branches := []string{""}
		for _, name := range slices.Sorted(maps.Keys(after.Refs)) {
			if name != "main" && after.Refs[name].Type == "branch" {
				branches = append(branches, name)
			}
		}
		for _, branch := range branches {
			ref := cmp.Or(branch, "main")
			moves := before == nil || before.UUID != after.UUID ||
				before.Refs[ref].SnapshotID != after.Refs[ref].SnapshotID
			if moved = moved || moves; moves || key == own && branch == "" {
				all = append(all, result{name: strings.TrimSuffix(key+"@"+branch, "@"), files: after, branch: branch})
			}
		}
	}
	if moved && kind == job.Run {
		return all
	}
	return append(all, run.answers...)
}
