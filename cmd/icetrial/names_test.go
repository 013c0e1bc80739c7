package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
)

// eraserOf surveys the tables with an eraser, whose engine blocks each table that it applies to.
func (l *testLake) eraserOf(tables, erased string) []string {
	const team = `tables: [%s]
needs: [deletion-vectors]
consumers:
  - {name: etl, engine: spark, does: [insert, delete]}
  - {name: eraser, engine: pyiceberg, does: [delete], tables: [%q]}
`
	return []string{"survey", l.inventory(fmt.Sprintf(team, tables, erased)), "--out", l.tb.TempDir()}
}

func TestAConsumerAppliesWhereTheCatalogIgnoresCase(t *testing.T) {
	l := newTestLake(t)
	l.withDeletes("sales.orders", 1)
	l.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasPrefix(r.URL.Path, "/v1/") {
			r.URL.Path = strings.ToLower(r.URL.Path)
		}
		return false
	}
	for _, c := range [][2]string{
		{"sales.orders", "SALES.ORDERS"}, {"SALES.ORDERS", "sales.orders"}, {"sales.*", "Sales.*"},
		{"sales.*", "sales.ORD*"}, {"SALES.*", "sales.orders"}, {"sales.ORD*", "sales.orders"},
	} {
		wantOutput(t, statusOK, l.eraserOf(c[0], c[1]), "eraser on pyiceberg", "1 table: 1 blocked")
	}
	wantOutput(t, statusBadInput, l.eraserOf("sales.*", "SALES.ORDER"), "has no such table")
	wantOutput(t, statusBadInput, l.eraserOf("sales.*", "SALES.X*"), "has no such table")
}

func TestALogMayNameATableInLowerCase(t *testing.T) {
	l := newTestLake(t)
	l.withDeletes("SALES.ORDERS", 1)
	log := writeProbeFile(
		t,
		filepath.Join(t.TempDir(), "queries.jsonl"),
		`{"context": {"user": "bi", "serverVersion": "483"},
"metadata": {"queryId": "1", "queryState": "FINISHED"}, "ioMetadata": {"inputs": [{"schema": "sales", "table": "orders"}]}}`,
	)
	wantOutput(t, statusOK, []string{"inventory", l.inventory("tables: [SALES.*]"), "--from-log", log}, "name: bi-1")
}

func TestCaseCountsWhereTheCatalogHeedsIt(t *testing.T) {
	l := newTestLake(t)
	l.withDeletes("sales.orders", 1)
	wantOutput(t, statusBadInput, l.eraserOf("sales.*", "SALES.ORDERS"), "has no such table")
	wantOutput(t, statusBadInput, l.eraserOf("sales.*", "sales.ORD*"), "has no such table")
	l.withDeletes("sales.ORDERS", 1)
	wantOutput(t, statusOK, l.eraserOf("sales.*", "sales.ORDERS"), "1 ready to rehearse and 1 blocked")
}

func TestAConsumersTableIsNeverDroppedInSilence(t *testing.T) {
	l := newTestLake(t)
	orders := l.withDeletes("sales.orders", 1)
	// Some catalogs answer a misspelt name with a refusal.
	wantOutput(t, statusCannotSay, l.eraserOf("sales.orders", "sales.secret"), "eraser uses sales.secret", "403")
	wantOutput(t, statusOK, l.eraserOf("sales.orders", orders.MetadataLocation), "1 blocked", "under another name")
}

func TestADraftOfSomeTablesCannotTell(t *testing.T) {
	l := newTestLake(t)
	l.withDeletes("sales.orders", 1)
	l.withDeletes("sales.secret", 1)
	wantOutput(t, statusCannotSay, []string{"inventory", l.inventory("tables: [sales.*]")},
		"engine: spark@4.1.2", `"sales.secret" is left out`, "1 of 2")
}

func TestAPageThatIsAnErrorDoesNotEndAListing(t *testing.T) {
	l := newTestLake(t)
	l.withDeletes("sales.orders", 1)
	for page, status := range map[string]int{
		`{"error": {"message": "busy", "type": "ServiceUnavailableException", "code": 503}}`: statusCannotSay,
		`{"error": "busy", "identifiers": []}`:                                               statusCannotSay,
		`{"message": "Internal server error"}`:                                               statusCannotSay,
		`<html>Sign in</html>`:                                                               statusCannotSay,
		`null`:                                                                               statusCannotSay,
		`{"identifiers": [], "error": null}`:                                                 statusOK,
		`{}`:                                                                                 statusOK,
	} {
		l.intercept = func(w http.ResponseWriter, r *http.Request) bool {
			switch {
			case r.URL.Query().Has("pageToken"):
				fmt.Fprint(w, page)
			case strings.HasSuffix(r.URL.Path, "/tables"):
				fmt.Fprint(w, `{"identifiers": [{"name": "orders"}], "next-page-token": "2"}`)
			default:
				return false
			}
			return true
		}
		file := l.inventory("tables: [sales.*]\nconsumers: [{name: etl, engine: spark, does: [merge]}]")
		for _, args := range [][]string{{"inventory", file}, {"survey", file, "--out", t.TempDir()}} {
			if output, got := executeArgs(args...); got != status {
				t.Errorf("%s with the page %s: status %d:\n%s", args[0], page, got, output)
			}
		}
	}
}
