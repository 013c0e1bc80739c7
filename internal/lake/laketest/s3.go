package laketest

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/icetrial/icetrial/internal/lake"
)

var serialNumber = regexp.MustCompile(`\d{5}`)

// S3Handler serves a store's files as S3 does, by path. It refuses listing, as a
// narrow policy would, and everything that writes.
func S3Handler(store lake.Store) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		refuse := func(status int, code string) {
			w.WriteHeader(status)
			fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
		}
		if r.Method != http.MethodGet && r.Method != http.MethodHead || r.URL.RawQuery != "" {
			refuse(http.StatusForbidden, "AccessDenied")
			return
		}
		f, err := store.Open(r.Context(), "s3:/"+r.URL.Path)
		if err != nil {
			refuse(http.StatusNotFound, "NoSuchKey")
			return
		}
		w.Header().Set("ETag", `"`+f.Info().ETag+`"`)
		// A table's files are numbered as they are made, which gives each a time.
		serial, _ := strconv.ParseInt(serialNumber.FindString(path.Base(r.URL.Path)), 10, 64)
		http.ServeContent(w, r, "", time.UnixMilli(epoch+serial*1000), io.NewSectionReader(f, 0, f.Info().Size))
		_ = f.Close() // it was only read
	})
}

// NoCloud keeps the vendors' SDKs from the machine's own credentials, and from every host but a closed port on
// loopback.
func NoCloud(tb testing.TB) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "AWS_") || strings.HasPrefix(name, "AZURE_") || strings.HasPrefix(name, "GOOGLE_") {
			tb.Setenv(name, "") // so that it comes back after the test
			_ = os.Unsetenv(name)
		}
	}
	const closed = "http://127.0.0.1:9"
	for name, value := range map[string]string{
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ENDPOINT_URL": closed, "STORAGE_EMULATOR_HOST": closed, "HTTPS_PROXY": closed,
		"AZURE_STORAGE_CONNECTION_STRING": "AccountName=none;AccountKey=bm9uZQ==;BlobEndpoint=" + closed,
	} {
		tb.Setenv(name, value)
	}
}
