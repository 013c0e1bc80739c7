package trial

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const (
	probeEvery = 500 * time.Millisecond
	// patience is how long the catalog or the store may be down before the run ends.
	patience = time.Minute
)

// health remembers outages, so that an engine's error during one is not taken for its fault.
type health struct {
	mu sync.Mutex
	// outages counts them by table; "" stands for all tables.
	outages map[string]int
	down    bool
}

func (h *health) note(table string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.outages == nil {
		h.outages = map[string]int{}
	}
	h.outages[table]++
}

// count grows whenever an outage may have touched the table.
func (h *health) count(table string) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.outages[""] + h.outages[table]
}

func (h *health) probe(ctx context.Context, site Site) error {
	err := site.Healthy(ctx)
	if err != nil {
		h.note("")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.down = err != nil
	return err
}

func (h *health) monitor(ctx context.Context, site Site, abort context.CancelCauseFunc) {
	for lastUp := time.Now(); sleep(ctx, probeEvery); {
		if err := h.probe(ctx, site); err == nil {
			lastUp = time.Now()
		} else if time.Since(lastUp) > patience {
			abort(fmt.Errorf("the catalog or the store has been down for %s: %w", patience, err))
		}
	}
}

// wait keeps new steps back during an outage, so that it costs only those under way.
func (h *health) wait(ctx context.Context) {
	for {
		h.mu.Lock()
		down := h.down
		h.mu.Unlock()
		if !down || !sleep(ctx, probeEvery) {
			return
		}
	}
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
