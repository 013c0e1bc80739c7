package trial

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/internal/history"
)

// Bounds on what one call adds to the history.
const (
	maxStatement = 256 << 10
	maxMessage   = 2000
)

// engine restarts a participant that dies or freezes, once however many calls notice.
type engine struct {
	harness.Participant
	direct bool
	mu     sync.Mutex
	// restarts holds each restart, so its length numbers the engine's present generation.
	restarts []restart
	down     error
	// calls counts the statements under way.
	calls atomic.Int64
}

type restart struct {
	why history.FailureKind
	// amongOthers is set if several statements were under way, so that none of them is known to be the cause.
	amongOthers bool
}

// bypassesProxy says, as the start of a sentence, that the engine's requests miss the proxy. It is "" if they do not.
func (e *engine) bypassesProxy() string {
	switch {
	case e.direct:
		return "an engine with its own client for the catalog does not go through the proxy"
	case e.Attached:
		return "an attached engine does not go through the proxy"
	}
	return ""
}

func (e *engine) generation() (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.restarts), e.down
}

// restart ends the given generation, unless another call has, and returns the first reason that was given.
func (e *engine) restart(ctx context.Context, generation int, why history.FailureKind) history.FailureKind {
	e.mu.Lock()
	defer e.mu.Unlock()
	if generation == len(e.restarts) {
		e.restarts = append(e.restarts, restart{why, e.calls.Load() > 1})
		if e.Restart != nil {
			e.down = e.Restart(ctx)
		} else if _, err := e.Engine.Version(ctx); err != nil {
			e.down = err
		}
	}
	return e.restarts[generation].why
}

// endedAmongOthers reports whether the given generation, or a later one, ended with several statements under way.
func (e *engine) endedAmongOthers(generation int) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.ContainsFunc(e.restarts[generation:], func(r restart) bool { return r.amongOthers })
}

// errBystander marks a call that was cut off when its engine was restarted because of another call.
var errBystander = errors.New("icetrial restarted the engine because another statement hung")

// storeTrouble finds S3's answers for throttling, its own faults and bad keys, as the SDKs spell them.
// Engines reach the store directly, and a health check passes while their requests are turned away.
var storeTrouble = regexp.MustCompile(
	`\b(SlowDown|SLOW_DOWN|RequestTimeTooSkewed|ExpiredToken|InvalidToken|TokenRefreshRequired|` +
		`InvalidAccessKeyId|SignatureDoesNotMatch|AccessDenied|ACCESS_DENIED|SERVICE_UNAVAILABLE)\b|` +
		`(Service: S3, Status Code:|S3: .* StatusCode:|\(HTTP|HTTP code) (403|429|50[0234])\b`,
)

// outOfRoom finds the ways in which engines and the store say that memory or disk has run out.
var outOfRoom = regexp.MustCompile(`(?i)out.?of.?memory|MemoryError|memory.limit|not enough memory|cannot allocate|` +
	`unable to acquire.*memory|insufficient.resources|maxResultSize|broadcastTimeout|no space left|StorageFull`)

// keepRequest records what a crashed engine was asked, if its adapter announced no statement.
func (r *Runner) keepRequest(call *history.Call, request any) {
	crashed := call.Failure != nil && (call.Failure.Kind == history.Died || call.Failure.Kind == history.TimedOut)
	if crashed && call.Statement == "" {
		data, _ := json.Marshal(request) // plain data
		call.Request = clip(r.Redact(string(data)), maxStatement)
	}
}

// call sends one statement and classifies how it ended. When it returns, the
// engine is no longer working on it, unless the engine is an attached one.
func (r *Runner) call(
	ctx context.Context, e *engine, table string, limit time.Duration, send func(context.Context) (string, error),
) history.Call {
	generation, down := e.generation()
	if down != nil {
		return history.Call{Failure: r.failure(history.Harness, "", "the engine could not be restarted: "+down.Error())}
	}
	e.calls.Add(1)
	defer e.calls.Add(-1)
	before := r.health.count(table)
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	statement, err := send(timed)
	call := history.Call{Statement: clip(r.Redact(statement), maxStatement)}
	if err == nil || ctx.Err() != nil {
		return call
	}
	kind, class, message := history.Harness, "", err.Error()
	switch refusal := new(harness.Refusal); {
	case errors.Is(err, harness.ErrUnsupported):
		if !errors.As(err, new(*harness.Lack)) {
			class = history.AdapterLimit
		}
		call.Failure = r.failure(history.Unsupported, class, message)
		return call
	case timed.Err() != nil:
		kind, message = history.TimedOut, fmt.Sprintf("no answer in %s", limit)
	case errors.As(err, &refusal):
		kind, class, message = history.Refusal, refusal.Class, refusal.Message
	case errors.Is(err, harness.ErrGone):
		kind = history.Died
	}
	_ = r.health.probe(ctx, r.Site) // it notes an outage
	after := r.health.count(table)
	if kind == history.Died || kind == history.TimedOut {
		r.jobs.singleOut(e)
		limited, cancel := context.WithTimeout(ctx, 10*time.Minute)
		defer cancel()
		firstReason := e.restart(limited, generation, kind)
		if firstReason == history.TimedOut && kind == history.Died && e.Restart != nil {
			kind, message = history.Harness, errBystander.Error()
		}
	}
	onlyStatus500 := after.outages == before.outages && after.errors > before.errors
	hadIncident := after != before
	switch {
	case kind == history.Refusal && onlyStatus500:
		kind = history.CatalogError
	case kind != history.Harness && hadIncident, kind == history.Refusal && storeTrouble.MatchString(message):
		kind = history.Outage
	case r.Large && (kind == history.Died || kind == history.TimedOut),
		r.Large && outOfRoom.MatchString(class+" "+message):
		kind = history.Limit
	}
	call.Failure = r.failure(kind, class, message)
	return call
}

func (r *Runner) failure(kind history.FailureKind, class, message string) *history.Failure {
	return &history.Failure{
		Kind:    kind,
		Class:   r.Redact(class),
		Message: clip(strings.TrimSpace(r.Redact(message)), maxMessage),
	}
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
