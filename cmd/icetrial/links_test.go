package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	codeBlock   = regexp.MustCompile("(?s)```.*?```")
	link        = regexp.MustCompile(`\]\(([^):]*?)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

// pagesIn returns the text of each page that a pattern matches, by its path.
func pagesIn(t *testing.T, patterns ...string) map[string]string {
	t.Helper()
	pages := map[string]string{}
	for _, pattern := range patterns {
		paths, _ := filepath.Glob("../../" + pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			pages[path] = string(text)
		}
	}
	return pages
}

func hasAnchor(page, anchor string) bool {
	for _, m := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		if strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestDocsLinkToWhatExistsAndEachPageIsLinked(t *testing.T) {
	pages, linked := pagesIn(t, "*.md", "docs/*.md", "docs/*/*.md"), map[string]bool{"../../README.md": true}
	for path, text := range pages {
		for _, m := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(text, ""), -1) {
			target := path
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(path), m[1])
				linked[target] = true
			}
			if _, err := os.Stat(target); err != nil || m[2] != "" && !hasAnchor(pages[target], m[2]) {
				t.Errorf("%s has the dead link %s", path, m[0][1:])
			}
		}
	}
	for path := range pages {
		if !linked[path] {
			t.Errorf("nothing links to %s", path)
		}
	}
}
