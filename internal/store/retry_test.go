package store_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/icetrial/icetrial/internal/store"
)

var withKeys = store.Settings{
	AWS:   store.AWS{Endpoint: "http://127.0.0.1:1", Region: "r", AccessKey: "key", SecretKey: "secret"},
	Azure: store.Azure{Endpoint: "http://127.0.0.1:1", Anonymous: true},
}

func abc(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Now(), strings.NewReader("abc"))
}

func TestABusyStoreIsLeftAloneForAsLongAsItAsks(t *testing.T) {
	for _, uri := range []string{"s3://lake/f", "gs://lake/f", "abfss://lake@team.dfs.core.windows.net/f"} {
		synctest.Test(t, func(t *testing.T) {
			ready, asked := time.Now().Add(20*time.Second), 0
			files, _ := remote(t, withKeys, func(w http.ResponseWriter, r *http.Request) {
				if asked++; time.Now().Before(ready) {
					w.Header().Set("Retry-After", "20")
					http.Error(w, "<Error><Code>SlowDown</Code></Error>", http.StatusServiceUnavailable)
					return
				}
				abc(w, r)
			})
			if _, err := files.Open(t.Context(), uri); err != nil || asked != 2 {
				t.Errorf("%s: %v, after %d requests", uri, err, asked)
			}
		})
	}
}

func TestARunOfBusyAnswersAndACutOneAreOutlasted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		asked := 0
		files, _ := remote(t, withKeys, func(w http.ResponseWriter, r *http.Request) {
			switch asked++; {
			case asked <= 8:
				w.WriteHeader(http.StatusServiceUnavailable)
			case asked == 9:
				w.Header().Set("Content-Length", "3")
				w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
				fmt.Fprint(w, "a")
			default:
				abc(w, r)
			}
		})
		f, err := files.Open(t.Context(), "s3://lake/f")
		if err != nil {
			t.Fatal(err)
		}
		if data, _ := io.ReadAll(io.NewSectionReader(f, 0, f.Info().Size)); string(data) != "abc" {
			t.Errorf("read %q", data)
		}
	})
}

func TestEachCauseOfARefusalIsNamedAndItsSettingLiftsIt(t *testing.T) {
	const key = "MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIzNDU2Nzg5MDE="
	bucket := func(w http.ResponseWriter, r *http.Request) {
		refuse := func(status int, code, message string) {
			http.Error(w, fmt.Sprintf("<Error><Code>%s</Code><Message>%s</Message></Error>", code, message), status)
		}
		hasKey := r.Header.Get("X-Amz-Server-Side-Encryption-Customer-Key") == key
		pays := r.Header.Get("X-Amz-Request-Payer") == "requester" &&
			strings.Contains(r.Header.Get("Authorization"), "x-amz-request-payer")
		switch path := r.URL.Path; {
		case path == "/lake/archived":
			refuse(http.StatusForbidden, "InvalidObjectState", "The operation is not valid for the storage class")
		case path == "/lake/paid" && !pays:
			refuse(http.StatusForbidden, "AccessDenied", "Access Denied")
		case path == "/lake/encrypted" && !hasKey:
			refuse(http.StatusBadRequest, "InvalidRequest",
				"The object was stored using a form of Server Side Encryption.")
		case path != "/lake/encrypted" && hasKey:
			refuse(http.StatusBadRequest, "InvalidRequest", "The encryption parameters are not applicable.")
		case strings.Contains(path, "/b/lake/") && r.Header.Get("X-Goog-User-Project") != "ours":
			http.Error(w, "Bucket is a requester pays bucket but no user project provided.", http.StatusBadRequest)
		default:
			abc(w, r)
		}
	}
	given := withKeys
	given.AWS.RequesterPays, given.AWS.CustomerKey, given.GCS.UserProject = true, key, "ours"
	for uri, hint := range map[string]string{
		"s3://lake/paid": "requester-pays: true", "s3://lake/encrypted": "sse-c-key", "gs://lake/paid": "user-project",
		"s3://lake/archived": "must be restored",
	} {
		files, _ := remote(t, withKeys, bucket)
		_, err := files.Open(t.Context(), uri)
		blamesGet := strings.Contains(fmt.Sprint(err), "s3:GetObject")
		if !strings.Contains(fmt.Sprint(err), hint) || blamesGet != (uri == "s3://lake/paid") {
			t.Errorf("%s: %v", uri, err)
		}
		files, _ = remote(t, given, bucket)
		if _, err := files.Open(t.Context(), uri); (err != nil) != (uri == "s3://lake/archived") {
			t.Errorf("%s, with the settings: %v", uri, err)
		}
	}
}

func TestSnowflakesSpellingsNameTheSameFiles(t *testing.T) {
	for spelt, usual := range map[string]string{
		"gcs://lake/t/f": "gs://lake/t/f", "s3compat://lake/t/f": "s3://lake/t/f",
		"azure://team.blob.core.windows.net/lake/t/f": "abfss://lake@team.dfs.core.windows.net/t/f",
	} {
		files, seen := remote(t, withKeys, abc)
		_, err := files.Open(t.Context(), spelt)
		if err != nil {
			t.Fatal(err)
		}
		asked := seen.last.URL.String()
		_, err = files.Open(t.Context(), usual)
		if err != nil || asked != seen.last.URL.String() || store.Canonical(spelt) != usual || store.IsPortable(spelt) {
			t.Errorf("%s went to %s, and %s to %s: %v", spelt, asked, usual, seen.last.URL, err)
		}
	}
}

func TestATableBucketIsInItsCatalogsRegionAndHasNoListing(t *testing.T) {
	settings := store.Settings{
		AWS:     store.AWS{AccessKey: "key", SecretKey: "secret"},
		Catalog: store.AWS{Region: "eu-west-1"},
	}
	files, seen := remote(t, settings, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "" {
			http.Error(w, "<Error><Code>MethodNotAllowed</Code></Error>", http.StatusMethodNotAllowed)
			return
		}
		abc(w, r)
	})
	t.Setenv("AWS_ENDPOINT_URL", "")
	if _, err := files.Open(t.Context(), "s3://abc--table-s3/f"); err != nil ||
		seen.last.URL.Host != "abc--table-s3.s3.eu-west-1.amazonaws.com" {
		t.Errorf("%v, at %s", err, seen.last.URL)
	}
	err := files.List(t.Context(), "s3://abc--table-s3/", nil)
	if !errors.Is(err, store.ErrNoListing) || errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}

func TestAFileIsWrittenAndRemovedWithWhatACatalogVends(t *testing.T) {
	settings := store.Settings{Grants: func(context.Context) ([]store.Grant, error) {
		return []store.Grant{{Config: map[string]string{
			"adls.sas-token.team.dfs.core.windows.net": "sig=vended",
			"s3.endpoint":          "http://127.0.0.1:1",
			"s3.region":            "r",
			"s3.access-key-id":     "vended",
			"s3.secret-access-key": "secret",
			"s3.sse.type":          "kms",
			"s3.sse.key":           "the-kms-key",
		}}}, nil
	}}
	for uri, want := range map[string]string{
		"azure://team.blob.core.windows.net/lake/f": "sig=vended", "s3://lake/f": "the-kms-key",
	} {
		var seen []string
		files, _ := remote(t, settings, func(w http.ResponseWriter, r *http.Request) {
			seen = append(seen, fmt.Sprint(r.Method, " ", r.URL.Path, " ", r.URL.RawQuery, r.Header))
			switch {
			case r.Method == http.MethodDelete && r.URL.RawQuery != "":
				w.WriteHeader(http.StatusAccepted)
			case r.Method == http.MethodDelete:
				w.WriteHeader(http.StatusNoContent)
			case r.URL.RawQuery != "":
				w.WriteHeader(http.StatusCreated)
			}
		})
		writer := files.(*store.Remote)
		if err := errors.Join(
			writer.Put(t.Context(), uri, []byte("abc")),
			writer.Remove(t.Context(), uri),
		); err != nil {
			t.Fatal(err)
		}
		if !strings.HasPrefix(seen[0], "PUT /lake/f") || !strings.Contains(seen[0], want) ||
			!strings.HasPrefix(seen[1], "DELETE /lake/f") {
			t.Errorf("%s: %q", uri, seen)
		}
	}
}
