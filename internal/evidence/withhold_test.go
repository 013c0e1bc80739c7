package evidence

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/history"
	"github.com/icetrial/icetrial/internal/judge"
	"github.com/icetrial/icetrial/internal/record"
	"github.com/icetrial/icetrial/internal/results"
	"github.com/icetrial/icetrial/internal/vocab"
)

func TestWithholdingLeavesNoValueAndTheSameOutcomes(t *testing.T) {
	const secret = "Solberg"
	rows := []table.Row{{table.Text(secret)}}
	failedRead := func(kind history.FailureKind, message string) *history.Read {
		return &history.Read{
			Rows: history.Answer{Call: history.Call{
				Failure: &history.Failure{Kind: kind, Message: message}, Request: message,
			}},
		}
	}
	h := &history.History{Header: history.Header{Salt: secret}, Events: map[int]*history.Event{
		1: {Operation: "delete", Write: &history.Write{
			Call: history.Call{
				Statement: "DELETE FROM t WHERE name = '" + secret + "'",
			},
			Changed:    true,
			Unreadable: secret,
			Diff:       &history.Diff{MissingCount: 1, Missing: rows, Unexpected: rows},
			Layout:     &vocab.Layout{DataFiles: []vocab.DataFile{{Path: secret}}},
			Commits:    []history.Commit{{Request: json.RawMessage(`"` + secret + `"`)}},
			Findings: []history.AuditFinding{
				{Rule: "r", Severity: history.Harm, File: secret, Field: secret, Expected: secret, Found: secret},
			},
		}},
		2: {Operation: "read", Read: failedRead(history.Died, secret)},
		3: {Operation: "read", Read: failedRead(history.Refusal, secret)},
		5: {
			Operation: "compact",
			Write:     &history.Write{Call: history.Call{Statement: "OPTIMIZE t WHERE name = '" + secret + "'"}},
		},
		4: {Trouble: secret, Untested: secret, Read: failedRead(history.Refusal, secret)},
	}, Cases: []*history.Case{
		{Scenario: "own", Slots: []history.Slot{{Step: 1, Event: 1}}},
		{Scenario: "other", Slots: []history.Slot{{Step: 1, Event: 2}, {Step: 2, Event: 3}}},
	}}
	whole := judge.Run(h)
	err := withhold(&record.Record{Tables: []*record.Facts{{}}}, h, nil)
	stored, _ := json.Marshal(h)
	if err != nil || bytes.Contains(stored, []byte(secret)) {
		t.Errorf("%v: %s", err, stored)
	}
	same := func(a, b results.Cell) bool { return a.Outcome == b.Outcome && a.Symptom == b.Symptom }
	if !slices.EqualFunc(whole.Cells, judge.Run(h).Cells, same) {
		t.Error("the outcomes changed")
	}
}

func TestTemplates(t *testing.T) {
	for statement, want := range map[string]string{
		`UPDATE "t7" SET "id" = -12.5e-3 WHERE "id" IN ('O''Neill', X'0a', TRUE, NULL, 7L)`: `UPDATE "t7" SET "id" = ? WHERE "id" IN (?, X?, ?, ?, ?)`,
		"DELETE FROM `t7` WHERE `id` = 'it\\'s Solberg'":                                    "DELETE FROM `t7` WHERE `id` = ? …",
		`table.delete(In("id", ["say 'hi'", 'a "b" c', float('nan'), None]))`:               `table.delete(In("id", [?, ?, float(?), ?]))`,
		"INSERT INTO t7 VALUES ('two\nlines', 'clipped Solberg":                             "INSERT INTO t7 VALUES (?, ?",
	} {
		if got := template(statement, func(name string) bool { return name == "t7" || name == "id" }); got != want {
			t.Errorf("want %s\n got %s", want, got)
		}
	}
}
