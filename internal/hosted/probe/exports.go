package probe

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/icetrial/icetrial/internal/lake"
)

// Gather reads the answers in exported files, and notes the queries that were refused. A write has none.
func (p *Probe) Gather(exports, refused []string) (*Answers, error) {
	isOther := func(name string) bool { return name != p.Operation }
	switch {
	case p.Write != nil && (len(exports) > 0 || slices.ContainsFunc(refused, isOther)):
		return nil, fmt.Errorf("a write is judged by its commit; give no export, and at most --refused %s", p.Operation)
	case p.Write != nil:
		return nil, nil
	case len(exports)+len(refused) == 0:
		return nil, errors.New("name the files that hold the exported answers")
	}
	answers := p.Answers()
	var faults []error
	for _, name := range refused {
		faults = append(faults, answers.Refuse(name))
	}
	for _, path := range exports {
		file, err := os.Open(path)
		if err == nil {
			err = errors.Join(answers.Add(path, file), file.Close())
		}
		faults = append(faults, err)
	}
	return answers, errors.Join(faults...)
}

// JudgeExports judges what Gather returned or, for a write, the commit, on the copy as it is now.
// dir is the probe's folder. With refused, the user says that the platform gave an error.
func (p *Probe) JudgeExports(
	ctx context.Context, dir string, now *lake.Table, answers *Answers, refused bool,
) (*Result, error) {
	earlier, err := ReadResult(dir)
	if err == nil && earlier.Committed != 0 && earlier.Committed != now.CurrentSnapshotID {
		return nil, badInput("this write has been judged, and the copy has changed since; plan again")
	}
	if p.Write != nil {
		return p.JudgeWrite(ctx, now, refused, time.Now())
	}
	return answers.Judge("file", time.Now()), p.Same(now)
}
