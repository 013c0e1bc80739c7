package secret

import (
	"net/url"
	"regexp"
	"strings"
)

var (
	// sure matches the names whose values are secret at any length.
	sure = regexp.MustCompile(
		`(?i)passw(or)?d|passphrase|secret|credential|authorization|(token|(access|api|private)[._-]?key([._-]?id)?)$`,
	)
	// likely matches the words of names that often hold a secret. An account's name may follow, as in
	// adls.sas-token.NAME.
	likely = regexp.MustCompile(
		`(^| )(\w*token|keys?|(account|shared)key|sas|sig|signature|auth|cookie|pwd|pass|jaas|sse md5|connection ?string)( |$)`,
	)
	// describes matches the names that only say something about a key or a token, or mean a table's key.
	describes = regexp.MustCompile(
		`(^| )(type|policy|mode|class|impl|provider|manager|algorithm|ms|seconds|timeout|interval|expires at|id|length|size|` +
			`(primary|partition|sort|unique|join) keys?)$`,
	)
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	wordGap   = regexp.MustCompile(`[^a-z0-9]+`)

	// assignment finds a setting inside a value: a URL's parameter, a JVM's option or a part of a connection string.
	assignment = regexp.MustCompile(`([\w.-]+)=["']?([^\s&;,"']+)`)
	// afterName finds the password in a URL.
	afterName = regexp.MustCompile(`://[^/:@\s]*:([^\s/]+)@`)
	// lastPart finds what follows "Bearer " or "CLIENT:".
	lastPart = regexp.MustCompile(`^[\w.-]+[ :]([^\s/]\S{7,})$`)
)

// minLikely keeps switches and small numbers visible under a name that may mean something else.
const minLikely = 8

func named(name, value string) bool {
	if value == "" || value == "true" || value == "false" {
		return false
	}
	words := wordGap.ReplaceAllString(strings.ToLower(wordStart.ReplaceAllString(name, "$1 $2")), " ")
	return sure.MatchString(name) ||
		len(value) >= minLikely && likely.MatchString(words) && !describes.MatchString(words)
}

// In returns the secrets that a setting, a header or a table property holds: its value if its name sounds secret,
// and each part of the value that a message might quote alone.
func In(name, value string) (found []string) {
	if named(name, value) {
		found = append(found, value)
		if match := lastPart.FindStringSubmatch(value); match != nil {
			found = append(found, match[1])
		}
	}
	var parts []string
	for _, match := range assignment.FindAllStringSubmatch(value, -1) {
		if named(match[1], match[2]) {
			parts = append(parts, match[2])
		}
	}
	for _, match := range afterName.FindAllStringSubmatch(value, -1) {
		parts = append(parts, match[1])
	}
	for _, part := range parts {
		found = append(found, part)
		if plain, err := url.PathUnescape(part); err == nil && plain != part {
			found = append(found, plain)
		}
	}
	return found
}
