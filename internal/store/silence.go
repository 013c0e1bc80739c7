package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// silenceLimit is how long a server may send and take nothing. There is no limit on a whole transfer, as a file may
// be large and the line slow.
const silenceLimit = 30 * time.Second

var errSilent = fmt.Errorf("the server has sent nothing for %s", silenceLimit)

// LimitSilence fails a request whose server stalls, before its answer or in the middle of it.
func LimitSilence(next http.RoundTripper) http.RoundTripper { return silenceLimiter{next} }

type silenceLimiter struct{ next http.RoundTripper }

func (l silenceLimiter) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	w := &watch{ctx: ctx, cancel: cancel, timer: time.AfterFunc(silenceLimit, func() { cancel(errSilent) })}
	request = request.WithContext(ctx)
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = upload{request.Body, w}
	}
	response, err := l.next.RoundTrip(request)
	w.timer.Stop()
	if err != nil {
		defer cancel(nil)
		return nil, w.explain(err)
	}
	response.Body = download{response.Body, w}
	return response, nil
}

// watch is a request's timer, which runs only while it is the server's turn.
type watch struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
}

// explain keeps a stall from passing for an interruption by the user.
func (w *watch) explain(err error) error {
	if err != nil && !errors.Is(err, io.EOF) && errors.Is(context.Cause(w.ctx), errSilent) {
		return errSilent
	}
	return err
}

type upload struct {
	io.ReadCloser
	*watch
}

func (u upload) Read(p []byte) (int, error) {
	if u.timer.Stop() {
		defer u.timer.Reset(silenceLimit)
	}
	return u.ReadCloser.Read(p)
}

type download struct {
	io.ReadCloser
	*watch
}

func (d download) Read(p []byte) (int, error) {
	d.timer.Reset(silenceLimit)
	defer d.timer.Stop()
	n, err := d.ReadCloser.Read(p)
	return n, d.explain(err)
}

func (d download) Close() error {
	defer d.cancel(nil)
	return d.ReadCloser.Close()
}
