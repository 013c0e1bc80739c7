package probe

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/fingerprint"
	"github.com/icetrial/icetrial/internal/hosted/platform"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/store"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Request says what to probe.
type Request struct {
	Engine  string
	Dialect platform.Dialect
	// Fingerprint is the SQL that the dialect names as its hash, if any.
	Fingerprint *fingerprint.SQL
	// Table is how icetrial finds the copy, and Name is what the platform calls it.
	Table  string
	Name   []string
	CopyOf string
	// UpperCase is set if the platform shows the columns' names in upper case, whatever Iceberg has.
	UpperCase bool
	// Write is empty for a probe of reads.
	Write table.OpKind
}

// copyOf is the current snapshot of a copy, ready to be read.
type copyOf struct {
	*lake.Table
	reader *lake.Reader
	tasks  []lake.Task
	fields []lake.Field
}

func open(ctx context.Context, t *lake.Table) (*copyOf, error) {
	c := &copyOf{Table: t, reader: t.Reader(), fields: t.CurrentSchema().Fields}
	snapshot, err := t.Current()
	if err != nil {
		return nil, err
	}
	contents, err := c.reader.Contents(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	files := t.Plan(contents)
	for _, data := range files.Data {
		c.tasks = append(c.tasks, files.Task(data))
	}
	return c, contents.Err()
}

// New reads all of a copy, and plans a probe of it.
func New(ctx context.Context, t *lake.Table, r Request) (*Probe, error) {
	if t.FormatVersion < 3 {
		return nil, badInput(
			"%s is on v%d; upgrade the copy, then delete a few of its rows so that it has a deletion vector",
			r.Table,
			t.FormatVersion,
		)
	}
	audited, err := audit.Table(ctx, t, true)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(audited.Findings, func(f audit.Finding) bool { return f.Severity == audit.Harm }); i >= 0 {
		const format = "%w, so no answer could be called right: %s"
		return nil, fmt.Errorf(format, ErrDamaged, audited.Findings[i].WithoutValues())
	}
	if !audited.RowsChecked {
		return nil, fmt.Errorf(
			"%w: the copy has files that are encrypted, or in a form that icetrial cannot decode",
			lake.ErrRowsNotChecked,
		)
	}
	c, err := open(ctx, t)
	if err != nil {
		return nil, err
	}
	id := make([]byte, 4)
	_, _ = rand.Read(id) // it never fails
	p := &Probe{Metadata: t.MetadataLocation, SchemaID: t.CurrentSchemaID, Subject: Subject{
		Format:      Format,
		ID:          hex.EncodeToString(id),
		Engine:      r.Engine,
		CopyOf:      r.CopyOf,
		Operation:   vocab.Read,
		Table:       r.Table,
		UUID:        t.UUID,
		Snapshot:    t.CurrentSnapshotID,
		Columns:     Columns(t),
		PartitionBy: audited.Profile.PartitionBy,
		Upgraded:    slices.ContainsFunc(t.Snapshots, func(s lake.Snapshot) bool { return !s.FirstRowID.Set }),
		Exercises:   []string{},
	}}
	s, err := newSpeller(r, c.fields, p.ID)
	if err != nil {
		return nil, err
	}
	if r.Write != "" {
		return p, p.planWrite(ctx, c, s, r.Write, audited.Findings)
	}
	return p, p.planReads(ctx, c, s)
}

// Same fails unless the table is the copy that was planned for. For reads, its rows and columns must be unchanged too.
func (p *Probe) Same(now *lake.Table) error {
	switch {
	case now.UUID != p.UUID:
		return badInput("the table has the uuid %s, and the probe was planned for %s", now.UUID, p.UUID)
	case p.Write == nil && (now.CurrentSnapshotID != p.Snapshot || now.CurrentSchemaID != p.SchemaID):
		return badInput(
			"the copy has changed since the probe was planned at snapshot %d, so its answers cannot be judged; plan again",
			p.Snapshot,
		)
	}
	return nil
}

// NotSuperseded is Same for the files beside the copy's metadata file, which itself shows no later commit.
// A store that cannot be listed shows none either.
func (p *Probe) NotSuperseded(ctx context.Context, t *lake.Table, files lake.Store) error {
	earlier := map[string]bool{path.Base(t.MetadataLocation): true}
	for _, entry := range t.MetadataLog {
		earlier[path.Base(entry.File)] = true
	}
	var others []string
	folder := t.MetadataLocation[:strings.LastIndex(t.MetadataLocation, "/")+1]
	_ = files.List(ctx, folder, func(info store.Info) error {
		if name := path.Base(info.URI); strings.Contains(name, ".metadata.json") && !earlier[name] {
			others = append(others, info.URI)
		}
		return nil
	})
	for _, location := range others {
		other, err := t.LoadOther(ctx, location)
		if err == nil && other.UUID == t.UUID && len(other.MetadataLog) >= len(t.MetadataLog) &&
			other.LastSequenceNumber >= t.LastSequenceNumber && p.Same(other) != nil {
			return p.Same(other)
		}
	}
	return ctx.Err()
}
