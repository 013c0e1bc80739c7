// Package fuzz looks for faults with seeded random histories, and shrinks each
// one that it finds to a scenario file.
package fuzz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/plan"
	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Draft is a history as the text of a scenario, so that what is shrunk is just what run replays.
type Draft struct {
	Name, About string
	Columns     []table.Column
	PartitionBy string
	// Properties are those of the create, each as KEY: VALUE.
	Properties []string
	Steps      []Step
}

// Step is one line of a scenario.
type Step struct {
	Operation, Arguments string
	// Engine is empty for set-up, and for a step that is no write.
	Engine string

	// ofRunbook is set on a step that a team makes only because of the upgrade.
	ofRunbook bool
	rows      [][]cell
	// adds names the column that the step adds, and changes the one that it changes or drops, by its first name.
	adds, changes string
	// parts is a race: the step that is held, and the one that lands meanwhile.
	parts []Step
	// features are what the step adds to the coverage, and to that of all later steps.
	features []feature
}

// cell is a value in a row, under the first name that its column had.
type cell struct{ column, text string }

func (s Step) writes() []Step { return append([]Step{s}, s.parts...) }

// roles names each engine's role by the order in which they first act.
func (d Draft) roles() (engines []string, roles vocab.Roles) {
	roles = vocab.Roles{}
	for _, whole := range d.Steps {
		for _, step := range whole.writes() {
			if step.Engine != "" && !slices.Contains(engines, step.Engine) {
				engines = append(engines, step.Engine)
				roles[roleName(len(engines))] = step.Engine
			}
		}
	}
	return engines, roles
}

func roleName(n int) string { return fmt.Sprintf("writer%d", n) }

func list[T any](items []T, spell func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = spell(item)
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// YAML returns the scenario file.
func (d Draft) YAML() []byte {
	var text strings.Builder
	fmt.Fprintf(&text, "name: %s\nabout: %q\ncolumns:\n", d.Name, d.About)
	for _, c := range d.Columns {
		fmt.Fprintf(&text, "  - {name: %s, type: %s}\n", quote(c.Name), quote(c.Type.String()))
	}
	if d.PartitionBy != "" {
		fmt.Fprintf(&text, "partition-by: [%s]\n", d.PartitionBy)
	}
	text.WriteString("steps:\n")
	for i, step := range d.Steps {
		if i == 0 && len(d.Properties) > 0 {
			step.Arguments += ", properties: {" + strings.Join(d.Properties, ", ") + "}"
		}
		fmt.Fprintf(&text, "  - %s\n", d.spell(step, "\n    "))
	}
	return []byte(text.String())
}

// spell puts separator between a step's operation and its role.
func (d Draft) spell(step Step, separator string) string {
	arguments := []string{step.Arguments}
	if len(step.rows) > 0 {
		arguments = append(arguments, "rows: "+list(step.rows, func(row []cell) string {
			return list(row, func(c cell) string { return c.text })
		}))
	}
	if len(step.parts) > 0 {
		arguments = []string{
			"hold: {" + d.spell(step.parts[0], ", ") + "}",
			"meanwhile: [{" + d.spell(step.parts[1], ", ") + "}]",
		}
	}
	text := step.Operation + ": {" + strings.TrimPrefix(strings.Join(arguments, ", "), ", ") + "}"
	if engines, _ := d.roles(); step.Engine != "" {
		text += separator + "by: " + roleName(slices.Index(engines, step.Engine)+1)
	}
	return text
}

// Case loads the draft, with its roles bound.
func (d Draft) Case() (plan.Case, error) {
	s, err := scenario.Parse(d.Name, d.YAML())
	_, roles := d.roles()
	for i, step := range d.Steps {
		if err == nil && step.ofRunbook && step.Operation != string(table.Insert) {
			s.Steps[i].Control = &table.Op{}
		}
	}
	return plan.Case{Scenario: s, Roles: roles}, err
}

// with returns a copy in which the steps from i up to j are replaced.
func (d Draft) with(i, j int, steps ...Step) Draft {
	d.Steps = slices.Concat(d.Steps[:i], steps, d.Steps[j:])
	return d
}

// without returns a copy that has neither the column, nor its values and changes. It loads only if no other step names
// it.
func (d Draft) without(column string) Draft {
	d.Columns = slices.DeleteFunc(slices.Clone(d.Columns), func(c table.Column) bool { return c.Name == column })
	var strip func(steps []Step) []Step
	strip = func(steps []Step) (kept []Step) {
		for _, step := range steps {
			step.rows, step.parts = slices.Clone(step.rows), strip(step.parts)
			for r, row := range step.rows {
				step.rows[r] = slices.DeleteFunc(slices.Clone(row), func(c cell) bool { return c.column == column })
			}
			if step.adds != column && step.changes != column {
				kept = append(kept, step)
			}
		}
		return kept
	}
	d.Steps = strip(d.Steps)
	return d
}
