package model_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/icetrial/icetrial/internal/model"
	"github.com/icetrial/icetrial/internal/scenario"
)

// play returns what the last step, a read, should give, or the first forbidden step's reason.
func play(t *testing.T, columns, steps string) string {
	t.Helper()
	s, err := scenario.Parse("test", []byte("name: x\ncolumns: "+columns+"\nsteps: ["+steps+"]"))
	if err != nil {
		t.Fatal(err)
	}
	m := &model.Table{}
	for _, step := range s.Steps {
		switch {
		case step.Operation == scenario.Mark:
			m = m.Mark(step.Name)
		case step.IsWrite():
			m, err = m.Apply(step.Op)
			if forbidden := new(model.Forbidden); errors.As(err, &forbidden) {
				return "forbidden: " + forbidden.Reason
			}
		default:
			view, _ := m.At(step.At)
			rows, err := model.Select(view.Columns, view.Rows, step.Query)
			if err != nil {
				t.Fatal(err)
			}
			return fmt.Sprint(rows)
		}
	}
	return ""
}

func TestOperations(t *testing.T) {
	const start = "create: {format-version: 3}, insert: {rows: [[1, a], [2, b], [2, b], [10, null]]}, "
	for steps, want := range map[string]string{
		"delete: {where: {city: {ne: a}}}, read: {}":                                                                                                         `[["1","a"] ["10",null]]`,
		"delete: {where: {id: {gt: 1, lt: 10}}}, read: {columns: id}":                                                                                        `[["1"] ["10"]]`,
		"read: {where: {city: null}}":                                                                                                                        `[["10",null]]`,
		"read: {columns: id, where: {city: {not-null: true}, id: {in: [1, 10]}}}":                                                                            `[["1"]]`,
		"update: {set: {city: z}, where: {id: {le: 1}}}, read: {where: {city: z}}":                                                                           `[["1","z"]]`,
		"merge: {key: id, rows: [[2, x], [3, y]]}, read: {where: {id: {ge: 2}}}":                                                                             `[["2","x"] ["2","x"] ["10",null] ["3","y"]]`,
		"equality-delete: {key: city, rows: [[null], [b]]}, read: {}":                                                                                        `[["1","a"]]`,
		"drop-column: {name: city}, add-column: {name: city, type: int}, read: {where: {id: 1}}":                                                             `[["1",null]]`,
		"rename-column: {name: city, to: town}, read: {columns: town, where: {id: 1}}":                                                                       `[["a"]]`,
		"add-column: {name: n, type: int, default: 7}, set-default: {name: n, default: 9}, insert: {columns: id, rows: [[0]]}, read: {where: {id: {le: 1}}}": `[["1","a","7"] ["0",null,"9"]]`,
		"add-column: {name: f, type: float, default: 0.1}, widen-column: {name: f, to: double}, read: {columns: f, where: {id: 1}}":                          `[["0.10000000149011612"]]`,
		"mark: {name: m}, delete: {where: {}}, read: {at: m, where: {id: 1}}":                                                                                `[["1","a"]]`,
		"mark: {name: m}, delete: {where: {}}, add-column: {name: n, type: int, default: 7}, rollback: {to: m}, read: {where: {id: 1}}":                      `[["1","a","7"]]`,
		"branch: {name: b}, delete: {where: {id: {gt: 1}}, branch: b}, delete: {where: {id: 1}}, read: {at: b}":                                              `[["1","a"]]`,
		"insert: {generate: {count: 2, from: 20}}, read: {where: {id: {gt: 10}}}":                                                                            `[["20","20"] ["21","21"]]`,
		"upgrade: {to: 2}":                  "forbidden: the format version cannot go down from 3 to 2",
		"widen-column: {name: id, to: int}": "forbidden: format version 3 cannot widen long to int",
		"update: {set: {id: null}}":         `forbidden: required column "id" cannot hold a null`,
	} {
		if got := play(t, "[{name: id, type: long, required: true}, {name: city, type: string}]", start+steps); got != want {
			t.Errorf("%s\n got %s\nwant %s", steps, got, want)
		}
	}
}

func TestV2ForbidsWhatNeedsV3(t *testing.T) {
	for step, want := range map[string]string{
		"add-column: {name: v, type: list<variant>}":   "forbidden: type list<variant> needs format version 3",
		"add-column: {name: v, type: int, default: 1}": "forbidden: a column default needs format version 3",
	} {
		if got := play(t, "[{name: id, type: long}]", "create: {}, "+step); got != want {
			t.Errorf("%s: %s", step, got)
		}
	}
}

func TestNestedKeysAndPartitions(t *testing.T) {
	got := play(t, `[{name: s, type: "struct<k:int>"}, {name: p, type: int}]`,
		"create: {}, repartition: {partition-by: p}, insert: {rows: [[{k: 1}, 1], [{k: 1}, 2], [null, 1]]}, "+
			"equality-delete: {key: s.k, rows: [[1]], partition: {p: 1}}, read: {columns: p, where: {s.k: 1}}")
	if got != `[["2"]]` {
		t.Error(got)
	}
}
