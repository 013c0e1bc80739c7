package config

import (
	"cmp"
	"encoding/base64"
	"net/url"

	"github.com/icetrial/icetrial/internal/yamlfile"
)

// Storage is what the user says about the stores. Each vendor's SDK supplies the rest.
type Storage struct {
	AWS   AWS
	GCS   GCS
	Azure Azure
	TLS   *TLS
}

// NamesCredentials reports whether the user has said who reads the files.
func (s Storage) NamesCredentials() bool {
	return s.AWS.Profile != "" || s.AWS.AccessKey != "" || s.AWS.Anonymous ||
		s.GCS.Token != "" || s.GCS.Anonymous || s.Azure != Azure{Endpoint: s.Azure.Endpoint}
}

// Endpoint returns the endpoint that the user gave, if any.
func (s Storage) Endpoint() string { return cmp.Or(s.AWS.Endpoint, s.GCS.Endpoint, s.Azure.Endpoint) }

// AWS says how to reach S3, or another of Amazon's services. The SDK's usual sources supply what is left empty.
type AWS struct {
	Endpoint, Region, Profile          string
	AccessKey, SecretKey, SessionToken string
	Anonymous, RequesterPays           bool
	// CustomerKey is the key of SSE-C, in base64.
	CustomerKey string
}

// GCS says how to reach Google Cloud Storage. With no token, Application Default Credentials are used.
type GCS struct {
	Endpoint, Token string
	Anonymous       bool
	// UserProject pays for the requests to a bucket whose requesters pay.
	UserProject string
}

// Azure says how to reach Blob Storage or Data Lake Storage. With no key, token or
// connection string, the SDK's default credential is used.
type Azure struct {
	// Endpoint is the account's blob service, if that is not at the host which the URIs name.
	Endpoint                               string
	AccountKey, SASToken, ConnectionString string
	Anonymous                              bool
}

var storageKeys = map[string][]string{
	"s3": {
		"endpoint", "tls", "anonymous", "region", "profile", "access-key", "secret-key", "session-token",
		"requester-pays", "sse-c-key",
	},
	"gcs":   {"endpoint", "tls", "anonymous", "token", "user-project"},
	"azure": {"endpoint", "tls", "anonymous", "account-key", "sas-token", "connection-string"},
	"file":  {},
}

func (r *reader) storage(n yamlfile.Node) Storage {
	if !n.Exists() {
		return Storage{}
	}
	kind, f := r.typed(n, "storage", storageKeys, func(map[string]yamlfile.Node) string { return "s3" })
	s := Storage{TLS: r.tls(f["tls"], "ca")}
	endpoint, anonymous := "", f["anonymous"].Exists() && r.truth(f["anonymous"])
	if f["endpoint"].Exists() {
		endpoint = r.url(f["endpoint"])
	}
	switch kind {
	case "s3":
		s.AWS = AWS{
			Endpoint: endpoint, Anonymous: anonymous, Region: r.text(f["region"]), Profile: r.text(f["profile"]),
			AccessKey: r.secret(f["access-key"]), SecretKey: r.secret(f["secret-key"]),
			SessionToken: r.secret(f["session-token"]), CustomerKey: r.secret(f["sse-c-key"]),
			RequesterPays: f["requester-pays"].Exists() && r.truth(f["requester-pays"]),
		}
		key, err := base64.StdEncoding.DecodeString(s.AWS.CustomerKey)
		r.require(!f["sse-c-key"].Exists() || err == nil && len(key) == 32,
			f["sse-c-key"], "expected 32 bytes in base64")
		r.require((s.AWS.AccessKey == "") == (s.AWS.SecretKey == ""), n, "access-key and secret-key go together")
		r.require(s.AWS.AccessKey == "" || s.AWS.Profile == "", n, "give either a profile or keys, not both")
		parsed, _ := url.Parse(endpoint)
		r.require(parsed.Path == "", f["endpoint"], "the endpoint must have no path; each table names its own bucket")
	case "gcs":
		s.GCS = GCS{
			Endpoint:    endpoint,
			Anonymous:   anonymous,
			Token:       r.secret(f["token"]),
			UserProject: r.text(f["user-project"]),
		}
	case "azure":
		s.Azure = Azure{
			Endpoint: endpoint, Anonymous: anonymous, AccountKey: r.secret(f["account-key"]),
			SASToken: r.secret(f["sas-token"]), ConnectionString: r.secret(f["connection-string"]),
		}
	}
	return s
}
