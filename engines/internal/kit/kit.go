// Package kit holds the source that several adapters share. A service names
// the kits that it uses, and its recipe finds each under kit/NAME.
package kit

import (
	"embed"
	"io/fs"

	"github.com/icetrial/icetrial"
)

//go:embed all:python java
var files embed.FS

// All returns the kits by name.
func All() map[string]fs.FS {
	python, _ := fs.Sub(files, "python") // fails only for an invalid name
	java, _ := fs.Sub(files, "java")
	return map[string]fs.FS{"go": icetrial.AdapterSource, "python": python, "java": java}
}
