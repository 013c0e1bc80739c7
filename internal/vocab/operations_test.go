package vocab

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

// The constants of harness/table are for adapters, so they cannot be made from the table. This keeps the two in step.
func TestTheTableHoldsEachOperationOnce(t *testing.T) {
	source, err := os.ReadFile("../../harness/table/op.go")
	if err != nil {
		t.Fatal(err)
	}
	var declared []string
	for _, match := range regexp.MustCompile(`OpKind = "(.+)"`).FindAllSubmatch(source, -1) {
		declared = append(declared, string(match[1]))
	}
	listed := Names(Operations)
	slices.Sort(declared)
	slices.Sort(listed)
	if !slices.Equal(listed, declared) {
		t.Errorf("the table has %v, and harness/table has %v", listed, declared)
	}
}

func TestTraits(t *testing.T) {
	got := Names(With(RowLevel | DeletesFiles))
	if !slices.Equal(got, []string{"delete", "update", "merge", "expire-snapshots", "remove-orphans"}) {
		t.Errorf("row-level or deleting files: %v", got)
	}
	if Is(Read, ^Trait(0)) || slices.Contains(Declarable, "upgrade") || !slices.Contains(Declarable, "rollback") {
		t.Errorf("a read has a trait, or a consumer can declare the wrong things: %v", Declarable)
	}
}
