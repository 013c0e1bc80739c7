package known

import (
	"testing"

	"github.com/icetrial/icetrial/harness/table"
)

func TestWhenNamesEveryWayToMeetAFault(t *testing.T) {
	dated := Trigger{Types: []table.Kind{table.Date}}
	got := When(
		Entry{Operations: []string{"insert"}, Trigger: dated},
		Entry{},
		Entry{Operations: []string{"insert", "delete"}, Trigger: dated},
		Entry{Operations: []string{"read"}},
	)
	if want := "insert or delete, with a column of type date; or any work"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
