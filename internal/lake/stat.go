package lake

import (
	"context"
	"sync"
	"time"

	"github.com/icetrial/icetrial/internal/lake/decode"
	"github.com/icetrial/icetrial/internal/store"
)

type statCacheKey struct{}

// WithStatCache returns a context under which all Readers together ask about each file once.
// It is for several questions about a table that nobody is changing, and must not outlive them.
func WithStatCache(ctx context.Context) context.Context {
	return context.WithValue(ctx, statCacheKey{}, &sync.Map{})
}

// rememberStat records that the file exists now.
func rememberStat(ctx context.Context, info store.Info) {
	if seen, ok := ctx.Value(statCacheKey{}).(*sync.Map); ok {
		seen.Store(info.URI, info)
	}
}

func (r *Reader) statOnce(ctx context.Context, uri string) (store.Info, error) {
	if seen, ok := ctx.Value(statCacheKey{}).(*sync.Map); ok {
		if info, ok := seen.Load(uri); ok {
			return info.(store.Info), nil
		}
	}
	info, err := r.store.Stat(ctx, uri)
	if err == nil {
		rememberStat(ctx, info)
	}
	return info, err
}

// Written returns when one of the table's files was stored, by the store's clock. It is zero if the store does not say.
func (t *Table) Written(ctx context.Context, uri string) (time.Time, error) {
	info, err := t.store.Stat(ctx, uri)
	return info.Written, decode.Blame(uri, err)
}
