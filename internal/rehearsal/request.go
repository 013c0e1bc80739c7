package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/crypto/ssh"

	"github.com/icetrial/icetrial/internal/evidence"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/progress"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/mirror"
	"github.com/icetrial/icetrial/internal/rehearsal/source"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/trial"
	"github.com/icetrial/icetrial/internal/verdict"
)

// Request is a rehearsal as the user asks for it.
type Request struct {
	pipeline.Options
	Share
	Services pipeline.ServiceChoice
	// Inventory and Sign are the files of the inventory and of the private key, which is optional.
	Inventory, Sign           string
	DryRun, Values, NoBuiltIn bool
	FailFast                  bool
	Pages                     evidence.Pages
	// From, if set, is earlier evidence whose observations are taken over as far as they hold.
	From string
	// Work, if set, is a folder that keeps the source's files for another rehearsal.
	Work string
	// Swap is set for one side of a comparison.
	Swap *Swap
}

// Prepared is a rehearsal whose input has been checked and whose tables have been audited, with nothing started.
type Prepared struct {
	*Rehearsal

	request *Request
	source  *surveyed
	signer  ssh.Signer
	// earlier is the record of the rehearsal that is being resumed.
	earlier *record.Record
}

// Prepare finds all that is wrong with the input, audits the tables and plans their copies. Close must follow.
func (q *Request) Prepare(ctx context.Context, status io.Writer) (*Prepared, error) {
	team, err := load(q.Inventory, q.Services, q.Swap)
	if err != nil {
		return nil, err
	}
	p := &Prepared{Rehearsal: &Rehearsal{Team: team, surveyor: team.surveyor()}, request: q}
	if err := p.check(); err != nil {
		return nil, pipeline.BadInput(err)
	}
	if p.source, err = p.surveyor.list(ctx); err != nil {
		return nil, err
	}
	if err := p.outline(ctx, status); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Close lets go of the source.
func (p *Prepared) Close() { p.source.Close() }

func (p *Prepared) check() (err error) {
	q, options := p.request, p.services.Options
	if q.Resume {
		if err := p.openEarlier(); err != nil {
			return err
		}
	}
	err = errors.Join(q.Check(), source.CheckIsolation(options.Config, options.EngineConfigs(), p.Source))
	if err != nil {
		return err
	}
	entries, _ := os.ReadDir(q.Out)
	if !q.DryRun && !q.Resume && slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() != ".lock" }) {
		return fmt.Errorf(
			"%s is not empty, and evidence needs a folder of its own; name another with --out, or finish its rehearsal with --resume",
			q.Out,
		)
	}
	if err := q.checkWork(); err != nil {
		return err
	}
	p.surveyor.work = q.Work
	if q.Sign != "" {
		p.signer, err = evidence.LoadSigner(q.Sign)
	}
	return err
}

// checkWork keeps the tables' files out of the evidence.
func (q *Request) checkWork() error {
	if q.Work == "" || q.DryRun {
		return nil
	}
	out, outErr := filepath.Abs(q.Out)
	work, workErr := filepath.Abs(q.Work)
	if inside, err := filepath.Rel(out, work); err == nil && filepath.IsLocal(inside) {
		return errors.New("--work holds the tables' files, so it must lie outside the evidence in --out")
	}
	return errors.Join(outErr, workErr, os.MkdirAll(q.Work, 0o700))
}

func (p *Prepared) outline(ctx context.Context, status io.Writer) (err error) {
	if slices.ContainsFunc(p.Consumers, func(c inventory.Consumer) bool { return len(c.Jobs) > 0 }) {
		// A job may open any of the inventory's tables, whichever this command takes.
		p.lake = p.newLake(p.source.Source, p.source.names())
	}
	if err := p.takeShare(); err != nil {
		return pipeline.BadInput(err)
	}
	if err := p.source.audit(ctx, status); err != nil {
		return err
	}
	p.Subjects = p.source.subjects
	if err := p.source.planCopies(ctx, status); err != nil {
		return err
	}
	if p.Record, err = p.source.record(p.Team); err != nil {
		return err
	}
	if err := p.describeRequest(); err != nil {
		return pipeline.BadInput(err)
	}
	for _, s := range p.Subjects {
		if alike := p.alike(s, func(*Subject) bool { return true }); alike != nil {
			s.Search.Alike = alike.Name
		}
	}
	if p.request.From == "" {
		return nil
	}
	return pipeline.BadInput(p.openFrom(status))
}

// Engines returns those that the rehearsal starts.
func (p *Prepared) Engines() []string { return p.services.EngineIDs() }

// Do rehearses, and seals the evidence. With a verdict, the error says what went wrong on the way to it.
func (p *Prepared) Do(ctx context.Context, status io.Writer) (*verdict.Verdict, error) {
	out := p.request.Out
	if err := p.checkRoom(); err != nil {
		return nil, err
	}
	// Nobody else can then take the folder, and the lock is gone before the folder is sealed.
	release, err := pipeline.Claim(out)
	if err != nil {
		return nil, err
	}
	var h *history.History
	part, trouble := evidence.Reopen(out)
	if trouble == nil && p.from.whole {
		h = p.decideAgain()
	} else if trouble == nil && len(p.Subjects) > 0 {
		h, trouble = p.rehearse(ctx, status, part)
	}
	release()
	_ = os.Remove(filepath.Join(out, ".lock"))
	if h == nil && trouble != nil && p.earlier == nil {
		return nil, p.source.failure(trouble)
	}
	for _, s := range p.Subjects {
		trouble = errors.Join(trouble, s.Trouble)
	}
	v, err := p.seal(part, h)
	return v, errors.Join(p.source.failure(trouble), err)
}

// rehearse returns what was recorded, if anything, and the reason if the rehearsal was cut short.
func (p *Prepared) rehearse(ctx context.Context, status io.Writer, part string) (*history.History, error) {
	q, config, logs := p.request, &p.services.Options.Config, ""
	if q.Values {
		logs = filepath.Join(q.Out, "logs")
	}
	config.Secrets = append(config.Secrets, p.Source.Secrets...)
	p.services.Options.Values, p.services.Options.HeapMB = p.largest()
	rig, err := p.services.StartRig(ctx, status, q.Options, logs, p.Known)
	if err != nil {
		return nil, err
	}
	p.rename(rig.EngineIDs())
	header := rig.Header(results.RehearsalProfile, nil)
	var recorder *history.Recorder
	target, err := mirror.Private(rig.Store.Client, rig.Store.Attached)
	if err == nil {
		recorder, err = history.NewRecorder(&p.recorded, header)
	}
	if err != nil {
		return nil, errors.Join(err, rig.Close())
	}
	var served []history.Engine
	cutShort := rig.Record(ctx, recorder, header.Salt, func(options trial.Options, board *progress.Board) error {
		p.Progress = func(name, text string, done bool) { board.Update(prose.Plain(name), text, done) }
		p.Found, p.FailFast = func(text string) { board.Note(prose.Plain(text)) }, q.FailFast
		p.Save, p.catalog = p.saveProgress(part), newTeamCatalog(p.source.Source)
		trouble := p.Run(ctx, options, target)
		if ctx.Err() != nil {
			return trouble
		}
		served, err = p.runDirect(ctx, rig, options, logs)
		return errors.Join(trouble, err)
	})
	h, err := p.recorded.all()
	if err == nil {
		h.Header.Services = append(h.Header.Services, served...)
		p.Complete(h)
	}
	return h, errors.Join(cutShort, err, p.catalog.left())
}
