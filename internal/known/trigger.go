package known

import (
	"slices"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/vocab"
	"github.com/icetrial/icetrial/internal/yamlfile"
)

// Trigger is what it takes for a fault to show. Each part that is given must hold.
type Trigger struct {
	// Operations is the engine's work, as a consumer declares it; any one will do. The default is the entry's.
	Operations []string `json:"operations,omitempty" yaml:"operations"`
	// Types holds column types and Within the nested types around them; any one of each will do.
	Types  []table.Kind `json:"types,omitempty"  yaml:"types"`
	Within []table.Kind `json:"within,omitempty" yaml:"within"`
	// States must all hold.
	States []string `json:"states,omitempty" yaml:"states"`
	// WrittenBy names engines, each with operations. Some file must come from one of those.
	WrittenBy map[string][]string `json:"written_by,omitempty" yaml:"written-by"`
}

// Situation is all that is true of a consumer and a table, or that the team's work can make true.
type Situation struct {
	Does   []string
	Types  []table.Kind
	States []string
	// Writers holds the operations of each engine that writes the table, or wrote it. The name "" stands for any
	// engine.
	Writers map[string][]string
}

// Work returns the operations that can meet the fault. None means any.
func (e *Entry) Work() []string {
	if len(e.Trigger.Operations) > 0 {
		return e.Trigger.Operations
	}
	if len(e.Operations) == 0 {
		return nil
	}
	all := append(slices.Clip(vocab.Declarable), vocab.Names(vocab.With(vocab.Lifecycle))...)
	return slices.DeleteFunc(all, func(operation string) bool { return !matchesAny(e.Operations, operation) })
}

// Holds reports whether the fault's trigger does.
func (e *Entry) Holds(s Situation) bool {
	t := e.Trigger
	lacks := func(state string) bool { return !slices.Contains(s.States, state) }
	return overlap(e.Work(), s.Does) && overlap(t.Types, s.Types) && overlap(t.Within, s.Types) &&
		!slices.ContainsFunc(t.States, lacks) && (len(t.WrittenBy) == 0 || t.isWritten(s))
}

// writesLike gives, for an operation, the plainer ones whose kinds of file it may leave too.
var writesLike = map[table.OpKind][]table.OpKind{
	table.Overwrite:      {table.Insert, table.Delete},
	table.Replace:        {table.Insert},
	table.AddFiles:       {table.Insert},
	table.Compact:        {table.Insert},
	table.Truncate:       {table.Delete},
	table.RewriteDeletes: {table.Delete},
}

// isWritten reports whether one of the trigger's engines may write the files which it takes.
func (t Trigger) isWritten(s Situation) bool {
	for name, operations := range t.WrittenBy {
		does := slices.Concat(s.Writers[name], s.Writers[""])
		for _, operation := range does {
			does = append(does, vocab.Names(writesLike[table.OpKind(operation)])...)
		}
		if overlap(operations, does) {
			return true
		}
	}
	return false
}

func overlap[T comparable](wanted, given []T) bool {
	return len(wanted) == 0 || slices.ContainsFunc(wanted, func(item T) bool { return slices.Contains(given, item) })
}

func (t Trigger) check(at yamlfile.Node) {
	for name, operations := range t.WrittenBy {
		if len(operations) == 0 {
			at.Failf("written-by needs the operations of %s", name)
		}
	}
	checkWords(at, "operation", t.Operations, append(slices.Clip(vocab.Declarable), string(table.Upgrade)))
	for _, operations := range t.WrittenBy {
		checkWords(at, "operation", operations, vocab.Names(vocab.Writes))
	}
	checkWords(at, "type", slices.Concat(t.Types, t.Within), table.Kinds())
	checkWords(at, "state", t.States, vocab.States)
}
