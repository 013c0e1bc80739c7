package laketest

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/icetrial/icetrial/internal/lake"
)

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
		http.ServeContent(w, r, "", time.UnixMilli(epoch), io.NewSectionReader(f, 0, f.Info().Size))
		_ = f.Close() // it was only read
	})
}
