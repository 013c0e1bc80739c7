package adapter

import (
	"context"
	"net/http"
	"net/http/httptrace"
	"net/textproto"
	"net/url"
)

// statementHeader holds percent-encoded lines of a statement, in an interim response with status 102.
const statementHeader = "Icetrial-Statement"

// maxAnnounced keeps a header within what a client accepts.
const maxAnnounced = 256 << 10

type replyKey struct{}

// Announce sends lines of the statement ahead of the answer, so that they are known even if the engine then dies or
// hangs. Call it with a Backend method's context, on that method's goroutine.
func Announce(ctx context.Context, lines string) {
	if w, ok := ctx.Value(replyKey{}).(http.ResponseWriter); ok {
		w.Header().Set(statementHeader, url.PathEscape(lines[:min(len(lines), maxAnnounced)]))
		w.WriteHeader(http.StatusProcessing)
		w.Header().Del(statementHeader)
	}
}

// onAnnounced returns a request's context that calls hear with each announcement.
func onAnnounced(ctx context.Context, hear func(lines string)) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		Got1xxResponse: func(_ int, header textproto.MIMEHeader) error {
			if lines, err := url.PathUnescape(header.Get(statementHeader)); err == nil && lines != "" {
				hear(lines)
			}
			return nil
		},
	})
}
