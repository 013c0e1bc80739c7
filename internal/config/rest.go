package config

import (
	"crypto/rsa"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/net/http/httpguts"

	"github.com/icetrial/icetrial/internal/yamlfile"
)

var (
	// signInKeys are the ways to sign in to a REST catalog.
	signInKeys = []string{"token", "oauth2", "sigv4", "google"}
	restKeys   = append([]string{"warehouse", "version", "profile", "headers", "tls"}, signInKeys...)
)

func (r *reader) catalog(n yamlfile.Node) *Catalog {
	if !n.Exists() {
		return nil
	}
	f := r.fields(n, append([]string{"url!"}, restKeys...)...)
	return r.catalogAt(f["url"], f)
}

func (r *reader) catalogAt(address yamlfile.Node, f map[string]yamlfile.Node) *Catalog {
	c := &Catalog{
		URL:       strings.TrimSuffix(r.url(address), "/v1"),
		Warehouse: r.text(f["warehouse"]),
		Version:   r.text(f["version"]),
		Token:     r.secret(f["token"]),
		Profile:   r.text(f["profile"]),
		Headers:   r.pairs(f["headers"]),
		TLS:       r.tls(f["tls"], "ca", "cert", "key", "server-name"),
	}
	r.require(c.TLS == nil || strings.HasPrefix(c.URL, "https:"), f["tls"], "tls needs an https:// url")
	for name := range c.Headers {
		r.require(httpguts.ValidHeaderFieldName(name), f["headers"], "%q cannot be the name of an HTTP header", name)
	}
	given := slices.DeleteFunc(slices.Clone(signInKeys), func(key string) bool { return !f[key].Exists() })
	switch {
	case len(given) > 1:
		r.note(f[given[1]].Errorf("give either %s or %s, not both", given[0], given[1]))
	case f["oauth2"].Exists():
		c.OAuth2 = r.oauth2(f["oauth2"], c.URL)
	case f["sigv4"].Exists():
		signing := r.fields(f["sigv4"], "service!", "region")
		c.Service, c.Region = r.text(signing["service"]), r.text(signing["region"])
	case f["google"].Exists():
		c.Google = true
		r.require(strings.HasPrefix(c.URL, "https:"), f["google"],
			"Google's credentials are sent only to an https:// url")
		if project := r.fields(f["google"], "project")["project"]; project.Exists() {
			c.Headers["X-Goog-User-Project"] = r.text(project)
		}
	}
	c.signInByHost(len(given) > 0)
	r.require(c.Service != "" || c.Profile == "", f["profile"], "a profile goes with sigv4")
	return c
}

var amazonCatalog = regexp.MustCompile(
	`^(glue|s3tables)(?:-fips)?\.([a-z0-9-]+)\.(?:amazonaws\.com(?:\.cn)?|api\.aws)$`,
)

// signInByHost fills in what a vendor's own host leaves no choice about. chosen is set if the user named a way.
func (c *Catalog) signInByHost(chosen bool) {
	address, err := url.Parse(c.URL)
	if err != nil || address.Scheme != "https" {
		return
	}
	c.Google = c.Google || !chosen && address.Hostname() == "biglake.googleapis.com"
	match := amazonCatalog.FindStringSubmatch(address.Hostname())
	if match != nil && !chosen {
		c.Service = match[1]
	}
	if match != nil && c.Region == "" {
		c.Region = match[2]
	}
}

func (r *reader) oauth2(n yamlfile.Node, catalog string) *OAuth2 {
	f := r.fields(n, "url", "client-id", "client-secret", "key-pair", "scope", "audience", "resource")
	flow := &OAuth2{
		URL:          catalog + "/v1/oauth/tokens",
		ClientID:     r.text(f["client-id"]),
		ClientSecret: r.secret(f["client-secret"]),
		Audience:     r.text(f["audience"]),
		Resource:     r.text(f["resource"]),
	}
	r.require(f["client-secret"].Exists() != f["key-pair"].Exists(), n, "give either client-secret or key-pair")
	if f["url"].Exists() {
		flow.URL = r.url(f["url"])
	}
	if f["scope"].Exists() {
		scope, _ := r.expand(f["scope"])
		flow.Scope = &scope
	}
	if f["key-pair"].Exists() {
		flow.KeyPair = r.keyPair(f["key-pair"])
	}
	return flow
}

func (r *reader) keyPair(n yamlfile.Node) *KeyPair {
	f := r.fields(n, "account!", "user!", "file!")
	pair := &KeyPair{Account: r.text(f["account"]), User: r.text(f["user"])}
	pem, err := os.ReadFile(r.path(f["file"]))
	r.require(err == nil, f["file"], "%v", err)
	key, _ := ssh.ParseRawPrivateKey(pem) // its error could quote the file
	pair.Key, _ = key.(*rsa.PrivateKey)
	r.require(pair.Key != nil, f["file"], "expected an RSA private key in PEM, with no passphrase")
	return pair
}

// OnlyUpgrader returns the platform from which alone the source's catalog takes an upgrade, if it is known to be such.
// Horizon shares its host and its path with Open Catalog, and differs in how one signs in.
func (s Source) OnlyUpgrader() string {
	horizon := strings.Contains(strings.ToLower(s.Software), "horizon")
	if s.Catalog != nil && s.Catalog.OAuth2 != nil {
		flow := s.Catalog.OAuth2
		horizon = horizon || flow.Scope != nil && strings.HasPrefix(strings.ToLower(*flow.Scope), "session:role")
	}
	if horizon {
		return "snowflake"
	}
	return ""
}
