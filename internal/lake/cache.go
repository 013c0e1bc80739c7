package lake

import (
	"container/list"
	"sync"
)

const (
	cacheBytes     = 96 << 20
	smallFileBytes = 1 << 20 // up to this size a file is fetched whole and kept
)

// fileCache keeps what was decoded from files, least recently used out first.
// An item is good only for the version of the file that it came from, so every
// use starts by asking the store. Values are shared and must not be changed.
type fileCache struct {
	mu     sync.Mutex
	items  map[cacheKey]*list.Element
	order  list.List
	weight int64
}

type cacheKey struct{ uri, view string }

type cacheItem struct {
	key    cacheKey
	info   Info
	value  any
	weight int64
}

func (c *fileCache) cache() *fileCache { return c }

// cacheOf gives a store from elsewhere a cache that lasts as long as one Table.
func cacheOf(store Store) *fileCache {
	if s, ok := store.(interface{ cache() *fileCache }); ok {
		return s.cache()
	}
	return &fileCache{}
}

func (c *fileCache) get(key cacheKey) *cacheItem {
	c.mu.Lock()
	defer c.mu.Unlock()
	element := c.items[key]
	if element == nil {
		return nil
	}
	c.order.MoveToFront(element)
	return element.Value.(*cacheItem)
}

func (c *fileCache) put(key cacheKey, info Info, value any, weight int64) {
	item := &cacheItem{key, info, value, weight + int64(256+len(key.uri)+len(key.view))}
	if item.weight > cacheBytes {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.items == nil {
		c.items = map[cacheKey]*list.Element{}
	}
	if old := c.items[key]; old != nil {
		c.drop(old)
	}
	c.items[key] = c.order.PushFront(item)
	c.weight += item.weight
	for c.weight > cacheBytes {
		c.drop(c.order.Back())
	}
}

func (c *fileCache) drop(element *list.Element) {
	item := c.order.Remove(element).(*cacheItem)
	delete(c.items, item.key)
	c.weight -= item.weight
}
