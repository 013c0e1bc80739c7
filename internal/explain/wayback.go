package explain

import (
	"fmt"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/scenario"
)

// wayBack says what the rehearsal showed of a return to the metadata from before the upgrade.
func (t explained) wayBack() []string {
	var open, closes []string
	tried, passed := 0, true
	for _, trial := range t.Trials {
		if trial.Aside != record.WayBack || len(trial.All) == 0 {
			continue
		}
		m, e := trial.Move, t.History.Events[trial.All[len(trial.All)-1].Event]
		switch {
		case m.Operation == scenario.Return:
		case trial.Earlier.Aside == record.WayBack:
			tried, passed = tried+1, passed && trial.Passed()
		case e == nil || e.Require == nil || e.Trouble != "":
		case e.Require.Have[scenario.WayBack] == 0:
			closes = lists.Union(closes, m.Operation+" by "+prose.List(m.Consumers))
		default:
			open = lists.Union(open, m.Operation)
		}
	}
	sentences := []string{
		"There is no downgrade, and a rollback to an older snapshot leaves the table on v3.",
		fmt.Sprintf(
			"While its files exist, the last v%d metadata file can be registered as a table again. "+
				"Every commit since the upgrade is then lost: the rows that were added are gone, and those that were deleted are back. "+
				"The two tables share files, so only one may stay in use, and neither may be purged.",
			t.Facts.Profile.FormatVersion,
		),
	}
	switch {
	case tried == 0:
		sentences = append(sentences, "This was not rehearsed.")
	case passed:
		sentences = append(
			sentences,
			"This was rehearsed: after commits on v3, the consumers that icetrial can start read and wrote the "+
				"registered table with the right rows. Expiry and orphan removal were not run on it.",
		)
	default:
		sentences = append(
			sentences,
			"This was rehearsed, and did not pass in full: see the way-back trials in rehearsal.json.",
		)
	}
	if len(closes) > 0 {
		sentences = append(
			sentences,
			"These closed the way back, by deleting files that it needs: "+strings.Join(closes, "; ")+".",
		)
	}
	if len(open) > 0 {
		sentences = append(sentences, "These left its data and manifests alone: "+prose.List(open)+".")
	}
	removal := "any " + string(table.RemoveOrphans) + " deletes it"
	if t.Facts.Properties["write.metadata.delete-after-commit.enabled"] == "true" {
		removal = "it is deleted, as write.metadata.delete-after-commit.enabled is set"
	}
	return append(
		sentences,
		"Any expiry of the last snapshot from before the upgrade closes it. So does the loss of the metadata file: "+
			"once it has left the table's log, after write.metadata.previous-versions-max commits, "+removal+
			". With no way back, all that is left is to copy the rows into a new v2 table.",
	)
}
