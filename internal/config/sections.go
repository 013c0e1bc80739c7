package config

import (
	"cmp"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/minio/minio-go/v7/pkg/s3utils"

	"github.com/icetrial/icetrial/internal/yamlfile"
)

func read(path string, file *File) error {
	root, err := yamlfile.Read(path)
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return err
	}
	r := &reader{dir: dir}
	f := r.fields(
		root, "format", "runtime", "engines-dir", "engines", "catalog", "store", "source", "extra-ca", "docker",
	)
	if err := f["format"].CheckFormat("config", 1); err != nil {
		return err
	}
	file.Runtime = r.text(f["runtime"])
	if file.Runtime != "" {
		r.require(slices.Contains(Runtimes, file.Runtime), f["runtime"], "%s",
			yamlfile.Unknown("runtime", file.Runtime, Runtimes))
	}
	for _, item := range f["engines-dir"].Items() {
		file.EnginesDir = append(file.EnginesDir, r.path(item))
	}
	if f["extra-ca"].Exists() {
		r.certificates(f["extra-ca"])
		file.ExtraCA = r.path(f["extra-ca"])
	}
	r.docker(f["docker"], &file.Docker)
	file.Store = r.store(f["store"])
	file.Catalog = r.catalog(f["catalog"])
	r.require(file.Catalog == nil || file.Store != nil, f["catalog"],
		"a catalog of your own needs the store that holds its files: add a store section")
	file.Engines = r.engines(f["engines"], file.Catalog != nil)
	if f["source"].Exists() {
		source := r.source(f["source"])
		file.Source = &source
	}
	file.Secrets = r.secrets
	return r.err
}

func (r *reader) docker(n yamlfile.Node, docker *Docker) {
	f := r.fields(n, "base-image", "build-network", "mount-installs")
	docker.BaseImage = cmp.Or(r.text(f["base-image"]), docker.BaseImage)
	docker.BuildNetwork = cmp.Or(r.text(f["build-network"]), docker.BuildNetwork)
	if f["mount-installs"].Exists() {
		docker.MountInstalls = r.truth(f["mount-installs"])
	}
}

func (r *reader) store(n yamlfile.Node) *Store {
	if !n.Exists() {
		return nil
	}
	f := r.fields(
		n,
		"endpoint!",
		"region",
		"bucket!",
		"prefix",
		"version",
		"access-key!",
		"secret-key!",
		"session-token",
		"tls",
	)
	prefix, _ := r.expand(f["prefix"])
	s := &Store{
		Endpoint:     r.url(f["endpoint"]),
		Region:       r.text(f["region"]),
		Bucket:       r.text(f["bucket"]),
		Prefix:       strings.Trim(prefix, "/"),
		Version:      r.text(f["version"]),
		AccessKey:    r.secret(f["access-key"]),
		SecretKey:    r.secret(f["secret-key"]),
		SessionToken: r.secret(f["session-token"]),
		TLS:          r.tls(f["tls"], "ca"),
	}
	endpoint, _ := url.Parse(s.Endpoint)
	r.require(endpoint.Path == "", f["endpoint"],
		"the endpoint must have no path; the bucket and prefix have their own keys")
	r.require(s3utils.CheckValidBucketName(s.Bucket) == nil, f["bucket"],
		"%q is not a bucket's name; give it without s3:// or a path", s.Bucket)
	unclean := slices.ContainsFunc(
		strings.Split(s.Prefix, "/"),
		func(part string) bool { return part == "" || part == "." || part == ".." },
	)
	r.require(s.Prefix == "" || !unclean, f["prefix"],
		"the prefix is a plain path inside the bucket, such as scratch/icetrial")
	r.require(s.TLS == nil || endpoint.Scheme == "https", f["tls"], "tls needs an https:// endpoint")
	return s
}

// engines reads a map from each engine to its setup, or a plain list of engines.
func (r *reader) engines(n yamlfile.Node, catalogAttached bool) []Engine {
	var engines []Engine
	if !n.IsMap() {
		for _, item := range n.Items() {
			r.require(!item.IsMap(), item, "engines with a setup are keys, not list items: remove the dash")
			engines = append(engines, Engine{Ref: r.text(item), Errorf: item.Errorf})
		}
		return engines
	}
	entries, err := n.Entries()
	r.note(err)
	for _, entry := range entries {
		engine := r.engine(entry)
		r.require(engine.Address == "" || catalogAttached, entry.Key,
			"an engine that already runs uses its own catalog: add the catalog and store sections")
		engines = append(engines, engine)
	}
	return engines
}

func (r *reader) engine(entry yamlfile.Entry) Engine {
	f := r.fields(entry.Value, "settings", "image", "build", "release", "jars", "packages", "known",
		"address", "catalog", "user", "password", "token", "tls")
	e := Engine{
		Ref:      r.text(entry.Key),
		Errorf:   entry.Key.Errorf,
		Settings: r.pairs(f["settings"]),
		Image:    r.text(f["image"]),
		Address:  r.text(f["address"]),
		Catalog:  r.text(f["catalog"]),
		User:     r.text(f["user"]),
		Password: r.secret(f["password"]),
		Token:    r.secret(f["token"]),
		TLS:      r.tls(f["tls"], "ca", "cert", "key", "server-name"),
	}
	r.own(f, &e)
	if f["known"].Exists() {
		e.Known = r.file(f["known"])
	}
	if e.Address == "" {
		for _, key := range []string{"catalog", "user", "password", "token", "tls"} {
			r.require(!f[key].Exists(), f[key], "%s is for an engine that already runs: add its address", key)
		}
		return e
	}
	host, port, _ := net.SplitHostPort(e.Address)
	number, err := strconv.ParseUint(port, 10, 16)
	r.require(host != "" && !strings.ContainsAny(host, "/@ ") && err == nil && number > 0, f["address"],
		"expected HOST:PORT, without a scheme; for https, add tls: true")
	r.require(e.Image == "", f["image"], "give either image or address, not both")
	return e
}
