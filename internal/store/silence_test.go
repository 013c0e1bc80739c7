package store_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/icetrial/icetrial/internal/lake/laketest"
	"github.com/icetrial/icetrial/internal/secret"
	"github.com/icetrial/icetrial/internal/store"
)

// slowly returns a store whose server sends the pieces of its answer with a pause after each, and then nothing.
// It has no socket, so that the test's clock can skip the pauses.
func slowly(pause time.Duration, pieces ...string) store.Store {
	dial := func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go func() {
			_, _ = server.Read(make([]byte, 1<<16))
			for _, piece := range pieces {
				_, _ = io.WriteString(server, piece)
				time.Sleep(pause)
			}
			_, _ = io.Copy(io.Discard, server)
		}()
		return client, nil
	}
	const endpoint = "http://127.0.0.1:1"
	return store.NewRemote(store.Settings{
		AWS:       store.AWS{Endpoint: endpoint, Region: "r", AccessKey: "key", SecretKey: "secret"},
		GCS:       store.GCS{Endpoint: endpoint},
		Azure:     store.Azure{Endpoint: endpoint, Anonymous: true},
		Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true},
		Secrets:   new(secret.Set),
	})
}

func TestAStoreMayBeSlowButNotSilent(t *testing.T) {
	laketest.NoCloud(t)
	const head = "HTTP/1.1 200 OK\r\nContent-Length: 4\r\nLast-Modified: Mon, 02 Jan 2006 15:04:05 GMT\r\n\r\n"
	for _, uri := range []string{"s3://lake/f", "gs://lake/f", "abfss://lake@account.dfs.core.windows.net/f"} {
		for _, sent := range [][]string{{}, {"H"}, {head, "a"}, {head, "a", "b", "c", "d"}} {
			t.Run(fmt.Sprint(store.Vendor(uri), len(sent)), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					defer time.Sleep(time.Minute) // The server's last pause.
					ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
					defer cancel()
					_, err := slowly(20*time.Second, sent...).Open(ctx, uri)
					stalled := errors.Is(err, store.ErrUnavailable) && strings.Contains(err.Error(), "sent nothing")
					if whole := len(sent) == 5; whole && err != nil || !whole && !stalled {
						t.Errorf("got %v", err)
					}
				})
			})
		}
	}
}
