package report

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/report/reporttest"
)

func TestJUnitFailsWhenTheRunDoes(t *testing.T) {
	r, _ := reporttest.MarkedUp(t)
	counts := func() (failures, errors, skipped int) {
		var text bytes.Buffer
		var all junitSuites
		if err := JUnit(&text, r); err != nil || xml.Unmarshal(text.Bytes(), &all) != nil {
			t.Fatalf("it is not XML (%v):\n%s", err, text.String())
		}
		n := strings.Count(text.String(), "<failure ")
		if n != all.Failures ||
			strings.Count(text.String(), "<testcase ") != all.Tests {
			t.Errorf("the totals are off: %+v", all.junitCounts)
		}
		return all.Failures, all.Errors, strings.Count(text.String(), `<skipped message="known failure`)
	}
	failing, _, _ := counts()
	for i := range r.Cells {
		r.Cells[i].Known = "old"
	}
	r.Gaps = []string{"Cut short."}
	if failures, errors, skipped := counts(); failing == 0 || failures != 0 || errors != 1 || skipped != failing {
		t.Errorf("with %d cases known to fail: %d failures, %d errors, %d skipped", failing, failures, errors, skipped)
	}
	r.Run.Strict = true
	if failures, _, _ := counts(); failures != failing {
		t.Errorf("--strict gives %d failures, want %d", failures, failing)
	}
}

func TestTheGridFollowsTheLastWriter(t *testing.T) {
	r, _ := reporttest.Run(t)
	grid := NewGrid(r)
	got := fmt.Sprintf("%s %s", grid.At("trino@483", "duckdb@1.5.5").Outcome,
		grid.At("spark@4.1.2+1.12.0", "spark@4.1.2+1.12.0").Outcome)
	if got != "corrupt ok" {
		t.Errorf("got %s", got)
	}
}
