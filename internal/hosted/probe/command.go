package probe

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Placeholder is the argument of a command that each query replaces.
const Placeholder = "{}"

// Command is a program that runs one query, such as a platform's own CLI. No shell is involved:
// the query is the argument that Placeholder stands for, or else standard input.
type Command struct {
	Args    []string
	Timeout time.Duration
	// Messages gets what the program says on standard error, and all its output when that is not an answer.
	Messages func(text string)
}

// Run puts each query of a plan to the command. An error means that nothing can be said of the engine.
func (c Command) Run(ctx context.Context, p *Probe) (*Answers, error) {
	if p.Write != nil {
		return nil, badInput(
			"a probe never writes, so run the statement in %s yourself, and then `icetrial probe judge`",
			StatementsFile,
		)
	}
	embedsQuery := func(arg string) bool { return arg != Placeholder && strings.Contains(arg, Placeholder) }
	if slices.ContainsFunc(c.Args, embedsQuery) || c.Args[0] == Placeholder {
		return nil, badInput(
			"%s must be an argument of its own, after the program, so that the query stays data",
			Placeholder,
		)
	}
	if _, err := exec.LookPath(c.Args[0]); err != nil {
		return nil, badInput("%v", err)
	}
	answers := p.Answers()
	if err := c.control(ctx, p); err != nil {
		return nil, err
	}
	for _, q := range p.Queries {
		if err := c.ask(ctx, q, answers); err != nil {
			return nil, err
		}
	}
	if len(answers.failed) > 0 {
		// The session or the network may have gone on the way.
		if err := c.control(ctx, p); err != nil {
			return nil, err
		}
	}
	return answers, nil
}

func (c Command) control(ctx context.Context, p *Probe) error {
	answers := p.Answers()
	if err := c.ask(ctx, p.Control, answers); err != nil {
		return err
	}
	if !slices.Equal(answers.numbers[p.Control.Name], p.Control.Want) {
		return errors.New(
			"the command did not give the right answer to a query that reads no table, so the fault is in the command or the dialect, not in v3",
		)
	}
	return nil
}

func (c Command) ask(ctx context.Context, q Query, answers *Answers) error {
	limited, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	args, stdin := slices.Clone(c.Args), io.Reader(strings.NewReader(q.SQL+";\n"))
	for i, arg := range args {
		if arg == Placeholder {
			args[i], stdin = q.SQL, nil
		}
	}
	var stdout, stderr capped
	cmd := exec.CommandContext(limited, args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdin, &stdout, &stderr, time.Second
	failure := cmd.Run()
	unread := answers.Add("the command's output", bytes.NewReader(stdout.data))
	printed := string(stdout.data) + string(stderr.data)
	if failure != nil || unread != nil || answers.numbers[q.Name] == nil {
		c.Messages(printed)
	}
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case failure != nil && limited.Err() != nil:
		return fmt.Errorf("the command did not finish the query %s in %s; raise --timeout", q.Name, c.Timeout)
	case errors.As(failure, &exit) && exit.Exited():
		answers.failed[q.Name] = answers.plan.newSaid(printed)
	case failure != nil:
		return fmt.Errorf("the command, on the query %s: %w", q.Name, failure)
	}
	// Some CLIs exit with 0 after an error. The query then stays unanswered, which blames nobody.
	return nil
}

// capped keeps the start of a program's output.
type capped struct{ data []byte }

func (c *capped) Write(p []byte) (int, error) {
	c.data = append(c.data, p[:min(len(p), maxExportBytes-len(c.data))]...)
	return len(p), nil
}
