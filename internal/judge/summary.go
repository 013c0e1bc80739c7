package judge

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

var readsAs = map[string]string{
	vocab.ReadUpgraded:    "read of a table just upgraded to v3",
	vocab.ReadEquality:    "read of a v%d table with equality deletes",
	vocab.ReadLineage:     "read of row lineage",
	vocab.ReadV3Types:     "read of v3 types",
	vocab.ReadIncremental: "incremental read of a v%d table",
	vocab.ReadChangelog:   "read of a v%d table's changelog",
	vocab.ReadMetadata:    "read of a v%d table's metadata tables",
	vocab.TimeTravel:      "read of a v%d table's old snapshot or branch",
}

// Summary says in a sentence who did what, and to what effect. It holds no table value.
func Summary(cell *results.Cell) string {
	action := cell.Operation + " on v%d"
	switch {
	case readsAs[cell.Capability] != "":
		action = readsAs[cell.Capability]
	case cell.Capability == vocab.ReadDeletes && cell.FormatVersion < 3:
		action = "read of a v%d table with position deletes"
	case cell.Capability == vocab.ReadDeletes:
		action = "read of a v%d table with deletes"
	case cell.Operation == "upgrade":
		action = "change of the format version from v%d"
	case cell.Operation == vocab.OwnSQL:
		action = "run of the job on v%d"
	case cell.Operation == "create":
		action = "create at v%d"
	}
	action = strings.Replace(action, "%d", fmt.Sprint(cell.FormatVersion), 1)
	return fmt.Sprintf("%s's %s %s", cell.Engine, action, effect(cell))
}

// Effect says what a failing cell did, in words that hold for any cell with its symptom.
func Effect(cell *results.Cell) string {
	words := map[results.Symptom]string{
		results.RowsReturned: "brought back deleted rows", results.RowsLost: "lost rows",
		results.RowsAdded: "added rows that should not be there", results.RowsChanged: "gave wrong rows",
		results.BrokenRule: "broke format rules",
	}
	if cell.Symptom == results.RowsReturned && cell.Kept {
		return "kept rows that it should have removed"
	}
	return cmp.Or(words[cell.Symptom], effect(cell))
}

func effect(cell *results.Cell) string {
	missing, unexpected := prose.Count(cell.MissingCount, "row"), prose.Count(cell.UnexpectedCount, "row")
	switch cell.Symptom {
	case results.RowsReturned:
		if cell.Kept {
			return "kept " + unexpected + " that it should have removed"
		}
		return "brought back " + prose.Count(cell.UnexpectedCount, "deleted row")
	case results.RowsLost:
		return "lost " + missing
	case results.RowsAdded:
		return "added " + unexpected + " that should not be there"
	case results.RowsChanged:
		return fmt.Sprintf("gave %s in place of %s that should be there",
			prose.Count(cell.UnexpectedCount, "wrong row"), missing)
	case results.WrongCount:
		return "gave a wrong count"
	case results.Unreadable:
		return "left the table unreadable"
	case results.NoEffect:
		return "reported success and had no effect"
	case results.WrongMetadata:
		return "left other metadata than was asked for"
	case results.VersionChanged:
		return "left the table at another format version"
	case results.Undone:
		return "undid the upgrade: " + cell.Detail
	case results.FailedButChanged:
		return "raised an error but changed the table"
	case results.Accepted:
		return "succeeded where the format forbids it"
	case results.BrokenRule:
		return "broke " + strings.Join(cell.Rules, ", ")
	case results.TimedOut:
		return "timed out"
	case results.Died:
		return "crashed"
	}
	return "was refused"
}
