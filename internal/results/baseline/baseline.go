// Package baseline keeps the committed results that later runs are compared with.
package baseline

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/icetrial/icetrial/internal/fileformat"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/results"
)

// FileName is the baseline in its folder.
const FileName = results.FileName + ".gz"

// From returns the results without what is particular to one run: ids, paths, rows and the details of messages.
func From(r *results.Results) *results.Results {
	b := *r
	b.Run = history.Run{
		ID: results.BaselineID, Profile: r.Run.Profile, Strict: r.Run.Strict,
		Started: r.Run.Started, Icetrial: r.Run.Icetrial,
	}
	b.Engines, b.Scenarios, b.Findings = slices.Clone(r.Engines), slices.Clone(r.Scenarios), slices.Clone(r.Findings)
	b.Gaps, b.Cells = slices.Clone(r.Gaps), slices.Clone(r.Cells)
	for i := range b.Engines {
		b.Engines[i].Digest = ""
	}
	for i := range b.Findings {
		b.Findings[i].Repeat = strings.TrimSuffix(b.Findings[i].Repeat, " "+shellescape.QuoteCommand(r.Run.Flags))
	}
	for i, gap := range b.Gaps {
		// What follows the colon is an engine's or the system's own message.
		b.Gaps[i], _, _ = strings.Cut(gap, ": ")
	}
	for i := range b.Cells {
		c := &b.Cells[i]
		c.Event, c.Missing, c.Unexpected = 0, nil, nil
		c.Error, c.Detail = judge.Gist(c.Error), judge.Gist(c.Detail)
		if !c.Outcome.Fails() {
			c.Error, c.Detail = "", ""
		}
	}
	return &b
}

// Write stores a baseline in dir. Two runs that agree give the same FileName, since their dates are stored apart.
func Write(dir string, b *results.Results) error {
	undated := *b
	undated.Run.Started, undated.Run.Icetrial = time.Time{}, ""
	err := fileformat.Write(filepath.Join(dir, FileName), 0o666, func(w io.Writer) error {
		zipper, _ := gzip.NewWriterLevel(w, gzip.BestCompression) // the level is valid
		return errors.Join(undated.Encode(zipper), zipper.Close())
	})
	if err != nil {
		return err
	}
	return b.WriteOrigin(dir)
}

// Check says why the run with the given name cannot become the baseline in dir.
func Check(name string, r *results.Results, dir string, allowGaps bool) error {
	_, err := os.Stat(filepath.Join(dir, results.FileName))
	switch {
	case err == nil:
		return fmt.Errorf("%s holds a run; name another folder with --out", dir)
	case r.Run.Shard != "":
		return fmt.Errorf("%s is shard %s; join the shards with icetrial merge first", name, r.Run.Shard)
	case len(r.Gaps) > 0 && !allowGaps:
		return fmt.Errorf("%s is an incomplete run (--allow-gaps accepts it): %s",
			name, prose.Plain(strings.Join(r.Gaps, " ")))
	}
	return nil
}
