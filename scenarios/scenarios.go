// Package scenarios holds the built-in scenario files, in folders by theme.
package scenarios

import (
	"embed"
	"io/fs"
)

//go:embed */*.yaml
var files embed.FS

// Files returns the built-in scenario files.
func Files() fs.FS { return files }
