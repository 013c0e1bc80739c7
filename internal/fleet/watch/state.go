// Package watch audits tables again and again. It checks only the commits since its last call, and remembers damage
// until it is undone or acknowledged. docs/audit.md describes it.
package watch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/gofrs/flock"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/fileformat"
	"github.com/icetrial/icetrial/internal/lake"
)

// StateFormat is the version of the state file.
const StateFormat = 2

// stateFile is the content of the state file.
type stateFile struct {
	Format int                `json:"format"`
	Tables map[string]*memory `json:"tables"`
}

// memory is what the audits so far have learnt of one table. It holds none of its values, nor any hash of one.
type memory struct {
	audit.Checked
	// Unread holds those of the snapshots whose data is still to be read, and Excused those whose data the user has
	// agreed to leave unread. That of the others has been read.
	Unread        []int64 `json:"unread,omitempty"`
	Excused       []int64 `json:"excused,omitempty"`
	UUID          string  `json:"uuid"`
	FormatVersion int     `json:"format_version"`
	// Standing holds the keys of the findings that the branches and tags showed last time.
	Standing []string `json:"standing,omitempty"`
	// Writers holds the operations of each engine that has written, by which some faults are triggered.
	Writers  map[string][]string `json:"writers,omitempty"`
	Damage   []*tracked          `json:"damage,omitempty"`
	Warnings []Warning           `json:"warnings,omitempty"`
}

// openState locks and reads a state file, which need not exist yet. Without a path, nothing is remembered.
func openState(path string) (s *stateFile, release func(), err error) {
	s = &stateFile{Format: StateFormat, Tables: map[string]*memory{}}
	if path == "" {
		return s, func() {}, nil
	}
	lock := flock.New(path + ".lock")
	if taken, err := lock.TryLock(); err != nil {
		return nil, nil, err
	} else if !taken {
		return nil, nil, fmt.Errorf("another audit is using %s", path)
	}
	release = func() { _ = lock.Close() }
	if err := s.read(path); err != nil {
		release()
		return nil, nil, err
	}
	return s, release, nil
}

func (s *stateFile) read(path string) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	*s = stateFile{}
	err = json.Unmarshal(data, s)
	for _, m := range s.Tables {
		if m == nil || slices.ContainsFunc(m.Damage, (*tracked).isEmpty) {
			err = errors.New("it has an empty entry")
		}
	}
	if err == nil && s.Tables == nil {
		err = errors.New("it lists no tables")
	}
	if err := fileformat.Check(path, "an audit's state", s.Format, StateFormat, err); err != nil {
		return err
	}
	if s.Format == 1 {
		for _, m := range s.Tables {
			m.migrate()
		}
	}
	s.Format = StateFormat
	return nil
}

// migrate brings a memory of format 1 up to date. That did not record whether data was read, so none counts as read.
// It also held whole paths, and hashes of rows, which decoding has left behind.
func (m *memory) migrate() {
	m.Unread = slices.Clone(m.Snapshots)
	keys := [][]string{m.Standing}
	for _, d := range m.Damage {
		keys, d.Findings = append(keys, d.Keys, d.Violations), withoutValues(d.Findings)
		if d.Returned != nil {
			for i, row := range d.Returned.Rows {
				d.Returned.Rows[i].File = fileName(row.File)
			}
		}
	}
	for _, list := range keys {
		for i, key := range list {
			list[i] = lake.HidePartitions(key)
		}
	}
}

// checked returns what an audit need not check again.
func (m *memory) checked(deep bool) audit.Checked {
	checked, unread := m.Checked, setOf(m.Unread)
	checked.Snapshots = slices.DeleteFunc(slices.Clone(m.Snapshots), func(id int64) bool { return deep && unread[id] })
	return checked
}

// advance takes in an audit of the table.
func (m *memory) advance(t *lake.Table, r audit.Result) {
	expired := func(id int64) bool { return t.Snapshot(id) == nil }
	if r.Deep {
		m.Unread = nil
	}
	m.Unread, m.Excused = append(
		slices.DeleteFunc(m.Unread, expired),
		r.Unread...), slices.DeleteFunc(m.Excused, expired)
	m.Checked, m.FormatVersion = audit.CheckedBy(t), t.FormatVersion
}

func (s *stateFile) write(path string) error {
	data, err := json.Marshal(s)
	if err != nil || path == "" {
		return err
	}
	return fileformat.Write(path, 0o600, fileformat.Content(append(data, '\n')))
}

// acknowledge marks the damage or the warning that has an id.
func (s *stateFile) acknowledge(id string) error {
	for _, m := range s.Tables {
		if i := slices.IndexFunc(m.Damage, func(d *tracked) bool { return d.ID == id }); i >= 0 {
			m.Damage[i].Acknowledged = true
			return nil
		}
		if i := slices.IndexFunc(m.Warnings, func(w Warning) bool { return w.ID == id }); i >= 0 {
			m.Warnings[i].Acknowledged = true
			if m.Warnings[i].Kind == UnreadData {
				m.Excused, m.Unread = append(m.Excused, m.Unread...), nil
			}
			return nil
		}
	}
	return fmt.Errorf("the state has no finding or warning with the id %q", id)
}

// clone lets an audit that fails midway leave the memory as it was.
func (m *memory) clone() *memory {
	data, _ := json.Marshal(m) // plain data
	copied := &memory{}
	_ = json.Unmarshal(data, copied)
	return copied
}
