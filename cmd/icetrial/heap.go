package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Go lets the heap double between collections. That is too much for a command that holds the entries of a large table
// or the rows of a large survey, and a small fixed share would have a small heap collected all the time.
const (
	leastGrowthPercent = 20
	leastGrowthBytes   = 32 << 20
)

// keepHeapTight lets the heap grow by the larger of those, unless the user has set GOGC.
func keepHeapTight() (stop func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	done := make(chan struct{})
	go func() {
		live, percent := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, 100
		defer debug.SetGCPercent(percent)
		for tick := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-tick:
			}
			metrics.Read(live)
			wanted := int(min(max(100*leastGrowthBytes/(live[0].Value.Uint64()+1), leastGrowthPercent), 100))
			if wanted != percent {
				percent = wanted
				debug.SetGCPercent(percent)
			}
		}
	}()
	return func() { close(done) }
}
