package known

import (
	"strings"
	"testing"
)

func TestAVersionHasItsNeighboursFaultsUntilItIsMeasured(t *testing.T) {
	check := func(v Versions, entries []Entry, wants map[string]string) {
		for version, want := range wants {
			var got []string
			for _, e := range v.Presume(entries, version) {
				if got = append(got, e.ID+"<"+e.PresumedFrom); !e.Covers(v.Engine + "@" + version) {
					t.Errorf("%s does not cover %s", e.ID, version)
				}
			}
			if strings.Join(got, " ") != want {
				t.Errorf("%q: got %q, want %q", version, got, want)
			}
		}
	}
	fault := func(id, version string) Entry { return Entry{Engine: "e", ID: id, Versions: []string{version}} }
	check(
		Versions{Engine: "e", Default: "9", Measured: Measured{{Version: "5", Passes: []string{"new"}}}},
		[]Entry{fault("old", "3"), fault("new", "9"), fault("lasting", "9"), {Engine: "other", ID: "foreign"}},
		map[string]string{
			"1":        "old<3 lasting<9",
			"3":        "lasting<9",
			"4":        "old<3 lasting<9",
			"5":        "lasting<9",
			"7":        "new<9 lasting<9",
			"9":        "",
			"9-acme.1": "new<9 lasting<9",
			"10":       "new<9 lasting<9",
			"":         "new<9 lasting<9",
		},
	)
	check(
		Versions{Engine: "e", Default: "4.1+1.12", Measured: Measured{{Version: "3.5+1.10"}}},
		[]Entry{fault("old", "*+1.9..1.10"), fault("new", "*+1.11..1.12")},
		map[string]string{
			"4.2":             "new<4.1+1.12",
			"4.0+1.13":        "new<4.1+1.12",
			"4.2+1.8":         "old<3.5+1.10 new<4.1+1.12",
			"3.5+1.10-amzn-0": "old<3.5+1.10 new<4.1+1.12",
		},
	)
}
