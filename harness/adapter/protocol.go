// Package adapter is the HTTP and JSON protocol through which the harness
// drives an engine that is a library. An adapter is a small server around the
// engine: it is told what to do, never what to expect, and answers with the
// exact statement that it ran. docs/adapters.md describes the messages.
//
// Handler and Serve make an adapter of a Go Backend; Client calls any adapter.
package adapter

import (
	"fmt"

	"github.com/icetrial/icetrial/harness/table"
)

// Protocol is the version of the protocol. Within a version, fields and
// operations may be added, so both sides ignore fields that they do not know.
const Protocol = 1

const (
	infoPath   = "/v1/info"
	writePath  = "/v1/write"
	readPath   = "/v1/read"
	scriptPath = "/v1/script"
)

// Info says what an adapter runs.
type Info struct {
	Protocol int    `json:"protocol"`
	Engine   string `json:"engine"`
	// Version comes from the running engine, and is spelt as in --engine NAME@VERSION.
	Version string `json:"version"`
	// Hash is crc32 or md5 if the adapter answers a query's Buckets, and says how it turns bytes into a number.
	Hash string `json:"hash,omitempty"`
	// Can lists the abilities that the adapter has, as docs/adapters.md names them. An adapter ignores a field that it
	// does not know, and would then run another statement than was meant, so it is sent none that it has not declared.
	Can []string `json:"can,omitempty"`
	// Lacks lists the abilities and the kinds of operation for which the engine itself has no call.
	Lacks []string `json:"lacks,omitempty"`
}

// Status says how a write or read ended, and so who is blamed.
type Status string

// The statuses.
const (
	// OK means that the engine reported success.
	OK Status = "ok"
	// Refused means that the engine itself raised an error.
	Refused Status = "refused"
	// Unsupported means that the step was not sent, so nothing was changed. That is taken as a limit of the adapter,
	// unless its class is EngineLacks.
	Unsupported Status = "unsupported"
	// Fault means that the adapter failed. It says nothing about the engine.
	Fault Status = "fault"
)

// EngineLacks is the class of an Unsupported ending for which the engine itself has no call.
const EngineLacks = "engine"

// Error is any ending but OK.
type Error struct {
	Status Status
	// Class is the engine's name for a refusal, such as ValueError, or EngineLacks. It holds no table value.
	Class   string
	Message string
}

func (e *Error) Error() string {
	if e.Class == "" {
		return e.Message
	}
	return e.Class + ": " + e.Message
}

// Unsupportedf returns the error for something that the adapter cannot ask of the engine.
func Unsupportedf(format string, args ...any) error {
	return &Error{Status: Unsupported, Message: fmt.Sprintf(format, args...)}
}

// Lacksf returns the error for something that the engine itself has no way to say.
func Lacksf(format string, args ...any) error {
	return &Error{Status: Unsupported, Class: EngineLacks, Message: fmt.Sprintf(format, args...)}
}

// Result is what a write or read produced. Statement is set even if it failed.
type Result struct {
	// Statement is the SQL or code that was run, fit for a bug report. It holds no secret.
	Statement string      `json:"statement"`
	Rows      []table.Row `json:"rows,omitzero"`
	// Answers holds the rows of each query of a script.
	Answers [][]table.Row `json:"answers,omitempty"`
}

type request struct {
	Table  *table.Table      `json:"table"`
	Op     *table.Op         `json:"op,omitempty"`
	Query  *table.Query      `json:"query,omitempty"`
	Script []table.Statement `json:"script,omitempty"`
}

type response struct {
	Status Status `json:"status"`
	Result
	Class   string `json:"class,omitempty"`
	Message string `json:"message,omitempty"`
}
