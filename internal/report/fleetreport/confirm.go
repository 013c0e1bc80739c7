package fleetreport

import (
	"io"

	"github.com/icetrial/icetrial/internal/fleet/confirm"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/report/text"
)

// Confirmation prints a confirmation. closing says where it is, or who signed it.
func Confirmation(w io.Writer, c *confirm.Confirmation, closing string) error {
	out, marks := text.NewPrinter(w), map[confirm.Answer]string{
		confirm.Holds: "yes", confirm.Fails: "NO", confirm.CannotTell: "cannot tell", confirm.Unseen: "not visible",
	}
	for _, t := range c.Tables {
		out.Say("%v: %v", t.Name, t.Answer.Label())
		for _, check := range t.Checks {
			out.Say("  %v\t%v\t%v", marks[check.Answer], check.ID, check.Text)
		}
		out.Say("")
	}
	out.Say("%v\n\n%v. This covers %v of rehearsal %v.",
		closing, c.Answer.Label(), prose.Count(len(c.Tables), "table"), c.Rehearsal)
	return out.Flush()
}
