package stack

import (
	"fmt"
	"strings"
)

// AttachConfig returns a config file that attaches a later run to this stack.
// It holds the stack's secrets. The store and the catalog must be its own.
func (s *Stack) AttachConfig(enginesDirs []string) []byte {
	var file strings.Builder
	// Go's quoting is valid YAML, and $${ keeps the reader from seeing a variable.
	line := func(format string, values ...string) {
		quoted := make([]any, len(values))
		for i, value := range values {
			quoted[i] = fmt.Sprintf("%q", strings.ReplaceAll(value, "${", "$${"))
		}
		fmt.Fprintf(&file, format+"\n", quoted...)
	}
	line("# Attaches a run to the stack that `icetrial up` keeps. It holds that stack's secrets.")
	line("format: 1")
	if len(enginesDirs) > 0 {
		line("engines-dir:")
	}
	for _, dir := range enginesDirs {
		line("  - %s", dir)
	}
	line("store:\n  endpoint: %s\n  region: %s\n  bucket: %s\n  version: %s",
		s.Store.Endpoint, s.Store.Region, s.Store.Bucket, s.Store.Version)
	line("  access-key: %s\n  secret-key: %s", s.Store.AccessKey, s.Store.SecretKey)
	line("catalog:\n  url: %s\n  version: %s\n  token: %s", s.Catalog.URL, s.Catalog.Version, s.Catalog.token)
	line("engines:")
	for _, engine := range s.Engines {
		line("  %s:\n    address: %s\n    token: %s", engine.ID(), engine.Address, engine.Token)
	}
	return []byte(file.String())
}
