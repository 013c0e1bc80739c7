package rehearsal

import (
	"context"

	"github.com/icetrial/icetrial/internal/lake"
)

// Most of an audit's time is spent waiting for the store, so tables are read side by side. Memory limits how many.
const (
	// TablesAtOnce holds for tables of any size.
	TablesAtOnce      = 8
	smallTablesAtOnce = 48
	// A small table has at most so many bytes in its metadata file, and in the manifests of its current snapshot.
	smallMetadata, smallManifests = 256 << 10, 512 << 10
)

// turns holds a token for each table that is being read and is not small.
var turns = make(chan struct{}, TablesAtOnce)

// takeTurn waits until there is room to read a table's manifests. Those that hold a turn end with their context.
func takeTurn(ctx context.Context, t *lake.Table) (done func()) {
	if len(t.Raw) <= smallMetadata {
		// Whoever reads the manifests meets an error again, and knows what it means.
		if bytes, err := t.ManifestBytes(ctx); err == nil && bytes <= smallManifests {
			return func() {}
		}
	}
	turns <- struct{}{}
	return func() { <-turns }
}
