package lake

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/icetrial/icetrial/internal/store"
)

const cacheBytes = 96 << 20

// cache keeps what was decoded from files. An item is good only for the version of the file
// that it came from, so every use starts by asking the store. Values are shared and must not be changed.
var cache = newFileCache()

// fileCache bounds an LRU list by the memory that its items take.
type fileCache struct {
	mu     sync.Mutex
	items  *simplelru.LRU[cacheKey, *cacheItem]
	weight int64
}

// cacheKey names one way of decoding one file.
type cacheKey struct {
	files     Store
	uri, view string
}

type cacheItem struct {
	info   store.Info
	value  any
	weight int64
}

func newFileCache() *fileCache {
	c := &fileCache{}
	evicted := func(_ cacheKey, item *cacheItem) { c.weight -= item.weight }
	c.items, _ = simplelru.NewLRU(math.MaxInt, evicted) // it refuses only a size below 1
	return c
}

func (c *fileCache) get(key cacheKey) *cacheItem {
	c.mu.Lock()
	defer c.mu.Unlock()
	item, _ := c.items.Get(key)
	return item
}

func (c *fileCache) put(key cacheKey, info store.Info, value any, weight int64) {
	item := &cacheItem{info, value, weight + int64(512+len(key.uri)+len(key.view))}
	if item.weight > cacheBytes {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.items.Remove(key)
	c.items.Add(key, item)
	c.weight += item.weight
	for c.weight > cacheBytes {
		c.items.RemoveOldest()
	}
}

// Forget drops all that is cached of the files in the table's store, for a caller that has done with them.
func (t *Table) Forget() {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	for _, key := range cache.items.Keys() {
		if key.files == t.store {
			cache.items.Remove(key)
		}
	}
}
