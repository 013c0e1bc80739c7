package rehearsal

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/verdict"
)

// Share says which of an inventory's tables one command takes.
type Share struct {
	// Wave is the number of a survey's wave, Survey that survey's folder, and Only the wave's tables.
	Wave   int
	Survey string
	Only   []string
	// Shard is I/N.
	Shard string
	// Resume takes the tables that the rehearsal in Out has not finished.
	Resume bool
}

// openEarlier reads the rehearsal to resume, and takes its flags.
func (p *Prepared) openEarlier() (err error) {
	q := p.request
	if q.Out == "" {
		return errors.New("--resume needs --out, with the folder of the rehearsal to finish")
	}
	if p.earlier, err = evidence.OpenParts(q.Out); err != nil {
		return fmt.Errorf("nothing to resume: %w", err)
	}
	q.Wave, q.Only, q.Shard = p.earlier.Wave, p.earlier.All, p.earlier.Shard
	q.Values, q.NoBuiltIn = p.earlier.Values, p.earlier.Short
	return nil
}

// takeShare leaves only this command's tables in the source's list.
func (p *Prepared) takeShare() error {
	q := p.request
	if q.Only != nil {
		for _, name := range q.Only {
			if !slices.Contains(p.source.names(), name) {
				return fmt.Errorf("%s was to be rehearsed, and is not among the inventory's tables", name)
			}
		}
		p.source.keep(q.Only)
	}
	p.all = p.source.names()
	i, n, err := pipeline.ParseShard(q.Shard)
	if err != nil {
		return err
	}
	if n > len(p.all) {
		return fmt.Errorf("--shard %s: there are more shards than the %s", q.Shard, prose.Count(len(p.all), "table"))
	}
	// Neighbours are often alike, and so share their search.
	names := slices.Clone(p.all[(i-1)*len(p.all)/n : i*len(p.all)/n])
	if p.earlier != nil {
		for _, facts := range p.earlier.Tables {
			names = slices.DeleteFunc(names, func(name string) bool { return name == facts.Name && facts.Finished })
		}
	}
	p.source.keep(names)
	return nil
}

// describeRequest writes into the record how the rehearsal was asked for.
func (p *Prepared) describeRequest() error {
	q, rec := p.request, p.Record
	// It leaves out --no-built-in, with which no fix could lead to GO.
	repeat := append([]string{"icetrial", "rehearse", q.Inventory}, q.Services.RepeatFlags()...)
	if q.Wave > 0 {
		repeat = append(repeat, "--wave", strconv.Itoa(q.Wave))
	}
	if q.Survey != "" {
		repeat = append(repeat, "--survey", q.Survey)
	}
	if q.Shard != "" {
		rec.RepeatWhole, repeat = shellescape.QuoteCommand(repeat), append(repeat, "--shard", q.Shard)
	}
	rec.Values, rec.Short, rec.Repeat = q.Values, q.NoBuiltIn, shellescape.QuoteCommand(repeat)
	if q.Swap != nil {
		rec.Repeat = q.Swap.Repeat
	}
	rec.InventoryFile, rec.Folder, rec.All, rec.Wave, rec.Shard = q.Inventory, q.Out, p.all, q.Wave, q.Shard
	if p.earlier == nil {
		return nil
	}
	// The earlier record has the engines as they reported themselves.
	asked, inv := *p.earlier, *p.earlier.Inventory
	asked.Inventory, inv.Consumers = &inv, slices.Clone(inv.Consumers)
	for i, c := range inv.Consumers {
		if asked.Setups[c.Name].Engine != "" {
			inv.Consumers[i].Engine = asked.Setups[c.Name].Engine
		}
	}
	if what := rec.Differs(&asked); what != "" {
		return fmt.Errorf("cannot resume %s: the %s differ from that rehearsal's", q.Out, what)
	}
	return nil
}

// writeEvidence seals what has been recorded in a folder, whole or not at all.
func (p *Prepared) writeEvidence(dir string, h *history.History) (*verdict.Verdict, error) {
	var columns []table.Column
	for _, s := range p.Subjects {
		if s.table != nil {
			columns = append(columns, s.table.Columns()...)
		}
	}
	if dir == p.request.Out {
		return evidence.Write(dir, p.Record, h, columns, p.request.Pages, p.signer)
	}
	draft := dir + ".new"
	if err := cmp.Or(os.RemoveAll(draft), os.MkdirAll(draft, 0o755)); err != nil {
		return nil, err
	}
	v, err := evidence.Write(draft, p.Record, h, columns, p.request.Pages, p.signer)
	if err != nil {
		return nil, err
	}
	return v, cmp.Or(os.RemoveAll(dir), os.Rename(draft, dir))
}

// saveProgress returns the function that keeps the finished tables in a part, for a rehearsal that may be killed.
// It spends at most a twentieth of the time on that.
func (p *Prepared) saveProgress(part string) func() error {
	var next time.Time
	return func() error {
		began := time.Now()
		if began.Before(next) {
			return nil
		}
		h, err := p.recorded.all()
		if err == nil {
			p.Complete(h)
			_, err = p.writeEvidence(part, h)
		}
		next = time.Now().Add(20 * time.Since(began))
		return err
	}
}

// seal writes the evidence. h is nil if a resumed rehearsal had nothing left to do.
func (p *Prepared) seal(part string, h *history.History) (*verdict.Verdict, error) {
	q := p.request
	if p.earlier == nil {
		if err := os.RemoveAll(filepath.Dir(part)); err != nil {
			return nil, err
		}
		return p.writeEvidence(q.Out, h)
	}
	if h != nil {
		if _, err := p.writeEvidence(part, h); err != nil {
			return nil, err
		}
	}
	return evidence.Join(q.Out, q.Pages, p.signer)
}
