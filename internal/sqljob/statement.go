package sqljob

import (
	"regexp"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
)

// statement is one that is allowed.
type statement struct {
	tokens []token
	refs   []reference
	query  bool
	// kind and target are set on a write to a table of the catalog.
	kind   table.OpKind
	target string
	// changesRows is set if it updates or deletes rows that it picks out.
	changesRows bool
}

// session is what a job's earlier statements have set up.
type session struct {
	catalog, schema string
	temporary       []string
}

func (s statement) at(i int) token {
	if i < 0 || i >= len(s.tokens) {
		return token{}
	}
	return s.tokens[i]
}

// outermost returns the place of the first of the words that no bracket encloses, or -1.
func (s statement) outermost(words string) int {
	depth := 0
	for i, t := range s.tokens {
		switch {
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case depth == 0 && t.is(words) && !s.at(i-1).is("."):
			return i
		}
	}
	return -1
}

// harmless matches the settings that only change how a statement is planned or how times are read.
var harmless = regexp.MustCompile(
	`(?i)^SET(SESSION)?[\w.]*(partitionOverwriteMode|shuffle\.partitions|time_?zone|threads)(=|TO)?('[\w/+:-]+'|\w+)$`,
)

// storage matches what, in the head of a CREATE TABLE, could say where its files go.
var storage = regexp.MustCompile(`(?i)^(location|options)$|^['"].*(location|path|impl|/)`)

var writes = map[string]table.OpKind{
	"INSERT":   table.Insert,
	"DELETE":   table.Delete,
	"UPDATE":   table.Update,
	"MERGE":    table.Merge,
	"TRUNCATE": table.Truncate,
}

// read checks a statement. One that is not to be sent comes back with no tokens.
func (n *session) read(tokens []token) (s statement, err error) {
	s.tokens = tokens
	first := tokens[0]
	switch {
	case first.is("USE"):
		from := 1
		if s.at(1).is("SCHEMA DATABASE NAMESPACE CATALOG") && len(tokens) > 2 && !s.at(2).is(".") {
			from++
		}
		parts, end := s.chain(from)
		if end != len(tokens) {
			return s, first.errorf("USE takes one name; is a semicolon missing?")
		}
		if len(parts) > 0 && parts[0] == n.catalog {
			parts = parts[1:]
		}
		n.schema = strings.Join(parts, ".")
		return statement{}, nil
	case first.is("SET") && harmless.MatchString(s.joined()), first.is("BEGIN START COMMIT") && len(tokens) <= 2:
		return s, nil
	case first.is("DROP") && slices.Contains(n.temporary, tokens[len(tokens)-1].name()) && !strings.Contains(s.joined(), "."):
		return s, nil
	case first.is("CREATE"):
		return n.create(s)
	case !first.is("SELECT WITH FROM VALUES ( INSERT DELETE UPDATE MERGE TRUNCATE"):
		return s, first.errorf(
			"%s is refused: a job may only query and write the listed tables",
			strings.ToUpper(first.text),
		)
	}
	verb := s.outermost("INSERT DELETE UPDATE MERGE")
	if first.is("TRUNCATE") {
		verb = 0
	}
	if s.query = verb < 0; s.query {
		return s, n.findTables(&s, -1)
	}
	target := verb + 1
	for s.at(target).is("INTO FROM OVERWRITE TABLE") {
		target++
	}
	if s.at(target).is("LOCAL DIRECTORY") && !s.at(target+1).is(".") {
		return s, first.errorf("a job may not write to a folder")
	}
	err = n.findTables(&s, target)
	if s.target != "" {
		s.describeWrite(verb)
	}
	return s, err
}

func (s statement) joined() string {
	var text strings.Builder
	for _, t := range s.tokens {
		text.WriteString(t.text)
	}
	return text.String()
}

func (s *statement) describeWrite(verb int) {
	s.kind = writes[strings.ToUpper(s.tokens[verb].text)]
	switch s.kind {
	case table.Insert:
		if s.at(verb+1).is("OVERWRITE") || s.at(s.outermost("REPLACE")+1).is("WHERE") {
			s.kind = table.Overwrite
		}
	case table.Delete, table.Update:
		s.changesRows = s.kind == table.Update || s.outermost("WHERE") >= 0
	case table.Merge:
		for i, t := range s.tokens {
			s.changesRows = s.changesRows || t.is("THEN") && s.at(i+1).is("UPDATE DELETE")
		}
	}
}

// create allows a temporary view or table, and the replacing of a table by a query's result.
func (n *session) create(s statement) (statement, error) {
	i := 1
	replaces := s.at(i).is("OR") && s.at(i+1).is("REPLACE")
	if replaces {
		i += 2
	}
	temporary := s.at(i).is("TEMP TEMPORARY")
	if temporary {
		i++
	}
	as := s.outermost("AS")
	allowed := temporary && s.at(i).is("VIEW TABLE") || replaces && s.at(i).is("TABLE")
	if !allowed || as < 0 {
		return s, s.tokens[0].errorf(
			"CREATE is refused, but for a temporary view or table, or CREATE OR REPLACE TABLE ... AS",
		)
	}
	for h, t := range s.tokens[:as] {
		if storage.MatchString(t.text) || t.is("USING") && !s.at(h+1).is("ICEBERG") {
			return s, t.errorf("a job may not say where or how a table is stored")
		}
	}
	if i++; s.at(i).is("IF") {
		i += 3
	}
	if temporary {
		n.temporary = append(n.temporary, s.at(i).name())
	} else {
		s.kind = table.Replace
	}
	err := n.findTables(&s, i)
	return s, err
}
