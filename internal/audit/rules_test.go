package audit_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lake/laketest"
)

type (
	commit = laketest.Commit
	files  = []*laketest.File
	object = laketest.Object
	puffin = laketest.PuffinEdits
)

// trial builds one table twice: as the spec wants it, and with one piece of damage.
type trial struct {
	*laketest.Table
	t       *testing.T
	damaged bool
	before  *lake.Table
	// a holds ids 1 to 3, and b ids 11 and 12. The first snapshot added both.
	a, b  *laketest.File
	first int64
}

func newTrial(t *testing.T, version int, damaged bool) *trial {
	x := &trial{Table: laketest.New(t, version, "id long", "city string"), t: t, damaged: damaged}
	x.a, x.b = x.ids(1, 2, 3), x.ids(11, 12)
	x.first = x.Append(x.a, x.b)
	x.step()
	return x
}

// step marks the start of the step under audit.
func (x *trial) step() { x.before = x.Load() }

func (x *trial) ids(ids ...int) *laketest.File {
	var rows []string
	for _, id := range ids {
		rows = append(rows, fmt.Sprintf(`{"id":%d}`, id))
	}
	return x.Data(rows...)
}

func either[T any](x *trial, sound, damaged T) T {
	if x.damaged {
		return damaged
	}
	return sound
}

// set damages one key. A nil value removes it.
func (x *trial) set(o object, key string, value any) {
	if x.damaged && value == nil {
		delete(o, key)
	} else if x.damaged {
		o[key] = value
	}
}

// moved stores rows, each an id, a row id and a last-updated number. -1 is null.
func (x *trial) moved(rows ...[3]int) *laketest.File {
	var texts []string
	for _, row := range rows {
		text := fmt.Sprintf(`{"id":%d`, row[0])
		for i, name := range []string{"_row_id", "_last_updated_sequence_number"} {
			if row[i+1] >= 0 {
				text += fmt.Sprintf(`,%q:%d`, name, row[i+1])
			}
		}
		texts = append(texts, text+"}")
	}
	return x.Data(texts...)
}

type ruleCase struct {
	rule     string
	severity audit.Severity
	version  int
	build    func(*trial)
}

const (
	harm      = audit.Harm
	violation = audit.Violation
	warning   = audit.Warning
	note      = audit.Note
)

func allCases() []ruleCase {
	return slices.Concat(formatCases, rowIDCases, deleteCases, schemaCases, sourceCases, boundCases)
}

func has(findings []audit.Finding, rule string, severity audit.Severity) bool {
	return slices.ContainsFunc(findings, func(f audit.Finding) bool { return f.Rule == rule && f.Severity == severity })
}

func (x *trial) audit(standing ...audit.Finding) audit.Report {
	x.t.Helper()
	report, err := audit.Commit(x.t.Context(), audit.Change{Before: x.before, After: x.Load(), Standing: standing})
	if err != nil {
		x.t.Fatal(err)
	}
	return report
}

func (x *trial) auditTable(deep bool) audit.Result {
	x.t.Helper()
	result, err := audit.Table(x.t.Context(), x.Load(), deep)
	if err != nil {
		x.t.Fatal(err)
	}
	return result
}

func TestRulesAcceptSoundTables(t *testing.T) {
	for _, c := range allCases() {
		t.Run(c.rule, func(t *testing.T) {
			x := newTrial(t, c.version, false)
			c.build(x)
			for _, f := range slices.Concat(x.audit().Standing, x.auditTable(true).Findings) {
				if f.Severity != note || f.Rule == c.rule {
					t.Errorf("%s: %s", f.Severity, f)
				}
			}
		})
	}
}

func TestRulesRejectDamagedTables(t *testing.T) {
	for _, c := range allCases() {
		t.Run(c.rule, func(t *testing.T) {
			x := newTrial(t, c.version, true)
			c.build(x)
			report := x.audit()
			if !has(report.New, c.rule, c.severity) {
				t.Fatalf("the commit's audit lacks a %s: %+v", c.severity, report.New)
			}
			for _, f := range report.New {
				if f.File == "" || f.Expected == "" || f.Found == "" || f.Severity.Fails() && !c.severity.Fails() {
					t.Errorf("unexpected or incomplete: %+v", f)
				}
			}
			// Afterwards nothing says which columns a writer knew, so that rule only warns.
			afterwards := x.auditTable(true).Findings
			if !has(afterwards, c.rule, c.severity) &&
				(c.rule != "write-default-stored" || !has(afterwards, c.rule, warning)) {
				t.Errorf("the table's audit lacks a %s: %+v", c.severity, afterwards)
			}
			x.step()
			x.Save()
			if later := x.audit(report.Standing...); len(later.New) > 0 || !has(later.Standing, c.rule, c.severity) {
				t.Errorf("a later, innocent commit has new findings %v, and standing %v", later.New, later.Standing)
			}
		})
	}
}

func TestEveryRuleHasACase(t *testing.T) {
	for _, rule := range audit.Rules() {
		tested := slices.ContainsFunc(
			allCases(),
			func(c ruleCase) bool { return c.rule == rule.ID && c.severity == rule.Severity },
		)
		if tested == (rule.LeftOut != "") {
			t.Errorf("%s: tested is %v, and left out is %q", rule.ID, tested, rule.LeftOut)
		}
	}
}

func TestRulesFindTheSameInSeveralPasses(t *testing.T) {
	audit.InSmallPasses(t)
	t.Run("sound", TestRulesAcceptSoundTables)
	t.Run("damaged", TestRulesRejectDamagedTables)
}
