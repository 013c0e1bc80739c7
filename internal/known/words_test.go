package known

import (
	"slices"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/results"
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

func TestASilentFaultIsNotChargedToWorkThatItOnlyStopsInASpecialCase(t *testing.T) {
	dated := Trigger{Types: []table.Kind{table.Date}}
	wrong := Entry{Outcome: results.Wrong, Operations: []string{"read"}, Trigger: dated}
	refused := Entry{Outcome: results.Refused, Trigger: dated}
	corrupt := Entry{Outcome: results.Corrupt, Operations: []string{"compact"}, Trigger: dated}
	if got := Describe("e@1", []Entry{refused, wrong, corrupt}).Work; !slices.Equal(got, []string{"compact", "read"}) {
		t.Errorf("its work is %q", got)
	}
}
