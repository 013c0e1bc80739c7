package explain

import (
	"cmp"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/team"
	"github.com/icetrial/icetrial/internal/verdict"
	"github.com/icetrial/icetrial/internal/vocab"
)

var verbs = map[string]string{
	string(table.Upgrade): "upgrades the table to v3", string(table.Insert): "inserts rows",
	string(table.Delete): "deletes rows", string(table.Update): "updates rows", string(table.Merge): "merges rows",
	string(table.Overwrite): "overwrites rows", string(table.Compact): "compacts the table",
	string(table.ExpireSnapshots): "expires snapshots", string(table.AddColumn): "adds a column",
	string(table.SetProperties): "sets table properties", vocab.Read: "reads the table",
	vocab.ReadLineage: "reads the row ids", vocab.TimeTravel: "reads an earlier snapshot",
}

// Story tells the steps that lead to an item, a sentence for each. One plain step needs no story.
func Story(i verdict.Item) (steps []string) {
	if len(i.Witness) == 1 && len(i.Witness[0].Meanwhile) == 0 {
		return nil
	}
	for _, m := range i.Witness {
		text := step(m)
		for _, other := range m.Meanwhile {
			text += " Before that commits, " + step(other)
		}
		steps = append(steps, text)
	}
	return steps
}

func step(m verdict.Move) string {
	who, does := m.Consumer, cmp.Or(verbs[m.Operation], "runs "+m.Operation)
	if m.Consumer == verdict.Runbook {
		who = m.Engine
	}
	switch {
	case m.Operation == vocab.OwnSQL:
		does = "runs " + strings.TrimPrefix(m.Form, m.Consumer+":")
	case m.Form == team.MergeOnRead:
		does = "turns merge-on-read on"
	case m.Form != "":
		does += " (" + m.Form + ")"
	}
	if m.Need != "" {
		does += ", to test " + m.Need + ", which no listed job produces"
	}
	if m.Cached {
		does += ", with the v2 table still in its cache"
	}
	return who + " " + does + "."
}

// Notes returns what follows an item's story: the rows that differed, and the changes that were tried in vain.
func Notes(i verdict.Item) []string {
	notes := append([]string{}, i.Rows...)
	for _, r := range i.Remedies {
		if !r.Helps {
			notes = append(notes, "Tried, and did not help: "+r.Advice)
		}
	}
	return notes
}
