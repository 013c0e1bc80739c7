package config

import (
	"cmp"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/yamlfile"
)

// Source is where a team's real tables are: an inventory's source section.
type Source struct {
	// Catalog is nil when the tables are named by their metadata files.
	Catalog *Catalog
	Storage Storage
	// Map says where moved files now lie. Moved adds each table's recorded location, and the folder that it was found
	// in.
	Map     map[string]string
	Moved   bool
	Secrets []string
	// Software is the team's name for its catalog, and Run the folder of a run that was attached to it.
	Software, Run string
}

// ReadSource reads a source section. Paths in it are relative to dir.
func ReadSource(n yamlfile.Node, dir string) (Source, error) {
	r := &reader{dir: dir}
	s := r.source(n)
	return s, r.err
}

func (r *reader) source(n yamlfile.Node) Source {
	f := r.fields(n, "catalog", "storage", "map", "moved")
	var s Source
	if f["catalog"].Exists() {
		r.sourceCatalog(f["catalog"], &s)
	}
	s.Storage, s.Map = r.storage(f["storage"]), r.moves(f["map"])
	s.Moved = f["moved"].Exists() && r.truth(f["moved"])
	s.Secrets = append(r.secrets, environmentKeys()...)
	return s
}

// environmentKeys returns the credentials that the AWS SDK may take from the environment.
func environmentKeys() (keys []string) {
	for _, variable := range []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"} {
		if value := strings.TrimSpace(os.Getenv(variable)); value != "" {
			keys = append(keys, value)
		}
	}
	return keys
}

// typed reads a section whose keys depend on its type. guess gives the type when the section does not.
func (r *reader) typed(
	n yamlfile.Node, what string, keys map[string][]string, guess func(map[string]yamlfile.Node) string,
) (string, map[string]yamlfile.Node) {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(keys))...))))
	f := r.fields(n, append(all, "type")...)
	kind := strings.ToLower(cmp.Or(r.text(f["type"]), guess(f)))
	r.require(keys[kind] != nil, f["type"], "%s", yamlfile.Unknown(what+" type", kind, slices.Sorted(maps.Keys(keys))))
	for _, key := range all {
		r.require(!f[key].Exists() || slices.Contains(keys[kind], key),
			f[key], "a %s of type %s takes no %s", what, kind, key)
	}
	return kind, f
}

var catalogKeys = map[string][]string{
	"rest": append([]string{"software", "run", "uri", "scratch"}, restKeys...),
	"glue": {"software", "version", "run", "region", "id", "endpoint", "profile", "tls"},
	"hive": {"software", "version", "run", "uri", "tls"},
	"sql":  {"software", "version", "run", "uri", "name", "user", "password"},
}

func (r *reader) sourceCatalog(n yamlfile.Node, s *Source) {
	kind, f := r.typed(n, "catalog", catalogKeys, func(f map[string]yamlfile.Node) string {
		switch uri := strings.ToLower(r.text(f["uri"])); {
		case strings.HasPrefix(uri, "thrift:"):
			return "hive"
		case databaseURI.MatchString(uri) || strings.HasPrefix(uri, "jdbc:"):
			return "sql"
		}
		return "rest"
	})
	r.require(kind == "glue" || f["uri"].Exists(), n, "the catalog needs a uri")
	s.Software, s.Run = r.text(f["software"]), r.path(f["run"])
	c := &Catalog{Type: kind, Version: r.text(f["version"]), TLS: r.tls(f["tls"], "ca", "cert", "key", "server-name")}
	switch kind {
	case "rest":
		c = r.catalogAt(f["uri"], f)
		c.Scratch = r.text(f["scratch"])
		r.require(c.Scratch == "" || namespaceName.MatchString(c.Scratch), f["scratch"],
			"expected the name of one namespace, with double quotes around a level that has a dot")
	case "glue":
		c.Service, c.Region, c.Name = "glue", r.text(f["region"]), r.text(f["id"])
		if f["endpoint"].Exists() {
			c.URL = r.url(f["endpoint"])
		}
	case "hive":
		c.URL = r.text(f["uri"])
		r.require(metastoreURI.MatchString(c.URL), f["uri"],
			"expected thrift://HOST:PORT, or several with commas between")
	case "sql":
		r.require(f["name"].Exists(), n,
			"a SQL catalog needs its name, as in the column catalog_name of iceberg_tables")
		c.URL, c.Name = r.database(f), r.text(f["name"])
	}
	c.Profile = r.text(f["profile"])
	s.Catalog = c
}

var (
	namespaceName = regexp.MustCompile(`^("[^"]+"|[^."*?]+)(\.("[^"]+"|[^."*?]+))*$`)
	metastoreURI  = regexp.MustCompile(`^thrift://[^/@, ]+:\d+(,thrift://[^/@, ]+:\d+)*$`)
	// databaseURI takes the spellings of libpq, JDBC and SQLAlchemy.
	databaseURI = regexp.MustCompile(`^(jdbc:)?(postgres|sqlite)(?:ql)?(?:\+\w+)?:(.+)$`)
)

// database returns postgres://..., or sqlite: and an absolute path.
func (r *reader) database(f map[string]yamlfile.Node) string {
	match := databaseURI.FindStringSubmatch(r.text(f["uri"]))
	if match == nil {
		r.note(
			f["uri"].Errorf(
				"expected postgresql://USER@HOST/DATABASE or sqlite:PATH; other databases are not supported",
			),
		)
		return ""
	}
	if match[2] == "sqlite" {
		return "sqlite:" + r.sqliteFile(f["uri"], match[3])
	}
	u, err := url.Parse("postgres:" + match[3])
	if err != nil {
		// The parser's message would quote the password.
		r.note(f["uri"].Errorf("the uri cannot be read; escape its password, or give that under password"))
		return ""
	}
	query := u.Query()
	if schema := query.Get("currentSchema"); schema != "" { // JDBC's name for it
		query.Del("currentSchema")
		query.Set("search_path", schema)
	}
	inURI, _ := u.User.Password()
	user, password := cmp.Or(r.text(f["user"]), u.User.Username()), cmp.Or(r.text(f["password"]), inURI)
	if password != "" {
		u.User = url.UserPassword(user, password)
	} else if user != "" {
		u.User = url.User(user)
	}
	r.secrets = append(r.secrets, password, query.Get("password"))
	u.RawQuery = query.Encode()
	return u.String()
}

// sqliteFile allows for SQLAlchemy, in which sqlite:///x is a relative path, and for those to whom it is an absolute
// one.
func (r *reader) sqliteFile(at yamlfile.Node, written string) string {
	written = strings.TrimPrefix(written, "file:")
	candidates := []string{r.resolve(written)}
	if relative, ok := strings.CutPrefix(written, "///"); ok {
		candidates = []string{r.resolve(relative), "/" + relative}
	}
	for _, file := range candidates {
		if _, err := os.Stat(file); err == nil {
			return file
		}
	}
	r.note(at.Errorf("there is no file %s", candidates[0]))
	return ""
}

func (r *reader) moves(n yamlfile.Node) map[string]string {
	r.require(n.IsNull() || n.IsMap(), n,
		`expected each folder as the table names it and where it now lies, as "FROM": "TO"`)
	entries, err := n.Entries()
	r.note(err)
	moves := map[string]string{}
	for _, entry := range entries {
		to := r.text(entry.Value)
		if !strings.Contains(to, "://") && !strings.HasPrefix(to, "file:") {
			to = r.resolve(to)
		}
		moves[r.text(entry.Key)] = to
	}
	return moves
}
