package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/secret"
)

// hiding returns text as a log would have it, under a config file with one setting.
func hiding(t *testing.T, key, value, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "team.yaml")
	content := fmt.Appendf(nil, "engines: {spark: {settings: {%q: %q}}}", key, value)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	var secrets secret.Set
	secrets.Add(file.Secrets...)
	return secrets.Redact(text)
}

func TestSecretsInSettingsAreHidden(t *testing.T) {
	const hush = "Zm9vYmFy0hush"
	settings := map[string]string{
		"jdbc.url":                      "jdbc:postgresql://db/x?user=ann&password=" + hush + "&ssl=true",
		"uri":                           "postgresql://ann:" + hush + "@db/x",
		"adls.endpoint":                 "https://a.example/?sv=1&sig=" + hush,
		"spark.driver.extraJavaOptions": "-Da=b -Daws.secretKey=" + hush + " -Dc=d",
		"header.Authorization":          "Bearer " + hush,
		"credential":                    "client:" + hush,
		"adls.connection-string.acct":   "AccountName=acct;AccountKey=" + hush + ";X=y",
		"adls.sas-token.other":          "sv=1&sig=" + hush,
	}
	for _, key := range strings.Fields(`s3.sse.key spark.sql.catalog.iceberg.s3.sse.key s3.sse.customer-key s3.sse.md5
		adls.sas-token.acct.dfs.core.windows.net adls.auth.shared-key.account.key fs.azure.account.key.acct.example
		fs.azure.sas.fixed.token.acct fs.azure.sas.box.acct gcs.encryption-key gcs.json-key gcs.oauth2.token
		fs.s3a.encryption.key parquet.encryption.key.list Ocp-Apim-Subscription-Key Cookie X-Auth accountKey
		ssl.keystore.passphrase db.pwd db.pass AWS_SESSION_TOKEN s3.access-key-id apikey sessiontoken`) {
		settings[key] = hush
	}
	for key, value := range settings {
		if got := hiding(t, key, value, "refused "+hush); got != "refused [redacted]" {
			t.Errorf("%s: %s", key, got)
		}
	}
}

// Hiding an ordinary value would garble the messages by which failures are known.
func TestOrdinarySettingsStay(t *testing.T) {
	for key, value := range map[string]string{
		"spark.sql.mapKeyDedupPolicy": "EXCEPTION", "token-expires-in-ms": "36000000", "s3.sse.type": "custom",
		"token-refresh-enabled": "false", "primary-key": "customer_id", "rest.auth.type": "oauth2-manager",
		"uri": "https://db.example/x?warehouse=production", "spark.sql.shuffle.sort.bypassMergeThreshold": "20000000",
	} {
		if got := hiding(t, key, value, value); got != value {
			t.Errorf("%s: %s", key, got)
		}
	}
}
