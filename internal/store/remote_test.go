package store_test

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/secret"
	"github.com/icetrial/icetrial/internal/store"
)

// recorder answers every request itself, so that nothing leaves the process.
type recorder struct {
	answer func(http.ResponseWriter, *http.Request)
	last   *http.Request
}

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	reply := httptest.NewRecorder()
	r.last = request
	r.answer(reply, request)
	response := reply.Result()
	response.Request = request
	return response, nil
}

func remote(
	t *testing.T, settings store.Settings, answer func(http.ResponseWriter, *http.Request),
) (store.Store, *recorder) {
	laketest.NoCloud(t)
	r := &recorder{answer: answer}
	settings.Transport, settings.Secrets = r, &secret.Set{}
	return store.NewRemote(settings), r
}

func TestAmazonNeedsNoEndpointOrRegion(t *testing.T) {
	files, seen := remote(
		t,
		store.Settings{AWS: store.AWS{AccessKey: "key", SecretKey: "secret"}},
		func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Has("location") { // as for a user who may not ask where the bucket is
				w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
				http.Error(w, "<Error><Code>AccessDenied</Code></Error>", http.StatusForbidden)
				return
			}
			http.ServeContent(w, r, "", time.Now(), strings.NewReader("abc"))
		},
	)
	t.Setenv("AWS_ENDPOINT_URL", "")
	t.Setenv("AWS_REGION", "us-west-2")
	if _, err := files.Open(t.Context(), "s3a://lake/t//a b"); err != nil {
		t.Fatal(err)
	}
	got, signature := seen.last.URL.String(), seen.last.Header.Get("Authorization")
	if got != "https://lake.s3.eu-west-1.amazonaws.com/t//a%20b" || !strings.Contains(signature, "/eu-west-1/s3/") {
		t.Errorf("%s, signed as %s", got, signature)
	}
}

func TestARefusalNamesThePermissionAndIsNoMissingFile(t *testing.T) {
	for uri, permission := range map[string]string{
		"s3://lake/f": "s3:GetObject", "gs://lake/f": "storage.objects.get", "abfss://lake@team.dfs.core.windows.net/f": "Blob Data Reader",
	} {
		for _, status := range []int{http.StatusForbidden, http.StatusNotFound} {
			files, _ := remote(
				t,
				store.Settings{AWS: store.AWS{Region: "here"}},
				func(w http.ResponseWriter, _ *http.Request) {
					http.Error(w, "<html>a gateway</html>", status)
				},
			)
			_, statErr := files.Stat(t.Context(), uri)
			_, openErr := files.Open(t.Context(), uri)
			for _, err := range []error{statErr, openErr} {
				if !errors.Is(err, store.ErrUnavailable) || errors.Is(err, fs.ErrNotExist) ||
					strings.Contains(err.Error(), permission) != (status == http.StatusForbidden) {
					t.Errorf("%s, status %d: %v", uri, status, err)
				}
			}
		}
	}
}

func TestAzureCredentialsGoOnlyToAzuresHosts(t *testing.T) {
	files, seen := remote(t, store.Settings{Azure: store.Azure{SASToken: "?sig=secret"}},
		func(http.ResponseWriter, *http.Request) {})
	_, err := files.Stat(t.Context(), "abfss://lake@team.dfs.example/f")
	if !errors.Is(err, store.ErrNoStore) ||
		seen.last != nil {
		t.Fatalf("%v, %v", seen.last, err)
	}
	_, _ = files.Stat(t.Context(), "abfss://lake@team.dfs.core.windows.net/f")
	if got := seen.last.URL.String(); got != "https://team.blob.core.windows.net/lake/f?sig=secret" {
		t.Error(got)
	}
}

func TestMovesGoByWholeFoldersAndTheLongest(t *testing.T) {
	moves := store.Moves{"hdfs://old/wh/": "s3://lake/wh", "hdfs://old/wh/t": "/copy/"}
	for uri, want := range map[string]string{
		"hdfs://old/wh/t/a": "/copy/a", "hdfs://old/wh/t2/a": "s3://lake/wh/t2/a",
		"hdfs://old/wh2/a": "hdfs://old/wh2/a", "hdfs://old/wh/t/../../a": "hdfs://old/wh/t/../../a",
	} {
		if got, _ := moves.Resolve(uri); got != want {
			t.Errorf("%s is read from %s", uri, got)
		}
	}
}
