package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

func why(card Card, w Work) string {
	var faults []string
	for _, f := range card.Behind(w) {
		faults = append(faults, string(f.Age)+": "+f.ID)
	}
	return strings.Join(faults, "; ")
}

func TestACardRatesOrdinaryWorkByFaults(t *testing.T) {
	cell := func(operation string, outcome results.Outcome) results.Cell {
		return results.Cell{
			Engine:        "e@1",
			Operation:     operation,
			Capability:    operation,
			FormatVersion: 3,
			Outcome:       outcome,
		}
	}
	failing := cell("read", results.Wrong)
	failing.Finding = "e:uuid"
	r := &results.Results{
		Engines: []history.Engine{{ID: "e@1"}},
		Cells: []results.Cell{
			cell("read", results.OK),
			failing,
			cell("insert", results.Unsupported),
			cell("compact", results.OK),
		},
		Faults: []results.Fault{
			{Engine: "e@1", ID: "uuid", Outcome: results.Wrong, Work: []string{"read"}, Special: true},
			{Engine: "e@1", ID: "expiry", Outcome: results.Corrupt, Work: []string{"expire-snapshots"}},
		},
		Findings: []results.Finding{{ID: "e:uuid", Engine: "e@1", Known: "uuid", Outcome: results.Wrong}},
	}
	ratings := func() (text string) {
		card := Cards(r)[0]
		for _, w := range card.Work {
			text += fmt.Sprintf("%s(%s) ", w.Rating, why(card, w))
		}
		return text
	}
	// The run never tried an expiry, and that must not make maintenance safe.
	if got := ratings(); got != "unsafe in special cases(not compared with v2: uuid) not offered() not tested() "+
		"unsafe(not compared with v2: expiry) " {
		t.Error(got)
	}
	r.Faults, r.Findings[0].Known, r.Cells = nil, "", append(r.Cells, cell("compact", results.Inconclusive))
	if got := ratings(); got != "unsafe(not compared with v2: e:uuid) not offered() not tested() not tested() " {
		t.Errorf("with a new finding and an inconclusive cell: %s", got)
	}
}

func TestATitleDescribesEveryCell(t *testing.T) {
	f := results.Finding{ID: "f", Engine: "e@1", Summary: "the example"}
	r := &results.Results{Cells: []results.Cell{
		{
			Finding:         "f",
			Engine:          "e@1",
			Operation:       "delete",
			Symptom:         results.RowsReturned,
			UnexpectedCount: 1,
			OnV2:            results.OK,
		},
		{
			Finding:      "f",
			Engine:       "e@1",
			Operation:    "merge",
			Symptom:      results.RowsLost,
			MissingCount: 2,
			OnV2:         results.Corrupt,
		},
	}}
	title, v2 := Title(r, f), OnV2Of(r, f)
	if title != "e@1's delete or merge brought back deleted rows or lost rows" ||
		v2 != "v2 fails too in 1 of 2 cells" {
		t.Errorf("%s; %s", title, v2)
	}
}

func TestSilentLossIsNeverSafeAndV2IsToldApart(t *testing.T) {
	r, err := results.Read("../../results/baseline")
	if err != nil {
		t.Fatal(err)
	}
	for _, card := range Cards(r) {
		for _, w := range card.Work {
			for _, f := range card.Faults {
				concerns := slices.ContainsFunc(f.Work, func(op string) bool { return vocab.KindOfWork(op) == w.Kind })
				if w.Rating == Safe && concerns && f.Outcome.Silent() {
					t.Errorf("%s's %s are safe in spite of %s", card.ID, w.Kind, f.ID)
				}
			}
			want := map[string]string{
				"spark": "new on v3: retry-renumbers-rows; on v2 too: ",
				"trino": "new on v3: retry-renumbers-rows; new on v3: field-default-ignored; on v2 too: ",
			}[card.Name]
			if w.Kind == vocab.KindOfWork("delete") && !strings.Contains(why(card, w), want) {
				t.Errorf("%s's deletes are %s: %s", card.ID, w.Rating, why(card, w))
			}
		}
	}
}

func TestARemedyIsListedUnlessTheRunFoundItUseless(t *testing.T) {
	r := &results.Results{
		Engines:  []history.Engine{{ID: "e@1"}},
		Cells:    []results.Cell{{ID: "c"}},
		Faults:   []results.Fault{{Engine: "e@1", ID: "f", Remedy: "Compact first."}},
		Findings: []results.Finding{{ID: "e:f", Engine: "e@1", Known: "f", Example: "c"}},
	}
	for _, want := range []string{"Compact first.", ""} {
		told := slices.Contains(Facts(r, r.Findings[0]), Fact{"remedy", "Compact first."})
		if got := Cards(r)[0].Faults[0].Remedy; got != want || told != (want != "") {
			t.Errorf("the card has %q, and want %q; the finding gives it: %t", got, want, told)
		}
		r.Findings[0].Remedies = []results.MeasuredRemedy{{Advice: "Compact first.", Helps: false}}
	}
}

func TestARehearsalsStepsNeitherPassNorFail(t *testing.T) {
	r := &results.Results{Status: results.StatusFindings, Run: history.Run{Profile: results.RehearsalProfile}}
	if got := Conclusion(r); !strings.HasPrefix(got, "These are the steps of a rehearsal") {
		t.Error(got)
	}
}
