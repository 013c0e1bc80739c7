//go:build integration

package dialect_test

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
)

// bench is a namespace that real engines share.
type bench struct {
	catalog, warehouse, namespace string
	engines                       map[string]harness.Engine
}

func newBench(t *testing.T, catalog, warehouse string, engines map[string]harness.Engine) *bench {
	t.Helper()
	b := &bench{catalog: catalog, warehouse: warehouse, namespace: fresh(), engines: engines}
	b.ask(t, http.MethodPost, "/v1/namespaces", `{"namespace":["`+b.namespace+`"]}`, new(any))
	return b
}

func fresh() string { return "t" + strings.ToLower(rand.Text()[:10]) }

func (b *bench) ask(t *testing.T, method, path, body string, reply any) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, b.catalog+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(reply); err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s %s: %s, %v", method, path, response.Status, err)
	}
}

// subject is a table, with the engine that writes it.
type subject struct {
	*testing.T
	*bench
	table.Table
	writer harness.Engine
}

var mergeOnRead = map[string]string{"write.delete.mode": "merge-on-read", "write.update.mode": "merge-on-read", "write.merge.mode": "merge-on-read"}

func (b *bench) create(t *testing.T, writer string, version int, columns []table.Column, spec ...table.PartitionField) *subject {
	t.Helper()
	name := fresh()
	s := &subject{T: t, bench: b, writer: b.engines[writer], Table: table.Table{
		Namespace: []string{b.namespace}, Name: name, Columns: columns, PartitionBy: spec, Location: b.warehouse + "/" + b.namespace + "/" + name,
	}}
	s.write(table.Op{Kind: table.Create, FormatVersion: version, Properties: mergeOnRead})
	return s
}

func (s *subject) write(op table.Op) {
	s.Helper()
	if statement, err := s.writer.Write(s.Context(), s.Table, op); err != nil {
		s.Fatalf("%v\n%.3000s", err, statement)
	}
}

func (s *subject) insert(rows ...table.Row) {
	s.Helper()
	s.write(table.Op{Kind: table.Insert, Columns: s.Columns, Rows: rows})
}

// expect checks the answers of the named engines, or of all.
func (s *subject) expect(q table.Query, want []table.Row, readers ...string) {
	s.Helper()
	if q.Columns == nil {
		q.Columns = s.Columns
	}
	if q.Count {
		q.Columns = columns("count", "long")
	}
	for name, engine := range s.engines {
		if len(readers) > 0 && !slices.Contains(readers, name) {
			continue
		}
		got, statement, err := engine.Read(s.Context(), s.Table, q)
		if err != nil {
			s.Errorf("%s: %v\n%s", name, err, statement)
			continue
		}
		for _, row := range got {
			for i, v := range row {
				if v.IsNull() {
					continue
				}
				if row[i], err = q.Columns[i].Type.Parse(v.String()); err != nil {
					s.Errorf("%s: %v", name, err)
				}
			}
		}
		if got, want := sorted(got), sorted(want); got != want {
			s.Errorf("%s: %s\n got %s\nwant %s", name, statement, got, want)
		}
	}
}

func sorted(rows []table.Row) string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = row.String()
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n     ")
}

type snapshot struct {
	ID      int64             `json:"snapshot-id"`
	Summary map[string]string `json:"summary"`
}

type metadata struct {
	FormatVersion int               `json:"format-version"`
	Current       int64             `json:"current-snapshot-id"`
	Snapshots     []snapshot        `json:"snapshots"`
	Properties    map[string]string `json:"properties"`
}

func (s *subject) metadata() metadata {
	s.Helper()
	var reply struct{ Metadata metadata }
	s.ask(s.T, http.MethodGet, "/v1/namespaces/"+s.namespace+"/tables/"+s.Table.Name, "", &reply)
	return reply.Metadata
}

// expectSummary checks one figure that the last commit gave for itself.
func (s *subject) expectSummary(key, want string) {
	s.Helper()
	m := s.metadata()
	current := m.Snapshots[slices.IndexFunc(m.Snapshots, func(s snapshot) bool { return s.ID == m.Current })]
	if got := current.Summary[key]; got != want {
		s.Errorf("%s is %q, want %q, in %v", key, got, want, current.Summary)
	}
}

// columns takes names and types in turn.
func columns(words ...string) []table.Column {
	var list []table.Column
	for pair := range slices.Chunk(words, 2) {
		t, err := table.ParseType(pair[1])
		if err != nil {
			panic(err)
		}
		list = append(list, table.Column{Name: pair[0], Type: t})
	}
	return list
}

// rows takes one text for each row, with a space between values.
func rows(lines ...string) []table.Row {
	list := make([]table.Row, len(lines))
	for i, line := range lines {
		for word := range strings.FieldsSeq(line) {
			v := table.Text(word)
			if word == "null" {
				v = table.Value{}
			}
			list[i] = append(list[i], v)
		}
	}
	return list
}

func where(c table.Column, is table.Comparison, values ...table.Value) table.Predicate {
	return table.Predicate{{Field: field(c), Is: is, Values: values}}
}

func field(c table.Column) table.Field { return table.Field{Path: []string{c.Name}, Type: c.Type} }
