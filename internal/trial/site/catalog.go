package site

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/icetrial/icetrial/internal/catalog/rest"
)

// Fitness is what a catalog was seen to do with a table that no engine touched.
type Fitness struct {
	// Unfit says why no case can run on the catalog. It is empty if cases can.
	Unfit string
	// Forks is set if the catalog registers a metadata file, and leaves a table where it is asked to.
	Forks bool
}

const sampleTable = "icetrial_sample"

// TryCatalog finds out what the catalog lacks before any engine can be blamed for it.
// An error means that it could not tell.
func (s *Site) TryCatalog(ctx context.Context) (Fitness, error) {
	fields := []map[string]any{{"id": 1, "name": "id", "type": "long", "required": false}}
	err := s.CreateTable(ctx, sampleTable, fields)
	if rest.Declined(err) && s.catalog.CreateAnywhere(ctx, sampleTable, 2, fields) == nil {
		s.takesNoFolder, err = true, nil
	}
	if rest.Declined(err) {
		const format = "The catalog creates no table in %s (%v). %s"
		return Fitness{Unfit: fmt.Sprintf(format, s.Location(""), err, move)}, nil
	} else if err != nil {
		return Fitness{}, err
	}
	created, err := s.catalog.Load(ctx, sampleTable)
	if err != nil {
		return Fitness{}, err
	}
	folder, _ := created.Head()
	s.catalogPlaces = s.takesNoFolder || folder != s.Location(sampleTable)
	why, err := s.whyNoV3(ctx)
	if err != nil {
		return Fitness{}, err
	} else if why != "" {
		return Fitness{Unfit: "This catalog cannot do v3 for a run: " + why + ". " + byVendor}, nil
	}
	if !s.catalogPlaces {
		err = s.registerCopy(ctx, created)
		if rest.Declined(err) || rest.Erred(err) {
			return Fitness{}, nil
		}
		return Fitness{Forks: true}, err
	}
	// Engines get the store's keys, and none that the catalog vends.
	if _, err := s.store.Stat(ctx, created.File); err != nil {
		const format = "The catalog puts tables in folders of its own choice, such as %s, which the store's keys do not open. %s"
		return Fitness{Unfit: fmt.Sprintf(format, folder, move)}, ctx.Err()
	}
	return Fitness{}, nil
}

const byVendor = "If only its vendor's engine may upgrade, as with Snowflake Horizon, " +
	"rehearse with source.catalog.scratch and that engine as upgrade-by."

const move = "Give the store keys and a prefix that suit the catalog's warehouse, or rehearse with source.catalog.scratch."

// removeElsewhere removes the tables that the catalog has put outside the run's prefix. They share no file, so the
// catalog may purge them. If it will not, a folder is deleted only if it bears the run's own name.
func (s *Site) removeElsewhere(ctx context.Context) error {
	if !s.catalogPlaces {
		return nil
	}
	tables, err := s.catalog.Tables(ctx)
	for _, table := range tables {
		t, loadErr := s.catalog.Load(ctx, table)
		folder, _ := t.Head()
		switch {
		case loadErr == nil && s.inPrefix(folder), s.catalog.DropTable(ctx, table, true) == nil:
		case strings.Contains(folder, s.namespace):
			err = errors.Join(err, s.catalog.DropTable(ctx, table, false),
				s.stack.Store.Client.RemoveAll(ctx, folder+"/"))
		default:
			err = errors.Join(err, fmt.Errorf("the files of %s stay in %s", table, folder))
		}
	}
	return err
}

// whyNoV3 upgrades the sample. Some catalogs turn that down with status 500, as they would in an outage,
// so a refusal counts only if it comes both before and after a commit that succeeds.
func (s *Site) whyNoV3(ctx context.Context) (string, error) {
	upgrade := map[string]any{"action": "upgrade-format-version", "format-version": 3}
	err := s.catalog.Update(ctx, sampleTable, upgrade)
	if rest.Declined(err) || rest.Erred(err) {
		control := map[string]any{"action": "set-properties", "updates": map[string]string{"comment": "icetrial"}}
		if err := s.catalog.Update(ctx, sampleTable, control); err != nil {
			return "", err
		}
		if err = s.catalog.Update(ctx, sampleTable, upgrade); rest.Declined(err) || rest.Erred(err) {
			return "it takes other commits, but refuses to upgrade an empty table (" + err.Error() + ")", nil
		}
	}
	if err != nil {
		return "", err
	}
	upgraded, err := s.catalog.Load(ctx, sampleTable)
	_, version := upgraded.Head()
	if err != nil || version == 3 {
		return "", err
	}
	return fmt.Sprintf("it accepts an upgrade, but leaves the table at v%d", version), nil
}

// registerCopy forks a table as a trial would.
func (s *Site) registerCopy(ctx context.Context, t rest.Table) error {
	const name = sampleTable + "_fork"
	var metadata map[string]any
	if err := json.Unmarshal(t.Metadata, &metadata); err != nil {
		return err
	}
	metadata["table-uuid"], metadata["location"] = uuid.NewString(), s.Location(name)
	data, _ := json.Marshal(metadata) // it came from JSON
	file := fmt.Sprintf("%s/metadata/00000-%s.metadata.json", s.Location(name), uuid.NewString())
	if err := s.Put(ctx, file, data); err != nil {
		return err
	}
	return s.Register(ctx, name, file)
}
