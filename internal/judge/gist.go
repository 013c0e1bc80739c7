package judge

import "strings"

// Gist returns the start of a message without what differs between two runs: names, paths, ids and numbers.
// The gist of a gist is itself.
func Gist(message string) string {
	line, _, _ := strings.Cut(message, "\n")
	runes := []rune(particulars.ReplaceAllString(line, "#"))
	return string(runes[:min(len(runes), 100)])
}
