package evidence

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/icetrial/icetrial/internal/fileformat"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/verdict"
)

func readRecord(dir string) (*record.Record, error) {
	data, err := os.ReadFile(filepath.Join(dir, record.FileName))
	if err != nil {
		return nil, err
	}
	return record.Decode(data)
}

// storedRecord returns the record of the tables in a stored verdict, and decides nothing. Of several parts, a table
// counts from the one that finished it, or else from the last that tried it.
func storedRecord(dir string, stored *verdict.Verdict) (*record.Record, error) {
	var whole *record.Record
	from := map[string]*record.Facts{}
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
		return nil, fmt.Errorf("it has no %s", record.FileName)
	}
	whole.Shard, whole.Folder, whole.Repeat, whole.Tables = stored.Shard, stored.Folder, stored.Repeat, nil
	for _, t := range stored.Tables {
		whole.Tables = append(whole.Tables, from[t.Name])
	}
	if i := slices.Index(whole.Tables, nil); i >= 0 {
		return nil, fmt.Errorf("%s has no record of %s", record.FileName, stored.Tables[i].Name)
	}
	return whole, nil
}

// underTheseRules fails for a folder that other rules decided, since deciding it again could change its verdict.
func underTheseRules(dir string) error {
	stored, err := ReadVerdict(dir)
	if err == nil && stored.Rules != verdict.Rules {
		err = fmt.Errorf(
			"it was decided under rules %d, and this icetrial has rules %d; rehearse again in a new folder",
			stored.Rules,
			verdict.Rules,
		)
	}
	return err
}

// ReadVerdict opens the verdict in an evidence folder. It does not verify it.
func ReadVerdict(dir string) (*verdict.Verdict, error) {
	path := filepath.Join(dir, verdict.FileName)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	v := verdict.Verdict{Rules: 1} // the first rules left no number
	err = json.Unmarshal(data, &v)
	if err == nil && !slices.Contains([]verdict.Answer{verdict.Go, verdict.NoGo, verdict.Incomplete}, v.Verdict) {
		err = errors.New("it has no answer")
	}
	if err := fileformat.Check(path, "a verdict", v.Format, verdict.Format, err); err != nil {
		return nil, err
	}
	return &v, nil
}
