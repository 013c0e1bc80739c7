package scratch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/vocab"
)

// inspect audits the table after a commit, both as the catalog answers a load and as its metadata file has it. Engines
// read the first, and hosted platforms often the second.
func (r *replay) inspect(
	ctx context.Context, sent []json.RawMessage, wrong func(*lake.Table) (string, error),
) (outcome, error) {
	loaded, err := r.table.Load(ctx)
	if err != nil {
		return outcome{}, err
	}
	if _, err := r.table.Files().Stat(ctx, loaded.File); err != nil {
		return outcome{}, fmt.Errorf("the table's metadata file: %w", err)
	}
	answered, answerErr := lake.Parse(r.table.Files(), loaded.File, loaded.Metadata)
	filed, fileErr := lake.Load(ctx, r.table.Files(), loaded.File)
	if err := cmp.Or(answerErr, fileErr); errors.Is(err, lake.ErrUnreadable) {
		return outcome{record.Damaged, "the table's metadata cannot be read"}, nil
	} else if err != nil {
		return outcome{}, err
	}
	before, found := r.theirs, outcome{answer: record.Stored}
	for _, stored := range []*lake.Table{filed, answered} {
		if what, err := wrong(stored); what != "" || err != nil {
			return outcome{record.Damaged, what}, err
		}
		report, err := audit.Commit(
			ctx,
			audit.Change{Before: before.Table, After: stored, Requests: sent, Standing: before.standing},
		)
		if err != nil {
			return outcome{}, err
		}
		r.theirs = audited{stored, report.Standing}
		for _, f := range report.New {
			detail := fmt.Sprintf("it breaks the rule %s (%s)", f.Rule,
				strings.TrimPrefix(f.Field+": expected "+f.Expected+", found "+f.Found, ": "))
			switch {
			case slices.ContainsFunc(r.ours.standing, func(ours audit.Finding) bool { return ours.Rule == f.Rule && ours.Field == f.Field }):
			case f.Severity == audit.Harm:
				return outcome{record.Damaged, detail}, nil
			case f.Severity.Fails():
				found = outcome{record.Irregular, detail}
			}
		}
	}
	return found, nil
}

// wrongIn says how a stored table departs from the one that is wanted, in its metadata or in its rows and their ids.
func wrongIn(ctx context.Context, want, stored *lake.Table, sent []json.RawMessage) (string, error) {
	if what := differs(want, stored, sent); what != "" {
		return what, nil
	}
	options := lake.ScanOptions{Lineage: want.FormatVersion >= vocab.To}
	wanted, err := want.Digest(ctx, options)
	if err != nil {
		return "", err
	}
	rows, err := stored.Digest(ctx, options)
	switch {
	case errors.Is(err, lake.ErrUnreadable):
		return "the table cannot be read", nil
	case err == nil && rows != wanted:
		return "the table has other rows, or other row ids", nil
	}
	return "", err
}

// differs names the first thing that was asked for and is not stored. A catalog may add what it likes.
func differs(want, stored *lake.Table, sent []json.RawMessage) string {
	switch {
	case stored.FormatVersion != want.FormatVersion:
		return fmt.Sprintf("the table is at v%d, not v%d", stored.FormatVersion, want.FormatVersion)
	case want.FormatVersion >= vocab.To && stored.NextRowID == lake.Optional{}:
		return "the table has no next-row-id"
	case stored.NextRowID.Value < want.NextRowID.Value:
		return fmt.Sprintf("next-row-id is %d, not %d, so row ids will repeat",
			stored.NextRowID.Value, want.NextRowID.Value)
	case stored.CurrentSnapshotID != want.CurrentSnapshotID:
		return "another snapshot is the current one"
	case stored.CurrentSchema() == nil || !slices.Equal(fieldsOf(stored), fieldsOf(want)):
		return "the columns have other names, ids, types or defaults"
	case !reflect.DeepEqual(stored.PartitionBy(), want.PartitionBy()):
		return "the table is partitioned otherwise"
	}
	for _, s := range want.Snapshots {
		if s.FirstRowID == (lake.Optional{}) {
			continue
		}
		// A catalog may expire old snapshots by itself.
		if have := stored.Snapshot(s.ID); have != nil &&
			(have.FirstRowID != s.FirstRowID || have.AddedRows != s.AddedRows) {
			return "a snapshot has another first-row-id or added-rows"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(want.Refs)) {
		if name != "main" && stored.Refs[name] != want.Refs[name] {
			return "the " + want.Refs[name].Type + " " + name + " is missing, or is at another snapshot"
		}
	}
	for _, key := range propertiesSet(sent) {
		if value, kept := want.Properties[key]; kept && !strings.EqualFold(stored.Properties[key], value) {
			return "the property " + key + " is not as it was set"
		}
	}
	return ""
}

// fieldsOf describes each column by value, since catalogs may spell one type or default in several ways.
func fieldsOf(t *lake.Table) (fields []string) {
	for f := range t.CurrentSchema().All() {
		// An invalid default is the audit's to report.
		initial, _ := f.DefaultValue(f.InitialDefault, func(child lake.Field) any { return child.InitialDefault })
		write, _ := f.DefaultValue(f.WriteDefault, func(child lake.Field) any { return child.WriteDefault })
		fields = append(fields, fmt.Sprintln(f.ID, f.Path, f.Type, f.Required, initial, write))
	}
	return fields
}

func propertiesSet(requests []json.RawMessage) (keys []string) {
	for _, body := range requests {
		var request struct {
			Updates []struct{ Updates map[string]string }
		}
		_ = json.Unmarshal(body, &request) // our own catalog has read it
		for _, u := range request.Updates {
			keys = slices.AppendSeq(keys, maps.Keys(u.Updates))
		}
	}
	return slices.Sorted(slices.Values(keys))
}
