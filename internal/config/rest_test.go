package config

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/yamlfile"
)

func TestHowACatalogIsSignedInTo(t *testing.T) {
	dir := t.TempDir()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	der, _ := x509.MarshalPKCS8PrivateKey(key)
	saved := strings.ReplaceAll(string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})), "\n", "\r\n")
	for name, content := range map[string]string{"key.p8": saved, "other.txt": "no key"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const own = "uri: https://c.example, "
	for section, want := range map[string]string{
		"uri: https://s3tables.eu-west-1.amazonaws.com/iceberg":                     "sigv4 s3tables eu-west-1;",
		"uri: https://glue.us-east-2.amazonaws.com/iceberg, sigv4: {service: glue}": "sigv4 glue us-east-2;",
		"uri: https://glue.us-east-2.amazonaws.com.example/iceberg":                 "sigv4  ; google false",
		"uri: https://biglake.googleapis.com/iceberg/v1/restcatalog":                "google true",
		"uri: https://biglake.googleapis.com/iceberg/v1/restcatalog, token: abcd":   "google false",
		"uri: http://c.example, google: {}":                                         "only to an https:// url",

		own + "google: {}, token: abcd":                                    "either token or google",
		own + `oauth2: {client-secret: abcd, scope: "session:role:R"}`:     "upgrader snowflake",
		own + `oauth2: {client-secret: abcd, scope: ""}`:                   "upgrader ;",
		own + "oauth2: {client-id: id}":                                    "either client-secret or key-pair",
		own + "oauth2: {key-pair: {account: a, user: u, file: key.p8}}":    "upgrader ;",
		own + "oauth2: {key-pair: {account: a, user: u, file: other.txt}}": "RSA private key",
		own + `scratch: 'eu."a.b"'`:                                        `scratch eu."a.b"`,
		own + `scratch: "sales.*"`:                                         "the name of one namespace",
		"type: glue, scratch: trials":                                      "takes no scratch",
	} {
		root, err := yamlfile.Parse("source.yaml", []byte("catalog: {"+section+"}"))
		if err != nil {
			t.Fatal(err)
		}
		s, err := ReadSource(root, dir)
		got := fmt.Sprint(err)
		if c := s.Catalog; err == nil {
			got = fmt.Sprintf("sigv4 %s %s; google %v; upgrader %s; scratch %s",
				c.Service, c.Region, c.Google, s.OnlyUpgrader(), c.Scratch)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: want %q, got %q", section, want, got)
		}
	}
}
