package known

import (
	"testing"

	"github.com/icetrial/icetrial/harness/table"
)

func TestWhenNamesEveryWayToMeetAFault(t *testing.T) {
	dated := Trigger{Types: []table.Kind{table.Date}}
	got := When(
		Entry{Operations: []string{"insert"}, Trigger: dated},
		Entry{Operations: []string{"insert", "delete"}, Trigger: dated},
		Entry{Operations: []string{"read"}},
		Entry{Operations: []string{"read"}, Trigger: Trigger{States: []string{"partitioned"}}},
		Entry{Trigger: Trigger{States: []string{"partitioned-by-uuid"}}},
	)
	if want := "insert or delete, with a column of type date; or read; or any work, with a partition column of type uuid"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
