package store

import (
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v4"
)

const (
	// A busy server is likely to answer soon, and one that cannot be reached is not.
	triesWhenBusy, triesWhenCut = 6, 3
	// maxPause bounds a server's Retry-After.
	maxPause = time.Minute
)

// Retrying sends a request again while the server is busy or the connection fails, and heeds Retry-After.
// It is only for requests that may be made twice. The last answer is returned as it is.
func Retrying(next http.RoundTripper) http.RoundTripper { return retrying{next, true} }

// RetryingThrottled is Retrying for a change. It sends one again only if the server said that it did not start on it.
func RetryingThrottled(next http.RoundTripper) http.RoundTripper { return retrying{next, false} }

type retrying struct {
	next       http.RoundTripper
	repeatable bool
}

func (r retrying) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	pauses := backoff.NewExponentialBackOff(backoff.WithInitialInterval(100*time.Millisecond),
		backoff.WithMultiplier(2), backoff.WithMaxElapsedTime(0))
	rewinds := request.Body == nil || request.Body == http.NoBody || request.GetBody != nil
	for try, attempt := 1, request; ; try++ {
		response, err := r.next.RoundTrip(attempt)
		if !rewinds || ctx.Err() != nil || try >= r.tries(response, err) {
			return response, err
		}
		pause := pauses.NextBackOff()
		if err == nil {
			pause = max(pause, retryAfter(response))
			release(response.Body)
		}
		select {
		case <-time.After(min(pause, maxPause)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		attempt = request.Clone(ctx)
		if request.GetBody != nil {
			if attempt.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

// tries returns how often a request that ended so is sent in all.
func (r retrying) tries(response *http.Response, err error) int {
	switch {
	case err == nil && Throttled(response):
		return triesWhenBusy
	case !r.repeatable:
		return 1
	case err != nil && isCut(err):
		return triesWhenCut
	case err != nil:
		return 1
	}
	switch response.StatusCode {
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout, http.StatusRequestTimeout:
		return triesWhenBusy
	case http.StatusInternalServerError:
		return triesWhenCut
	}
	return 1
}

// Throttled reports whether a server turned a request away because too many come.
// Amazon's JSON services say so with status 400.
func Throttled(response *http.Response) bool {
	return response.StatusCode == http.StatusTooManyRequests ||
		throttling.MatchString(response.Header.Get("X-Amzn-Errortype"))
}

var throttling = regexp.MustCompile(`Throttl|TooManyRequests|RequestLimitExceeded`)

// isCut tells a connection that failed from a request that could not be made, such as for want of credentials.
func isCut(err error) bool {
	return errors.As(err, new(*net.OpError)) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, errSilent) || closedByServer.MatchString(err.Error())
}

// closedByServer matches the errors of net/http that have no exported type.
var closedByServer = regexp.MustCompile(`server closed idle connection|stream error|GOAWAY|connection lost`)

// retryAfter reads the header, which gives seconds or a date.
func retryAfter(response *http.Response) time.Duration {
	value := response.Header.Get("Retry-After")
	if at, err := http.ParseTime(value); err == nil {
		return time.Until(at)
	}
	seconds, _ := strconv.ParseInt(value, 10, 32) // with none, the usual pause stands
	return time.Duration(seconds) * time.Second
}
