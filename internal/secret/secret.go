// Package secret keeps keys, tokens and passwords out of logs and results.
package secret

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// Hiding a shorter secret would garble the text, and give the secret away by doing so.
const minSecret = 4

// Set is a growing set of values that must reach no log. Its zero value is empty.
type Set struct {
	mu     sync.Mutex
	values []string
}

// Add adds values, along with the form that each takes in a URL and in JSON.
func (s *Set) Add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		if len(value) >= minSecret && !slices.Contains(s.values, value) {
			quoted, _ := json.Marshal(value) // a string always has a JSON form
			s.values = append(s.values, value, url.QueryEscape(value), string(quoted[1:len(quoted)-1]))
		}
	}
	slices.SortFunc(s.values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	s.values = slices.Compact(s.values)
}

// List returns the values, longest first, which is the order in which to hide them.
func (s *Set) List() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.values)
}

// Redact hides every secret in text.
func (s *Set) Redact(text string) string {
	for _, value := range s.List() {
		text = strings.ReplaceAll(text, value, "[redacted]")
	}
	return text
}
