package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/secret"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

// reader turns nodes into values. It keeps the first error and goes on with
// zero values, so that each section reads as a plain list of its keys.
type reader struct {
	dir     string
	secrets []string
	err     error
	// faulty holds the lines that err names.
	faulty []int
}

// note keeps one mistake for each line, since a second there mostly follows from the first.
func (r *reader) note(err error) {
	at := new(yamlfile.Error)
	if errors.As(err, &at); err != nil && !slices.Contains(r.faulty, at.Line) {
		r.err, r.faulty = errors.Join(r.err, err), append(r.faulty, at.Line)
	}
}

func (r *reader) require(holds bool, at yamlfile.Node, format string, args ...any) {
	if !holds {
		r.note(at.Errorf(format, args...))
	}
}

func (r *reader) fields(n yamlfile.Node, keys ...string) map[string]yamlfile.Node {
	if !n.IsNull() && !n.IsMap() {
		// Not yamlfile's message, which would quote what may be a secret.
		r.note(n.Errorf("expected keys and values, such as %s", strings.ReplaceAll(strings.Join(keys, ", "), "!", "")))
		return nil
	}
	fields, err := n.Fields(keys...)
	r.note(err)
	return fields
}

var (
	referencePattern = regexp.MustCompile(`\$\$\{|\$\{[^}]*\}?`)
	variablePattern  = regexp.MustCompile(`^\$\{([A-Za-z_][A-Za-z0-9_]*)\}$`)
)

// expand returns a scalar with each ${VAR} filled in, and the variables' values.
// It works on parsed values, so that no variable can change the file's structure.
func (r *reader) expand(n yamlfile.Node) (text string, values []string) {
	if !n.Exists() {
		return "", nil
	}
	text, err := n.Text()
	r.note(err)
	text = referencePattern.ReplaceAllStringFunc(text, func(reference string) string {
		if reference == "$${" {
			return "${"
		}
		match := variablePattern.FindStringSubmatch(reference)
		if match == nil {
			r.note(n.Errorf("a variable is written ${NAME}; write $${ for a literal ${"))
			return ""
		}
		// A secret read from a file often ends in a line break.
		value := strings.TrimRight(os.Getenv(match[1]), "\r\n")
		r.require(value != "", n, "the environment variable %s is not set, or empty", match[1])
		values = append(values, value)
		return value
	})
	r.require(!strings.ContainsAny(text, "\r\n\x00"), n, "the value must be one line")
	return text, values
}

func (r *reader) text(n yamlfile.Node) string {
	text, _ := r.expand(n)
	r.require(text != "" || !n.Exists(), n, "the value is empty; fill it in or remove its key")
	return text
}

func (r *reader) secret(n yamlfile.Node) string {
	text := r.text(n)
	if text != "" {
		r.secrets = append(r.secrets, text)
	}
	return text
}

func (r *reader) truth(n yamlfile.Node) bool {
	truth, err := n.Bool()
	r.note(err)
	return truth
}

// path resolves a path against the file's own folder.
func (r *reader) path(n yamlfile.Node) string { return r.resolve(r.text(n)) }

func (r *reader) resolve(path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		home, err := os.UserHomeDir()
		r.note(err)
		return filepath.Join(home, rest)
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.dir, path)
}

func (r *reader) url(n yamlfile.Node) string {
	text := strings.TrimRight(r.text(n), "/")
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		r.note(n.Errorf("expected a URL that starts with http:// or https://"))
		return ""
	}
	r.require(u.User == nil && u.RawQuery == "" && u.Fragment == "", n,
		"the URL must hold no user, password, query or fragment")
	return u.String()
}

// pairs reads free-form settings. A value is secret if its key sounds so, or if it
// comes from a variable and is too long to be a number or a switch.
func (r *reader) pairs(n yamlfile.Node) map[string]string {
	if !n.IsNull() && !n.IsMap() {
		r.note(n.Errorf("expected keys and values, each written as key: value"))
	}
	entries, err := n.Entries()
	r.note(err)
	pairs := map[string]string{}
	for _, entry := range entries {
		r.require(entry.Name != "" && !strings.ContainsAny(entry.Name, "=\r\n\x00"), entry.Key,
			"a key must be one line without =; write key: value")
		r.require(!entry.Value.IsMap(), entry.Value, "%s holds more keys; write each in full, as %s.name: value",
			entry.Name, entry.Name)
		text, values := r.expand(entry.Value)
		pairs[entry.Name] = text
		r.secrets = append(r.secrets, secret.In(entry.Name, text)...)
		for _, value := range values {
			if len(value) >= 8 {
				r.secrets = append(r.secrets, value)
			}
		}
	}
	return pairs
}

// tls reads true, false or a map with the given keys.
func (r *reader) tls(n yamlfile.Node, keys ...string) *TLS {
	if !n.Exists() || (!n.IsMap() && !r.truth(n)) {
		return nil
	}
	t := &TLS{Config: &tls.Config{MinVersion: tls.VersionTLS12}}
	if !n.IsMap() {
		return t
	}
	f := r.fields(n, keys...)
	t.Config.ServerName = r.text(f["server-name"])
	if f["ca"].Exists() {
		pool, err := x509.SystemCertPool()
		if err != nil {
			pool = x509.NewCertPool()
		}
		t.CA = r.certificates(f["ca"])
		pool.AppendCertsFromPEM(t.CA)
		t.Config.RootCAs = pool
	}
	if f["cert"].Exists() || f["key"].Exists() {
		r.require(f["cert"].Exists() && f["key"].Exists(), n, "cert and key go together")
		pair, err := tls.LoadX509KeyPair(r.path(f["cert"]), r.path(f["key"]))
		r.require(err == nil, n, "cannot load the client certificate: %v", err)
		t.Config.Certificates = []tls.Certificate{pair}
	}
	return t
}

func (r *reader) certificates(n yamlfile.Node) []byte {
	pem, err := readCertificates(r.path(n))
	r.require(err == nil, n, "%v", err)
	return pem
}

func readCertificates(path string) ([]byte, error) {
	pem, err := os.ReadFile(path)
	if err == nil && !x509.NewCertPool().AppendCertsFromPEM(pem) {
		err = fmt.Errorf("%s holds no certificate in PEM form", path)
	}
	return pem, err
}
