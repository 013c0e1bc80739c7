package trial

import (
	"crypto/sha256"

	"github.com/icetrial/icetrial/internal/model"
)

// leftTable is all that a later step can tell of the table that a write left.
type leftTable struct {
	model    *model.Table
	metadata [sha256.Size]byte
}

// joinEqual lets the engines whose writes from s left the same table share the steps that follow.
// Most upgrades do, as each asks the catalog for the same change.
func (s *state) joinEqual(a *attempt, d *done) {
	// An engine that writes the metadata file itself may get wrong the keys that are left out below.
	byCatalog := a.engine.bypassesProxy() == ""
	// A rehearsal's evidence shows each consumer's own table.
	if !byCatalog || s.own || s.origin != nil || s.files == nil || d.Failed || d.Stops || !d.leftTable() {
		return
	}
	fork, left := a.before.files, d.after.files
	if left.UUID != fork.UUID || left.Location != fork.Location {
		return
	}
	metadata, err := edit(left.Raw, map[string]any{
		"table-uuid": nil, "location": nil, "last-updated-ms": nil, "metadata-log": len(left.MetadataLog),
	})
	if err == nil {
		key := leftTable{d.after.model, sha256.Sum256(metadata)}
		d.after.next = remember(s.next, key, func() *memo { return d.after.next })
	}
}
