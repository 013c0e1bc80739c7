package lake

import (
	"regexp"
	"strings"
)

// folders matches the start of a URI or an absolute path, and then its folders. A folder may hold spaces, and one of
// the form KEY=VALUE anything but a slash.
var folders = regexp.MustCompile(
	`(\b[a-z][a-z0-9]*:(?://[^/\s]*)?/|(?:^|[\s"'(|])/)((?:(?:[^/\s]*=[^/\n]*|(?:[^/\n:|]|:[^/\s])*[^/\s:"|])/)+)`,
)

// HidePartitions leaves out of each path in a text the folders that may be named after partition values. The file's
// name stays, and so does the table's location where the path shows where that ends.
func HidePartitions(text string) string {
	return folders.ReplaceAllStringFunc(text, func(match string) string {
		parts := folders.FindStringSubmatch(match)
		root, below := parts[1], "/"+parts[2]
		location, partitions, inData := strings.Cut(below, "/data/")
		switch {
		case !strings.ContainsAny(below, "=%") && strings.HasSuffix(below, "/metadata/"):
			return match
		case !inData || strings.ContainsAny(location, "=%"):
			return root + ".../"
		case partitions == "":
			return match
		}
		return root + (location + "/data/.../")[1:]
	})
}
