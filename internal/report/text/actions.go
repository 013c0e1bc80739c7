package text

import (
	"io"

	"github.com/icetrial/icetrial/internal/explain"
	"github.com/icetrial/icetrial/internal/verdict"
)

// SayActions prints an action list under a title, if it has any.
func SayActions(out Printer, title string, actions []verdict.Action) {
	if len(actions) > 0 {
		out.Say("\n%v", title)
	}
	for i, a := range actions {
		out.Say("\n%v. %v", i+1, a.Do)
		for _, line := range explain.Lines(a) {
			if line.Code != "" {
				line.Text += " `" + line.Code + "`"
			}
			out.Say("   %v\t%v", line.Label, line.Text)
		}
	}
}

// Ahead prints the actions that are known when a rehearsal starts.
func Ahead(w io.Writer, actions []verdict.Action) error {
	out := NewPrinter(w)
	SayActions(out, "Whatever the engines do, GO will need this", actions)
	if len(actions) > 0 {
		out.Say("")
	}
	return out.Flush()
}
