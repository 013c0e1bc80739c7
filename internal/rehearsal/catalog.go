package rehearsal

import (
	"context"
	"slices"

	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/scratch"
	"github.com/icetrial/icetrial/internal/rehearsal/source"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/trial"
)

// teamCatalog tries the team's own REST catalog, after the search of each table.
type teamCatalog struct {
	scratch.Catalog
	// wanted holds, by table, the kinds of commit that its search saw.
	wanted map[string][]scratch.Wanted
}

func newTeamCatalog(src *source.Source) *teamCatalog {
	return &teamCatalog{Catalog: scratch.Catalog{Source: src}, wanted: map[string][]scratch.Wanted{}}
}

// left says what stays in the scratch namespace.
func (c *teamCatalog) left() error {
	if c == nil {
		return nil
	}
	return c.Left
}

// tryCatalog does nothing unless the inventory names a scratch namespace.
func (r *Rehearsal) tryCatalog(ctx context.Context, s *Subject, t *team.Team, options trial.Options) error {
	c := r.catalog
	if c == nil || r.Record.Catalog.Scratch == "" || inventory.IsFile(s.Name) {
		return nil
	}
	h, err := r.recorded.ofTable()
	if err != nil {
		return err
	}
	wanted := scratch.Seen(c.wanted[s.Search.Alike], s.Search.Trials, h)
	c.wanted[s.Name] = wanted
	label := s.Name + ", through the team's catalog"
	r.Progress(label, prose.Count(len(wanted), "kind")+" of commit", false)
	like := scratch.Like{Version: s.Profile.FormatVersion, Columns: s.table.Columns(), Properties: s.Properties}
	s.Scratch, err = c.Try(ctx, options, t, like, wanted)
	r.Progress(label, prose.Count(len(wanted), "kind")+" of commit", true)
	return err
}

// owesCatalog reports whether earlier evidence lacks a trial of the catalog that could now be made, and is not waived.
func (p *Prepared) owesCatalog(then *record.Record) bool {
	waived := slices.ContainsFunc(p.Waivers, func(w inventory.Waiver) bool { return w.For == inventory.Catalog })
	return p.Record.Catalog.Scratch != "" && !waived && slices.ContainsFunc(then.Tables, func(t *record.Facts) bool {
		return !inventory.IsFile(t.Name) && (t.Scratch == nil || t.Scratch.Trouble != "")
	})
}
