package rehearsal

import (
	"bytes"
	"io"

	"github.com/icetrial/icetrial/internal/history"
)

// recording holds the history in memory, so that a rehearsal that is killed leaves no value of a table in the folder.
// It is read only while no step is under way.
type recording struct {
	bytes.Buffer
	// tableStart is where the records of the present table begin.
	tableStart int
}

func (*recording) Close() error { return nil }

func (r *recording) all() (*history.History, error) {
	return history.Decode(bytes.NewReader(r.Bytes()))
}

func (r *recording) nextTable() { r.tableStart = r.Len() }

// ofTable leaves out the earlier tables, so that many tables do not each read all.
func (r *recording) ofTable() (*history.History, error) {
	header := r.Bytes()[:bytes.IndexByte(r.Bytes(), '\n')+1]
	return history.Decode(io.MultiReader(bytes.NewReader(header), bytes.NewReader(r.Bytes()[r.tableStart:])))
}
