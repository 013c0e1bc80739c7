package trialtest

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/parquet"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Fault is a way in which an Engine can misbehave.
type Fault string

// The faults of a reader.
const (
	IgnoresVectors Fault = "ignores vectors"
	DropsRow       Fault = "drops a row"
	RepeatsRow     Fault = "repeats a row"
	BendsValue     Fault = "bends a value"
	Miscounts      Fault = "counts deleted rows"
	CannotRead     Fault = "has no way to say a read"
	RefusesReads   Fault = "refuses to read"
	PrunesFirst    Fault = "skips the first file under a filter"
	SkipsOldFiles  Fault = "skips files that lack a column"
	IgnoresTravel  Fault = "reads the current snapshot for an earlier one"
)

// The faults of a delete, or for the last two, of an upgrade.
const (
	ReturnsDeletedRow Fault = "forgets earlier deletes"
	DeletesTooMuch    Fault = "deletes one row more"
	DoesNothing       Fault = "reports success and does nothing"
	FailsButCommits   Fault = "fails but commits"
	BreaksRule        Fault = "gives a vector a snapshot id"
	LosesFile         Fault = "commits a vector whose file is missing"
	DropsSiblings     Fault = "drops the other vectors of a Puffin file"
	ShiftsPositions   Fault = "deletes the row after the right one"
	VectorPerTask     Fault = "writes a vector for each task"
	Refuses           Fault = "refuses"
	RefusesByVersion  Fault = "refuses, with another reason on v2"
	Throttled         Fault = "is throttled by the store"
	LacksMemory       Fault = "refuses for want of memory"
	Hangs             Fault = "hangs"
	Dies              Fault = "dies"
	DiesAfterCommit   Fault = "dies after it commits"
	DriverFails       Fault = "has a bug in its driver"
	CannotSay         Fault = "cannot say it"
	CommitsBlindly    Fault = "commits without checking for conflicts"
	SkipsUpgrade      Fault = "says that it upgraded"
	Downgrades        Fault = "accepts a downgrade"
)

// The faults of an insert, of a rewrite of data files, and of an expiry.
const (
	StoresWrongValue Fault = "stores another value"
	CountsOwnRows    Fault = "gives ids only to its own rows"
	DropsNextRowID   Fault = "writes metadata without next-row-id"
	RenumbersRows    Fault = "rewrites rows without their ids"
	ExpiresPuffin    Fault = "deletes a Puffin file that has a live vector"
)

// Stage is how far a table has come on its way to v3.
type Stage string

// The stages, in order.
const (
	BeforeUpgrade Stage = "on v2"
	JustUpgraded  Stage = "just upgraded"
	WithRowIDs    Stage = "after the first commit"
	WithVectors   Stage = "with vectors"
)

// Engine knows create, insert, delete, update, upgrade, set-properties, add-column, compact, expire-snapshots and
// read, on int, long and string columns.
type Engine struct {
	Name  string
	Fault Fault
	// OnV2 makes the fault show on v2 tables too, and Stage confines it to tables at that stage.
	OnV2  bool
	Stage Stage
	// Today, if set, is another fault that shows on v2 tables.
	Today Fault
	// When, if set, is asked each time whether the fault shows.
	When func() bool
	// Misdeeds counts the times that one of the faults changed what the engine did.
	Misdeeds, Restarts atomic.Int64
	world              *World
	streams            sync.Map
}

var lack = &harness.Lack{Reason: "it is a fake"}

// Version implements harness.Engine.
func (*Engine) Version(context.Context) (string, error) { return "1", nil }

// Close implements harness.Engine.
func (*Engine) Close() error { return nil }

// load returns the table as it is now, and the fault that shows on it.
func (e *Engine) load(name string) (*stored, Fault) {
	e.world.mu.Lock()
	defer e.world.mu.Unlock()
	t := e.world.tables[name].clone()
	atStage := t.stage() == e.Stage || e.Stage == "" && (t.onV3() || e.OnV2)
	if atStage && (e.When == nil || e.When()) {
		return t, e.Fault
	}
	if !t.onV3() {
		return t, e.Today
	}
	return t, ""
}

// errs reports whether the engine is to do wrong, and counts that.
func (e *Engine) errs(wrong bool) bool {
	if wrong {
		e.Misdeeds.Add(1)
	}
	return wrong
}

// Write implements harness.Engine.
func (e *Engine) Write(ctx context.Context, t table.Table, op table.Op) (string, error) {
	e.world.Writes.Add(1)
	if vocab.OnStream(op.Kind) {
		return string(op.Kind), e.stream(ctx, t, op)
	}
	write := map[table.OpKind]func(context.Context, table.Table, table.Op) error{
		table.Create: e.create, table.Insert: e.insert, table.Upgrade: e.upgrade,
		table.Delete: e.changeRows, table.Update: e.changeRows,
		table.SetProperties: e.setProperties, table.AddColumn: e.addColumn,
		table.Compact: e.compact, table.ExpireSnapshots: e.expire,
	}[op.Kind]
	if write == nil {
		return "", harness.ErrUnsupported
	}
	if op.Branch != "" || len(vocab.WriteNeeds(op)) > 0 {
		return "", lack
	}
	return fmt.Sprintf("%s %s", op.Kind, t.Name), write(ctx, t, op)
}

func (e *Engine) create(ctx context.Context, t table.Table, op table.Op) error {
	if len(t.PartitionBy) > 0 {
		return lack
	}
	var columns []string
	for _, c := range t.Columns {
		columns = append(columns, c.Name+" "+c.Type.String())
	}
	builder := e.world.Builder(op.FormatVersion, columns...)
	builder.Meta["location"] = t.Location
	e.world.mu.Lock()
	e.world.tables[t.Name] = &stored{Table: builder}
	e.world.mu.Unlock()
	return e.setProperties(ctx, t, op)
}

func (e *Engine) setProperties(ctx context.Context, t table.Table, op table.Op) error {
	return e.world.commit(ctx, t.Name, "", func(s *stored) {
		for key, value := range op.Properties {
			s.properties()[key] = value
		}
		s.Save()
	})
}

func (e *Engine) addColumn(ctx context.Context, t table.Table, op table.Op) error {
	if !slices.Contains([]table.Kind{table.Int, table.Long, table.String}, op.Column.Type.Kind) ||
		!op.Column.Default.IsNull() {
		return lack
	}
	return e.world.commit(ctx, t.Name, "", func(s *stored) {
		s.SetSchema(append(s.Fields(), s.Field(op.Column.Name+" "+op.Column.Type.String()))...)
		s.Save()
	})
}

func (e *Engine) insert(ctx context.Context, t table.Table, op table.Op) error {
	_, fault := e.load(t.Name)
	return e.world.commit(ctx, t.Name, "", func(s *stored) {
		var change laketest.Commit
		var layout []parquet.WriterProperty
		if s.properties()["write.parquet.row-group-size-bytes"] != nil {
			layout = append(layout, parquet.WithMaxRowGroupLength(100))
		}
		all, hadRows := op.AllRows(), len(s.files) > 0
		for rows := range slices.Chunk(all, max(len(all)/max(op.Files, 1), 1)) {
			texts := make([]string, len(rows))
			for i, row := range rows {
				texts[i] = jsonRow(op.Columns, row)
			}
			if e.errs(fault == StoresWrongValue) {
				texts[0] = jsonRow(op.Columns[:1], table.Row{table.Text("424242")})
			}
			file := s.Parquet(s.ArrowFields(), texts, layout...)
			s.files, change.Add = append(s.files, dataFile{file: file, rows: rows}), append(change.Add, file)
		}
		change.EditTable = func(meta laketest.Object) {
			if e.errs(fault == CountsOwnRows && hadRows && s.onV3()) {
				meta["next-row-id"] = int64(len(all))
			}
		}
		s.Commit(change)
		if next := s.Meta["next-row-id"]; e.errs(fault == DropsNextRowID && s.onV3()) {
			delete(s.Meta, "next-row-id")
			s.Save()
			s.Meta["next-row-id"] = next
		}
	})
}

func (e *Engine) upgrade(ctx context.Context, t table.Table, op table.Op) error {
	switch seen, _ := e.load(t.Name); {
	case op.FormatVersion < 3 && e.Fault != Downgrades:
		return &harness.Refusal{Message: "cannot downgrade"}
	case e.Fault == SkipsUpgrade, op.FormatVersion == 3 && seen.onV3():
		return e.world.commit(ctx, t.Name, "", func(s *stored) { s.Save() })
	case op.FormatVersion < 3:
		return e.world.commit(ctx, t.Name, "", func(s *stored) { s.Meta["format-version"] = 2; s.Save() })
	}
	// The upgrades of one table by several engines leave equal metadata, as real ones do.
	seen, _ := e.load(t.Name)
	upgraded := fmt.Sprint(seen.properties()[stateProperty], " upgraded")
	return e.world.commit(ctx, t.Name, "", func(s *stored) { s.properties()[stateProperty] = upgraded; s.Upgrade() })
}
