package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

// Memory is a Store held in memory. Its zero value is empty and ready to use.
type Memory struct {
	mu    sync.RWMutex
	files map[string]memoryFile
}

type memoryFile struct {
	info Info
	data []byte
}

// Put stores data under uri, and keeps the slice.
func (m *Memory) Put(uri string, data []byte) {
	sum := sha256.Sum256(data)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.files == nil {
		m.files = map[string]memoryFile{}
	}
	m.files[uri] = memoryFile{Info{URI: uri, Size: int64(len(data)), ETag: hex.EncodeToString(sum[:16])}, data}
}

// Get returns a copy of a file's content, or nil.
func (m *Memory) Get(uri string) []byte {
	f, _ := m.find(uri)
	return bytes.Clone(f.data)
}

// Remove deletes a file.
func (m *Memory) Remove(uri string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.files, uri)
}

// RemoveAll deletes every file whose URI starts with prefix.
func (m *Memory) RemoveAll(ctx context.Context, prefix string) error {
	return m.List(ctx, prefix, func(info Info) error {
		m.Remove(info.URI)
		return nil
	})
}

func (m *Memory) find(uri string) (memoryFile, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	f, ok := m.files[uri]
	if !ok {
		return f, fs.ErrNotExist
	}
	return f, nil
}

// Open implements Store.
func (m *Memory) Open(_ context.Context, uri string) (File, error) {
	f, err := m.find(uri)
	if err != nil {
		return nil, err
	}
	return BytesFile(f.info, f.data), nil
}

// Stat implements Store.
func (m *Memory) Stat(_ context.Context, uri string) (Info, error) {
	f, err := m.find(uri)
	return f.info, err
}

// List implements Store.
func (m *Memory) List(_ context.Context, prefix string, visit func(Info) error) error {
	var found []Info
	m.mu.RLock()
	for uri, f := range m.files {
		if strings.HasPrefix(uri, prefix) {
			found = append(found, f.info)
		}
	}
	m.mu.RUnlock()
	slices.SortFunc(found, func(a, b Info) int { return strings.Compare(a.URI, b.URI) })
	for _, info := range found {
		if err := visit(info); err != nil {
			return err
		}
	}
	return nil
}
