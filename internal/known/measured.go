package known

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

// MeasuredFile is the file in an engine's directory that says which versions show which faults.
const MeasuredFile = "measured.yaml"

// Measurement is what runs have shown of one version. A fault in neither list was not put to the test.
type Measurement struct {
	Version string   `json:"version"          yaml:"version,required"`
	Shows   []string `json:"shows,omitempty"  yaml:"shows"`
	Passes  []string `json:"passes,omitempty" yaml:"passes"`
}

// Measured holds the measurements of one engine, lowest version first.
type Measured []Measurement

// Measure holds a run's cells against all the faults of one of its engines, whichever versions they are listed for.
// A fault passes only if each step at which it was recorded ran and passed, and nothing like it shows elsewhere.
func Measure(entries []Entry, cells []results.Cell, engine string) Measurement {
	name, version, _ := strings.Cut(engine, "@")
	entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Engine != name })
	m, doubted := Measurement{Version: version}, map[string]bool{}
	for _, listed := range entries {
		anyVersion, recorded := listed, 0
		anyVersion.Versions = nil
		for i := range cells {
			cell := &cells[i]
			// A baseline has lost the rows and messages by which its cells were matched.
			if cell.Engine == engine && anyVersion.inScope(cell) &&
				(anyVersion.shows(cell) || cell.Known == listed.ID) {
				doubted[listed.ID] = true
				if listed.Covers(engine) {
					m.Shows = append(m.Shows, listed.ID)
				}
			}
		}
		for _, cell := range anyVersion.RecordedCells(cells) {
			if cell.Engine == engine && cell.Outcome != results.Blocked {
				recorded++
				doubted[listed.ID] = doubted[listed.ID] || cell.Outcome != results.OK
			}
		}
		doubted[listed.ID] = doubted[listed.ID] || recorded == 0 || listed.Intermittent
		m.Passes = append(m.Passes, listed.ID)
	}
	m.Shows = sorted(m.Shows)
	m.Passes = sorted(slices.DeleteFunc(m.Passes, func(id string) bool { return doubted[id] }))
	return m
}

func sorted(ids []string) []string { return slices.Compact(slices.Sorted(slices.Values(ids))) }

// With adds a measurement. A fault that any run has shown for a version stays shown, as another run may lack its
// partner.
func (all Measured) With(m Measurement) Measured {
	all = slices.Clone(all)
	if i := slices.IndexFunc(all, func(old Measurement) bool { return old.Version == m.Version }); i >= 0 {
		m.Shows, m.Passes = sorted(slices.Concat(all[i].Shows, m.Shows)), sorted(slices.Concat(all[i].Passes, m.Passes))
		m.Passes = slices.DeleteFunc(m.Passes, func(id string) bool { return slices.Contains(m.Shows, id) })
		all = slices.Delete(all, i, i+1)
	}
	return append(all, m).inOrder()
}

func (all Measured) inOrder() Measured {
	slices.SortFunc(all, func(a, b Measurement) int {
		return cmp.Or(
			vocab.CompareVersions(byLine(a.Version), byLine(b.Version)),
			vocab.CompareVersions(a.Version, b.Version),
		)
	})
	return all
}

// Lowest returns the lowest version above the given one that is measured to pass all the faults, or "".
func (all Measured) Lowest(above string, faults ...string) string {
	for _, m := range all {
		open := slices.ContainsFunc(faults, func(id string) bool { return !slices.Contains(m.Passes, id) })
		if len(faults) > 0 && !open && isStepUp(above, m.Version) {
			return m.Version
		}
	}
	return ""
}

// LoadMeasured reads the measurements in an engine's directory, if it has any.
func LoadMeasured(engine string, dir fs.FS) (_ Measured, err error) {
	defer yamlfile.Recover(&err)
	data, err := fs.ReadFile(dir, MeasuredFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var file struct {
		Format   yamlfile.Node `yaml:"format,required"`
		Versions []Measurement `yaml:"versions,required"`
	}
	yamlfile.Check(yamlfile.Must(yamlfile.Parse(path.Join(engine, MeasuredFile), data)).Decode(&file))
	yamlfile.Check(file.Format.CheckFormat("measurement", Format))
	return Measured(file.Versions).inOrder(), nil
}

// Encode returns the file's content.
func (all Measured) Encode() []byte {
	data := fmt.Appendf(nil, "# Written by `icetrial baseline --measured`.\nformat: %d\nversions:\n", Format)
	for _, m := range all {
		data = fmt.Appendf(data, "  - version: %q\n    shows: [%s]\n    passes: [%s]\n",
			m.Version, strings.Join(m.Shows, ", "), strings.Join(m.Passes, ", "))
	}
	return data
}
