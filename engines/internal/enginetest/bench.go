// Package enginetest lets tests put a driver through its paces on real engines.
package enginetest

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/harness"
	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/fingerprint"
	"github.com/icetrial/icetrial/internal/stack"
)

// Bench is a namespace that real engines share.
type Bench struct {
	catalog, warehouse, namespace string
	Engines                       map[string]harness.Engine
	// running is in the order in which the engines were named.
	running []*stack.Engine
	// OnlyV2 skips what needs a v3 table, for engines that know none.
	OnlyV2 bool
	// NoDeletes skips delete and update, for a writer that has neither.
	NoDeletes bool
	// NoShapes skips geometry and geography, which Spark has from Iceberg 1.12 on.
	NoShapes bool
}

func newBench(t *testing.T, catalog, warehouse string, engines map[string]harness.Engine) *Bench {
	t.Helper()
	b := &Bench{catalog: catalog, warehouse: warehouse, namespace: fresh(), Engines: engines}
	b.ask(t, http.MethodPost, "/v1/namespaces", `{"namespace":["`+b.namespace+`"]}`, new(any))
	return b
}

func fresh() string { return "t" + strings.ToLower(rand.Text()[:10]) }

func (b *Bench) ask(t *testing.T, method, path, body string, reply any) {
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
	defer func() { _ = response.Body.Close() }()
	if err := json.NewDecoder(response.Body).Decode(reply); err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s %s: %s, %v", method, path, response.Status, err)
	}
}

// Subject is a table, with the engine that writes it.
type Subject struct {
	*testing.T
	*Bench
	table.Table
	Writer harness.Engine
}

var mergeOnRead = map[string]string{
	"write.delete.mode": "merge-on-read",
	"write.update.mode": "merge-on-read",
	"write.merge.mode":  "merge-on-read",
}

// Create makes a merge-on-read table.
func (b *Bench) Create(
	t *testing.T,
	writer string,
	version int,
	columns []table.Column,
	spec ...table.PartitionField,
) *Subject {
	t.Helper()
	if version > 2 && b.OnlyV2 {
		t.Skip("needs v3")
	}
	name := fresh()
	s := &Subject{T: t, Bench: b, Writer: b.Engines[writer], Table: table.Table{
		Namespace: []string{
			b.namespace,
		},
		Name:        name,
		Columns:     columns,
		PartitionBy: spec,
		Location:    b.warehouse + "/" + b.namespace + "/" + name,
	}}
	s.Write(table.Op{Kind: table.Create, FormatVersion: version, Properties: mergeOnRead})
	return s
}

// Write makes a change that must succeed.
func (s *Subject) Write(op table.Op) {
	s.Helper()
	if statement, err := s.Writer.Write(s.Context(), s.Table, op); err != nil {
		s.Fatalf("%v\n%.3000s", err, statement)
	}
}

// Insert appends whole rows.
func (s *Subject) Insert(rows ...table.Row) {
	s.Helper()
	s.Write(table.Op{Kind: table.Insert, Columns: s.Columns, Rows: rows})
}

// Expect checks the answers of the named engines, or of all.
func (s *Subject) Expect(q table.Query, want []table.Row, readers ...string) {
	s.Helper()
	if q.Columns == nil {
		q.Columns = s.Columns
	}
	if q.Count {
		q.Columns = Columns("count", "long")
	}
	for name, engine := range s.Engines {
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

// ExpectFingerprint checks that the hashes of the named engines, or of all, equal their twins.
func (s *Subject) ExpectFingerprint(rows []table.Row, readers ...string) {
	s.Helper()
	for name, engine := range s.Engines {
		hash := fingerprint.Of(engine)
		if hash == nil || len(readers) > 0 && !slices.Contains(readers, name) {
			continue
		}
		for _, chosen := range [][]int{nil, {0, 2, 3}} {
			q := table.Query{Columns: s.Columns, Buckets: 5, InBuckets: chosen}
			twin := hash.Answerer(q)
			if err := twin.Add(rows); err != nil {
				s.Fatal(err)
			}
			got, statement, err := engine.Read(s.Context(), s.Table, q)
			fingerprint.Canonical(q.Answered(), got)
			if got, want := sorted(got), sorted(twin.Rows()); err != nil || got != want {
				s.Errorf("%s: %v\n%s\n got %s\nwant %s", name, err, statement, got, want)
			}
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

// Metadata is what tests look at in a table's metadata.
type Metadata struct {
	FormatVersion int               `json:"format-version"`
	Current       int64             `json:"current-snapshot-id"`
	Snapshots     []snapshot        `json:"snapshots"`
	Properties    map[string]string `json:"properties"`
}

// Metadata asks the catalog.
func (s *Subject) Metadata() Metadata {
	s.Helper()
	var reply struct{ Metadata Metadata }
	s.ask(s.T, http.MethodGet, "/v1/namespaces/"+s.namespace+"/tables/"+s.Name, "", &reply)
	return reply.Metadata
}

// ExpectSummary checks one figure that the last commit gave for itself.
func (s *Subject) ExpectSummary(key, want string) {
	s.Helper()
	m := s.Metadata()
	current := m.Snapshots[slices.IndexFunc(m.Snapshots, func(s snapshot) bool { return s.ID == m.Current })]
	if got := current.Summary[key]; got != want {
		s.Errorf("%s is %q, want %q, in %v", key, got, want, current.Summary)
	}
}

// Columns takes names and types in turn.
func Columns(words ...string) []table.Column {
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

// Rows takes one text for each row, with a space between values.
func Rows(lines ...string) []table.Row {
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

// Where tests one column.
func Where(c table.Column, is table.Comparison, values ...table.Value) table.Predicate {
	return table.Predicate{{Field: Field(c), Is: is, Values: values}}
}

// Field refers to a whole column.
func Field(c table.Column) table.Field { return table.Field{Path: []string{c.Name}, Type: c.Type} }
