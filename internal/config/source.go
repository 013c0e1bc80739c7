package config

import (
	"cmp"
	"net/url"
	"os"
	"strings"

	"github.com/icetrial/icetrial/internal/yamlfile"
)

// Source is where a team's real tables are: an inventory's source section.
type Source struct {
	// Catalog is nil when the tables are named by their metadata files.
	Catalog *Catalog
	// Store has no bucket, since each table names its own. With no keys, it is read anonymously.
	Store   *Store
	Secrets []string
	// Software is the team's name for its catalog, and Run the folder of a run that was attached to it.
	Software, Run string
}

// ReadSource reads a source section. Paths in it are relative to dir.
func ReadSource(n yamlfile.Node, dir string) (Source, error) {
	r := &reader{dir: dir}
	f := r.fields(n, "catalog", "storage!")
	var s Source
	if r.err != nil {
		return s, r.err
	}
	if f["catalog"].Exists() {
		c := r.fields(f["catalog"], "type", "uri", "warehouse", "software", "version", "run", "token", "oauth2", "headers", "tls")
		scheme, _, hasScheme := strings.Cut(r.text(c["uri"]), ":")
		kind := strings.ToLower(cmp.Or(r.text(c["type"]), "rest"))
		if scheme = strings.ToLower(scheme); hasScheme && (scheme == "thrift" || scheme == "jdbc" || scheme == "arn") {
			kind = scheme
		}
		r.require(kind == "rest", f["catalog"], "a %s catalog is not supported; give a REST catalog, or leave the catalog out and list each table's metadata file", kind)
		r.require(c["uri"].Exists(), f["catalog"], "the catalog needs a uri")
		s.Catalog, s.Software, s.Run = r.catalogAt(c["uri"], c), r.text(c["software"]), r.path(c["run"])
	}
	s.Store = r.sourceStore(f["storage"])
	s.Secrets = r.secrets
	return s, r.err
}

func (r *reader) sourceStore(n yamlfile.Node) *Store {
	f := r.fields(n, "type", "endpoint", "region", "access-key", "secret-key", "session-token", "tls")
	kind := strings.ToLower(cmp.Or(r.text(f["type"]), "s3"))
	r.require(kind == "s3", n, "%s storage is not supported; the source must be an S3-compatible store", kind)
	r.require(f["endpoint"].Exists(), n, "the storage needs an endpoint, such as https://s3.eu-west-1.amazonaws.com")
	s := &Store{
		Endpoint: r.url(f["endpoint"]), Region: cmp.Or(r.text(f["region"]), os.Getenv("AWS_REGION"), "us-east-1"), TLS: r.tls(f["tls"], "ca"),
		AccessKey: r.secret(f["access-key"]), SecretKey: r.secret(f["secret-key"]), SessionToken: r.secret(f["session-token"]),
	}
	r.require((s.AccessKey == "") == (s.SecretKey == ""), n, "access-key and secret-key go together")
	if s.AccessKey == "" {
		for variable, into := range map[string]*string{"AWS_ACCESS_KEY_ID": &s.AccessKey, "AWS_SECRET_ACCESS_KEY": &s.SecretKey, "AWS_SESSION_TOKEN": &s.SessionToken} {
			if *into = strings.TrimSpace(os.Getenv(variable)); *into != "" {
				r.secrets = append(r.secrets, *into)
			}
		}
	}
	endpoint, _ := url.Parse(s.Endpoint)
	r.require(endpoint.Path == "", f["endpoint"], "the endpoint must have no path; each table names its own bucket")
	return s
}
