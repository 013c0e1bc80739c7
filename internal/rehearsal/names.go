package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/catalog"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/rehearsal/source"
)

// checkConsumersTables makes sure that no entry of a consumer's tables leaves it out of a rehearsal in silence.
func (s *surveyed) checkConsumersTables(ctx context.Context) error {
	inv := s.surveyor.inventory
	consumers := func() []inventory.Consumer { return slices.Concat(inv.Everyone(), inv.Unknown) }
	if slices.ContainsFunc(consumers(), func(c inventory.Consumer) bool { return s.heedsCase(ctx, c) }) {
		inv.HeedCase()
	}
	s.aliases = map[string]string{}
	for _, c := range consumers() {
		for _, entry := range c.Tables {
			one := inventory.Consumer{Tables: []string{entry}, ExactCase: c.ExactCase}
			if slices.ContainsFunc(s.matches, func(m source.Match) bool {
				// What could not be listed is reported as unreachable.
				return one.Uses(m.Name) || m.Err != nil && inventory.Matches(m.Name, entry)
			}) {
				continue
			}
			switch uuid, err := s.uuidOf(ctx, entry, one.Uses); {
			case errors.Is(err, catalog.ErrNoTable):
				return pipeline.BadInput(c.Errorf("%s uses %s, and the source has no such table", c.Name, entry))
			case err != nil:
				return s.failure(fmt.Errorf("%s uses %s, which may be misspelt: %w", c.Name, entry, err))
			case uuid != "":
				s.aliases[uuid] = c.Name
			}
		}
	}
	return nil
}

// uuidOf returns that of the first table which an entry finds in the source, and which wanted accepts.
func (s *surveyed) uuidOf(ctx context.Context, entry string, wanted func(name string) bool) (string, error) {
	for _, match := range s.Matches(ctx, []string{entry}) {
		if match.Err != nil {
			return "", match.Err
		}
		if wanted(match.Name) {
			t, _, err := s.Load(ctx, match.Name)
			if err != nil {
				return "", err
			}
			return t.UUID, nil
		}
	}
	return "", catalog.ErrNoTable
}

// heedsCase reports whether the consumer names a listed table in another case, and the catalog tells the two apart.
// If the catalog does not answer, the consumer applies.
func (s *surveyed) heedsCase(ctx context.Context, c inventory.Consumer) bool {
	exact := c
	exact.ExactCase = true
	i := slices.IndexFunc(s.matches, func(m source.Match) bool {
		return m.Err == nil && c.Uses(m.Name) && !exact.Uses(m.Name)
	})
	if i < 0 {
		return false
	}
	name := s.matches[i].Name
	other := strings.ToLower(name)
	if other == name {
		other = strings.ToUpper(name)
	}
	if at := slices.IndexFunc(c.Tables, func(entry string) bool { return strings.EqualFold(entry, name) }); at >= 0 {
		other = c.Tables[at]
	}
	listed, _, listedErr := s.Load(ctx, name)
	respelt, _, err := s.Load(ctx, other)
	return listedErr == nil && (errors.Is(err, catalog.ErrNoTable) || err == nil && respelt.UUID != listed.UUID)
}

// checkAliases stands in the way of a table that a consumer lists under another name, such as its metadata file.
func (s *surveyed) checkAliases(subject *Subject) {
	name, found := s.aliases[subject.Profile.UUID]
	inv := s.surveyor.inventory.For(subject.Name)
	applies := func(c inventory.Consumer) bool { return c.Name == name && len(c.Does) > 0 }
	if found && !slices.ContainsFunc(slices.Concat(inv.Everyone(), inv.Unknown), applies) {
		subject.addGap("alias", name+" lists a table with this uuid under another name. Spell it as `tables` does.")
	}
}
