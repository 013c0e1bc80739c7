package results

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/icetrial/icetrial/internal/fileformat"
)

// BaselineID is the id of every baseline's run.
const BaselineID = "baseline"

// OriginFile lies beside a baseline. It is apart from the outcomes, so that their file changes only when they do.
const OriginFile = "origin.json"

const originFormat = 1

// origin says when a baseline's run was made, and by which version of icetrial.
type origin struct {
	Format   int       `json:"format"`
	Started  time.Time `json:"started,omitzero"`
	Icetrial string    `json:"icetrial,omitempty"`
}

// WriteOrigin stores the run's date and version in a baseline's folder.
func (r *Results) WriteOrigin(dir string) error {
	data, _ := json.Marshal(origin{originFormat, r.Run.Started, r.Run.Icetrial}) // plain data
	return fileformat.Write(filepath.Join(dir, OriginFile), 0o666, fileformat.Content(append(data, '\n')))
}

// readOrigin dates a baseline. One from an earlier release has no such file.
func (r *Results) readOrigin(dir string) error {
	path := filepath.Join(dir, OriginFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var o origin
	err = json.Unmarshal(data, &o)
	r.Run.Started, r.Run.Icetrial = o.Started, o.Icetrial
	return fileformat.Check(path, "a baseline's origin", o.Format, originFormat, err)
}
