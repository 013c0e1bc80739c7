package evidence

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/icetrial/icetrial/internal/verdict"
)

func readRecord(dir string) (*verdict.Record, error) {
	data, err := os.ReadFile(filepath.Join(dir, verdict.RecordFile))
	if err != nil {
		return nil, err
	}
	return verdict.DecodeRecord(data)
}

// storedRecord returns the record of the tables in a stored verdict, and decides nothing. Of several parts, a table
// counts from the one that finished it, or else from the last that tried it.
func storedRecord(dir string, stored *verdict.Verdict) (*verdict.Record, error) {
	var whole *verdict.Record
	from := map[string]*verdict.Facts{}
	for _, part := range Parts(dir) {
		rec, err := readRecord(part)
		if err != nil {
			return nil, err
		}
		if whole == nil {
			whole = rec
		}
		for _, facts := range rec.Tables {
			if earlier := from[facts.Name]; earlier == nil || !earlier.Finished {
				from[facts.Name] = facts
			}
		}
	}
	if whole == nil {
		return nil, fmt.Errorf("it has no %s", verdict.RecordFile)
	}
	whole.Shard, whole.Folder, whole.Repeat, whole.Tables = stored.Shard, stored.Folder, stored.Repeat, nil
	for _, t := range stored.Tables {
		whole.Tables = append(whole.Tables, from[t.Name])
	}
	if i := slices.Index(whole.Tables, nil); i >= 0 {
		return nil, fmt.Errorf("%s has no record of %s", verdict.RecordFile, stored.Tables[i].Name)
	}
	return whole, nil
}

// underTheseRules fails for a folder that other rules decided, since deciding it again could change its verdict.
func underTheseRules(dir string) error {
	stored, err := verdict.Read(dir)
	if err == nil && stored.Rules != verdict.Rules {
		err = fmt.Errorf(
			"it was decided under rules %d, and this icetrial has rules %d; rehearse again in a new folder",
			stored.Rules,
			verdict.Rules,
		)
	}
	return err
}
