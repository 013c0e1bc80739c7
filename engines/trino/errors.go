package trino

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	client "github.com/trinodb/trino-go-client/trino"

	"github.com/icetrial/icetrial/engines/internal/dialect"
	"github.com/icetrial/icetrial/harness"
)

// ours are the errors that tell of a bad statement or a bad set-up, not of what Trino can do.
var ours = []string{
	"SYNTAX_ERROR",
	"INVALID_LITERAL",
	"TYPE_MISMATCH",
	"FUNCTION_NOT_FOUND",
	"AMBIGUOUS_NAME",
	"MISMATCHED_COLUMN_ALIASES",
	"QUERY_TEXT_TOO_LARGE",
	"INVALID_SESSION_PROPERTY",
	"CATALOG_NOT_FOUND",
	"SCHEMA_NOT_FOUND",
	"PERMISSION_DENIED",
	"ADMINISTRATIVELY_KILLED",
	"ADMINISTRATIVELY_PREEMPTED",
	"USER_CANCELED",
	"ABANDONED_QUERY",
	"QUERY_REJECTED",
}

var gone = []string{
	"SERVER_STARTING_UP", "SERVER_SHUTTING_DOWN", "NO_NODES_AVAILABLE", "REMOTE_HOST_GONE", "REMOTE_TASK_MISMATCH",
	"TOO_MANY_REQUESTS_FAILED", "PAGE_TRANSPORT_TIMEOUT",
}

// classify gives an error of the client the form that harness.Engine asks for.
func classify(ctx context.Context, err error) error {
	var raised *client.ErrTrino
	var network net.Error
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, &raised):
		return classifyRaised(raised)
	case errors.As(err, &network), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%w: %w", harness.ErrGone, err)
	}
	return err
}

func classifyRaised(raised *client.ErrTrino) error {
	// The outer message is often only "Failed to commit"; the cause says why.
	message, causes := raised.Message, ""
	for cause := &raised.FailureInfo; cause != nil; cause = cause.Cause {
		causes += cause.Type + ": " + cause.Message + "\n"
		if !strings.Contains(message, cause.Message) {
			message += ": " + cause.Message
		}
	}
	// No statement of ours starts with a literal. Trino parses a column's default as a text of its own.
	ofDefault := raised.ErrorName == "INVALID_LITERAL" && strings.HasPrefix(message, "line 1:1: ")
	switch name := raised.ErrorName; {
	case slices.Contains(gone, name):
		return fmt.Errorf("%w: %s: %s", harness.ErrGone, name, message)
	case slices.Contains(ours, name) && !ofDefault,
		raised.ErrorType == "INSUFFICIENT_RESOURCES",
		dialect.Outage(causes),
		strings.HasPrefix(message, "Illegal keys in extra_properties"):
		return &dialect.SetupError{Class: name, Message: message}
	}
	return &harness.Refusal{Class: raised.ErrorName, Message: message}
}
