// Package adaptercheck tells an adapter's author where it departs from the
// protocol. It judges the adapter, not the engine: it uses only plain v2 tables.
package adaptercheck

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/adapter"
)

// Target is the adapter to check, and what stands around it.
type Target struct {
	Client adapter.Client
	// Lake is where the adapter finds tables. Without it, only the messages are checked.
	Lake *Lake
	// Writers fill a table for an adapter that cannot write.
	Writers []harness.Participant
	// Secrets must appear in no answer.
	Secrets []string
	// Limit bounds each check. Zero means half a minute.
	Limit time.Duration
}

// Check is how one check came out. It passed if both Departure and Skipped are empty.
type Check struct {
	Rule, Departure, Skipped string
}

// skipped is a check's reason for not being made.
type skipped string

func (s skipped) Error() string { return string(s) }

type checker struct {
	Target
	// answers holds all the text that the adapter has sent about its work.
	answers []string
	filled  bool
}

// need is what a check takes besides the adapter.
type need int

const (
	nothing need = iota
	tables
	someRows
)

func (c *checker) lacks(needs need) error {
	switch {
	case needs >= tables && c.Lake == nil:
		return skipped("this needs tables: name the engine instead of giving an address")
	case needs == someRows && !c.filled:
		return skipped("no rows were written: add an engine that writes, with --engine")
	}
	return nil
}

// Run makes every check. Its error means that the adapter could not be checked at all.
func Run(ctx context.Context, target Target) ([]Check, error) {
	c := &checker{Target: target}
	c.Limit = cmp.Or(c.Limit, 30*time.Second)
	if err := c.reachable(ctx); err != nil {
		return nil, err
	}
	var checks []Check
	for _, check := range []struct {
		needs need
		rule  string
		run   func(context.Context) error
	}{
		{nothing, "GET /v1/info names the protocol, the engine and its version", c.info},
		{nothing, "a request without the right token gets HTTP 401", c.token},
		{nothing, "an unknown path gets HTTP 404", c.unknownPath},
		{nothing, "a malformed request gets HTTP 400", c.malformed},
		{nothing, "an unknown operation is unsupported, and an unknown field is ignored", c.unknownOperation},
		{tables, "the engine's own error is a refusal, with its message and statement", c.missingTable},
		{tables, "an empty table gives no rows and a count of 0", c.emptyTable},
		{tables, "create obeys the location and the format version", c.create},
		{tables, "an insert is one commit", c.insert},
		{someRows, "values come back exactly, in the order of the query's columns", c.values},
		{someRows, "a filter and a count are applied", c.filter},
		{tables, "a request is served while another waits", c.concurrent},
		{nothing, "no answer holds a secret", c.noSecrets},
	} {
		limited, cancel := context.WithTimeout(ctx, c.Limit)
		err := c.lacks(check.needs)
		if err == nil {
			err = check.run(limited)
		}
		cancel()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		result := Check{Rule: check.rule}
		switch {
		case errors.As(err, new(skipped)):
			result.Skipped = c.redact(err.Error())
		case errors.Is(err, context.DeadlineExceeded):
			result.Departure = fmt.Sprintf("no answer came in %s", c.Limit)
		case err != nil:
			result.Departure = c.redact(err.Error())
		}
		checks = append(checks, result)
	}
	return checks, nil
}

func (c *checker) redact(text string) string {
	for _, secret := range c.Secrets {
		text = strings.ReplaceAll(text, secret, "[secret]")
	}
	return text
}

// Print lists the checks, and returns how many are departures.
func Print(out io.Writer, checks []Check) (departures int) {
	unchecked := 0
	for _, f := range checks {
		word, detail := "ok", ""
		if f.Departure != "" {
			word, detail = "DEPARTS", f.Departure
			departures++
		} else if f.Skipped != "" {
			word, detail = "skipped", f.Skipped
			unchecked++
		}
		fmt.Fprintf(out, "%-8s %s\n", word, f.Rule)
		for line := range strings.Lines(detail) {
			fmt.Fprintf(out, "%11s%s\n", "", strings.TrimRight(line, "\n"))
		}
	}
	fmt.Fprintf(
		out, "\nPassed %d, failed %d, skipped %d.\n", len(checks)-departures-unchecked, departures, unchecked,
	)
	return departures
}
