// Package rehearsal tries the upgrade of a team's real tables on copies. It audits and copies each table, has package
// search make the team's moves on it, and records both. Package evidence decides from that record.
package rehearsal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/known"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/mirror"
	"github.com/icetrial/icetrial/internal/trial"
)

// Rehearsal is the trial of an inventory's tables.
type Rehearsal struct {
	*Team
	Subjects []*Subject
	Record   *record.Record
	// Progress is told how a table is getting on.
	Progress func(name, text string, done bool)
	// Found, if set, is told of each reason for a NO-GO as the search finds it, and the ways out are then searched too.
	// FailFast ends a table's search at the first.
	Found    func(text string)
	FailFast bool
	// Save, if set, is called between tables, to keep what has been recorded.
	Save func() error

	recorded recording
	surveyor surveyor
	from     earlier
	catalog  *teamCatalog
	// all names the tables of every shard.
	all []string
	// lake is what the team's jobs may open. It is nil if the team has none.
	lake *jobLake
}

// Run takes one table at a time, so that one copy takes memory and disk. It copies the table into target, and searches
// it. An error means that some table was cut short.
func (r *Rehearsal) Run(ctx context.Context, options trial.Options, target mirror.Target) error {
	if err := r.observeJobs(ctx, options, target); err != nil {
		return err
	}
	var errs []error
	for i, s := range r.Subjects {
		r.recorded.nextTable()
		err := r.runTable(ctx, s, options, target, fmt.Sprint("copy", i+1))
		s.searched = err == nil && s.Unreachable == ""
		if errors.Is(err, errFailFast) {
			err = nil
		}
		if s.Finished = s.searched && !r.needsDirect(s); s.Finished && r.Save != nil && i+1 < len(r.Subjects) {
			err = r.Save()
		}
		if errs = append(errs, err); ctx.Err() != nil {
			break
		}
	}
	return errors.Join(errs...)
}

func (r *Rehearsal) runTable(
	ctx context.Context, s *Subject, options trial.Options, target mirror.Target, folder string,
) error {
	r.Progress(s.Name, "copying", false)
	var copied, miniature *mirror.Copy
	site, uses := options.Site, s.Jobs
	err := r.surveyor.untilStill(ctx, s, func() (err error) {
		options.Site = bucketSite(site, target, s)
		s.plan.Progress = func(text string) { r.Progress(s.Name, text, false) }
		copied, err = s.plan.Copy(ctx, target, options.Site.Location(folder), options.Salt)
		return err
	})
	s.shape = ""  // the outline's no longer holds if the table has moved on, or cannot be copied
	s.Jobs = uses // an audit that had to be made again has forgotten them
	t := r.on(s)
	s.Runbook, s.Conditions, s.Search = t.Runbook(), conditions(t.Remedies), record.Search{}
	if err != nil || s.Trouble != nil {
		r.Progress(s.Name, "not copied", true)
		return err
	}
	r.Progress(s.Name, "auditing the copy", false)
	if err := s.auditCopy(ctx, copied.Table); err != nil {
		return err
	}
	alike := r.alike(s, func(other *Subject) bool { return other.searched })
	if s.plan.Miniature = s.plan.Miniature && alike == nil && !r.Record.Short; s.plan.Miniature {
		if miniature, err = copied.Miniature(ctx, options.Site.Location(folder+"-miniature")); err != nil {
			// The copy can take the whole search itself. That is only slower, and it meets any outage again.
			miniature, s.plan.Miniature = nil, false
			r.Progress(s.Name+", in miniature", "cannot be made, so all runs at full size", true)
		}
	}
	if r.lake != nil {
		r.lake.keys = []mirror.Keys{copied.Keys()}
	}
	s.Copied = s.plan.String()
	if err = r.search(ctx, s, t, options, copied, miniature, alike); err == nil {
		err = r.tryCatalog(ctx, s, t, options)
	}
	if err != nil && !errors.Is(err, errFailFast) || s == r.Subjects[len(r.Subjects)-1] {
		return err
	}
	removed := errors.Join(copied.Remove(ctx), r.lake.remove(ctx), target.RemoveAll(ctx, options.Site.Location("")+"/"))
	return cmp.Or(removed, err)
}

// inBucket keeps a table's forks in the private bucket that has its files, since
// some engines open only the bucket of a table's location.
type inBucket struct {
	trial.Site
	target mirror.Target
	root   string
}

func bucketSite(site trial.Site, target mirror.Target, s *Subject) trial.Site {
	location := s.table.Location
	if s.plan.Relocated {
		location = site.Location("")
	}
	return inBucket{Site: site, target: target, root: strings.Join(strings.SplitN(location, "/", 4)[:3], "/")}
}

// Store lets the trial use what the copy's checks have decoded, which is kept for each store.
func (b inBucket) Store() lake.Store { return b.target }

func (b inBucket) Location(table string) string {
	return b.root + "/" + path.Join(append(b.Namespace(), table)...)
}

func (b inBucket) Put(ctx context.Context, uri string, data []byte) error {
	return b.target.Write(ctx, uri, bytes.NewReader(data), int64(len(data)))
}

// Complete adds to a history's header what only the finished search can tell.
func (r *Rehearsal) Complete(h *history.History) {
	h.Header.Scenarios = nil
	r.adopt(h)
	for _, s := range r.Subjects {
		for _, trial := range s.Search.Trials {
			m := trial.Move
			about := strings.TrimSpace(m.Engine + " " + m.Operation + " " + m.Form)
			h.Header.Scenarios = append(h.Header.Scenarios, history.Scenario{Name: trial.Name, About: about})
		}
	}
	h.Header.Planned, h.Header.Known, h.Header.Run.Strict = len(h.Header.Scenarios), known.Encode(r.Known), true
	h.SortCases()
}
