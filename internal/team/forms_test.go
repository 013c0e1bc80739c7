package team

import (
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/state"
)

// Without such a file, no write has several tasks for one file.
func TestEachConsumerThatWritesFilesMakesOneOfSeveralRowGroups(t *testing.T) {
	for work, want := range map[string]string{
		"read merge insert": "insert", "delete merge": "merge", "update overwrite": "overwrite",
		"update compact": "compact", "delete": "delete", "read expire-snapshots": "",
	} {
		does, got := strings.Fields(work), ""
		for _, operation := range does {
			isIt := func(f form) bool { return f.name == state.SeveralRowGroups }
			if slices.ContainsFunc(formsOf(operation, nil, does), isIt) {
				got += operation
			}
		}
		if got != want {
			t.Errorf("of %s, the form is that of %q", work, got)
		}
	}
}
