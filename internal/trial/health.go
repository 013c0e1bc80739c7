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
	// downSince is zero while both answer.
	downSince time.Time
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
	if err == nil {
		h.downSince = time.Time{}
	} else if h.downSince.IsZero() {
		h.downSince = time.Now()
	}
	return err
}

// monitor notices an outage that ends before the step that it spoils.
func (h *health) monitor(ctx context.Context, site Site) {
	for sleep(ctx, probeEvery) {
		_ = h.probe(ctx, site) // probe notes it
	}
}

// wait keeps work back during an outage, so that it costs only the steps under way.
func (h *health) wait(ctx context.Context, site Site) error {
	for {
		h.mu.Lock()
		since := h.downSince
		h.mu.Unlock()
		if since.IsZero() || !sleep(ctx, probeEvery) {
			return context.Cause(ctx)
		}
		if err := h.probe(ctx, site); err != nil && time.Since(since) > patience {
			return fmt.Errorf("the catalog or the store has been down for %s: %w", patience, err)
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
