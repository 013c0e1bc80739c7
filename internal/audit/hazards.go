package audit

import (
	"fmt"
	"strings"
)

// Hazard is something that the format permits, but that engines have got wrong.
type Hazard struct {
	ID    string `json:"id"`
	Found string `json:"found"`
	Risk  string `json:"risk"`
}

func hazards(p *Profile) []Hazard {
	found := []Hazard{}
	add := func(when bool, id, what, risk string) {
		if when {
			found = append(found, Hazard{id, what, risk})
		}
	}
	keys := strings.Join(p.EqualityKeys, ", ")
	add(
		p.SharedPuffins > 0,
		"shared-puffins",
		fmt.Sprint("Puffin files that hold several live vectors: ", p.SharedPuffins),
		"An engine that knows a vector by its path alone can drop the others when it deletes, or remove the file when it expires snapshots.",
	)
	add(
		p.PositionDeletes.Files > 0,
		"position-deletes",
		fmt.Sprint("live position delete files: ", p.PositionDeletes.Files),
		"On v3, a writer must merge them into a data file's first vector. If it does not, deleted rows come back.",
	)
	add(
		p.FormatVersion == 2 && p.Data.Files > 0 || p.FilesWithoutRowIDs > 0,
		"row-ids-unassigned",
		"the existing rows have no ids yet",
		"The first commit on v3 must give ids to all of them. If it counts only its own rows, later rows repeat those ids.",
	)
	add(p.uncounted > 0, "manifests-without-counts", fmt.Sprint("v1 manifests with no row counts: ", p.uncounted),
		"Row ids are assigned by these counts. A writer that takes null for 0 repeats ids, and others fail to commit.")
	add(p.nestedKeys, "nested-equality-keys", "equality deletes match on a struct's field: "+keys,
		"A reader that mishandles such a key hides too many rows, or too few.")
	add(p.droppedKeys, "dropped-equality-keys", "equality deletes match on a dropped column: "+keys,
		"They still apply. A reader that looks only at the current schema fails, or returns the deleted rows.")
	add(
		p.LiveSpecs > 1 && p.PositionDeletes.Files+p.EqualityDeletes.Files+p.Vectors.Files > 0,
		"mixed-partition-specs",
		fmt.Sprint("partition specs in use: ", p.LiveSpecs),
		"A delete that is written under the current spec does not apply to a data file under an older one.",
	)
	add(p.lowerCase, "lower-case-format", "file formats are written in lower case",
		"A reader that expects upper case refuses the files.")
	return found
}
