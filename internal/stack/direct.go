package stack

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/catalog/glue"
	"github.com/icetrial/icetrial/internal/catalog/hive"
	"github.com/icetrial/icetrial/internal/catalog/sql"
	"github.com/icetrial/icetrial/internal/secret"
	"github.com/icetrial/icetrial/internal/stack/service"
	"github.com/icetrial/icetrial/internal/store"
	"github.com/icetrial/icetrial/internal/vocab"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

// CatalogOf returns the catalog for TYPE[@VERSION].
func CatalogOf(ref string) (Spec, error) {
	name, version, versioned := strings.Cut(cmp.Or(ref, vocab.REST), "@")
	if !slices.Contains(vocab.CatalogTypes, name) {
		return Spec{}, errors.New(yamlfile.Unknown("catalog type", name, vocab.CatalogTypes))
	}
	if name == vocab.REST {
		name = catalogName
	}
	spec := builtin(name)
	if !versioned {
		return spec, nil
	}
	spec.Version = version
	return spec, service.CheckVersion(version)
}

func (o Options) catalog() Spec {
	if o.Catalog.Service == nil {
		return builtin(catalogName)
	}
	return o.Catalog
}

// CatalogType returns one of vocab.CatalogTypes.
func (o Options) CatalogType() string {
	if o.Catalog.Service == nil || o.Catalog.Service.Name == catalogName {
		return vocab.REST
	}
	return o.Catalog.Service.Name
}

// connectDirect connects to a catalog that engines reach with their own clients, past the front.
func (s *Stack) connectDirect(started *Service, password string) {
	outside, inside := loopback(started.port), s.runtime.inside(started.launch)
	c := Catalog{Version: started.spec.Version, forEngines: map[string]string{"ICETRIAL_WAREHOUSE": s.Store.Location()}}
	var uri string
	switch s.options.CatalogType() {
	case vocab.Hive:
		metastore := hive.Catalog{Addresses: []string{outside}}
		if s.Runtime == "docker" {
			// In a container it cannot tell which user of the host is calling.
			metastore.Greeting = password
		}
		c.Direct, uri = metastore, "thrift://"+inside
	case vocab.Glue:
		// The stand-in takes any key, so its path is the secret. It keeps a catalog for each region.
		account := store.AWS{
			Endpoint:  "http://" + outside + "/" + password,
			Region:    s.Store.Region,
			AccessKey: "icetrial",
			SecretKey: password,
		}
		signer := &store.Signer{AWS: account, Service: "glue", Next: s.newTransport(nil), Secrets: new(secret.Set)}
		c.Direct, uri = glue.Catalog{Signer: signer}, "http://"+inside+"/"+password
	case vocab.SQL:
		c.Direct = sql.Catalog{
			URI:  "postgresql://icetrial:" + password + "@" + outside + "/postgres?sslmode=disable",
			Name: "iceberg",
		}
		uri, c.forEngines["ICETRIAL_CATALOG_PASSWORD"] = "postgresql://"+inside+"/postgres", password
	}
	c.forEngines["ICETRIAL_CATALOG_URI"] = uri
	s.Catalog = c
}
