package watch

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/prose"
)

// Place says whether damage still matters.
type Place string

// The places.
const (
	// Current damage is in what some branch or tag reads.
	Current Place = "current"
	// History damage is met only by time travel.
	History Place = "history"
	// Undone damage was left behind by a rollback, or repaired.
	Undone Place = "undone"
)

// Damage is the findings of one commit, or those of one rule that no commit accounts for.
type Damage struct {
	ID       string         `json:"id"`
	Severity audit.Severity `json:"severity"`
	Rules    []string       `json:"rules"`
	// Findings holds the first few of each rule.
	Findings []audit.Finding `json:"findings"`
	// Commit is nil if no snapshot shows who did it, as when a file was removed.
	Commit *Commit `json:"commit,omitempty"`
	Where  Place   `json:"where"`
	// Refs names the branches and tags that have it.
	Refs []string `json:"refs,omitempty"`
	// LastSound is the newest retained snapshot before the damage, and RollbackLoses the commits to main since.
	LastSound     int64    `json:"last_sound_snapshot,omitempty,string"`
	RollbackLoses []Commit `json:"rollback_loses,omitempty"`
	// RowsBack counts the deleted rows that main shows again. Unsure counts the rows that may be such.
	RowsBack int      `json:"rows_back,omitempty"`
	Unsure   int      `json:"rows_unsure,omitempty"`
	Repair   []Repair `json:"repair,omitempty"`
	// New is set in the call that found it.
	New          bool `json:"new,omitempty"`
	Acknowledged bool `json:"acknowledged,omitempty"`
}

// Commit is one snapshot.
type Commit struct {
	Snapshot  int64     `json:"snapshot,string"`
	Sequence  int64     `json:"sequence_number"`
	Time      time.Time `json:"time"`
	Operation string    `json:"operation"`
	Engine    string    `json:"engine,omitempty"`
	// OrEarlier is set if its parent had expired, so that it may only have inherited the damage.
	OrEarlier bool `json:"or_earlier,omitempty"`
}

func commitOf(s *lake.Snapshot) Commit {
	made := time.UnixMilli(s.TimestampMS).UTC()
	return Commit{Snapshot: s.ID, Sequence: s.SequenceNumber.Value, Time: made, Operation: s.Operation()}
}

// Fails reports whether the damage counts against the table. Damage in the history alone does so once.
func (d Damage) Fails() bool {
	return !d.Acknowledged && (d.Where == Current || d.Where == History && d.New)
}

// Lines says who did it, where it is now, and what can be done.
func (d Damage) Lines() []string {
	who := "No snapshot shows who did this. An expiry or an orphan removal leaves none."
	if c := d.Commit; c != nil {
		who = fmt.Sprintf(
			"Made by %s, in the %s of %s, snapshot %d.",
			cmp.Or(c.Engine, "an unnamed writer"),
			cmp.Or(c.Operation, "commit"),
			c.Time.Format(time.RFC3339),
			c.Snapshot,
		)
		if c.OrEarlier {
			who += " Its parent has expired, so an earlier commit may be the cause."
		}
	} else if !slices.Contains(d.Rules, fileExists) {
		who = "No one snapshot accounts for it."
	}
	lines := []string{who, map[Place]string{
		Current: strings.TrimSuffix("It is in the current state of "+strings.Join(d.Refs, ", "), " of ") + ".",
		History: "It is only in the history.",
		Undone:  "It is undone: no branch or tag has it, and only time travel can meet it.",
	}[d.Where]}
	if d.Where != Current {
		return lines
	}
	if d.LastSound != 0 && len(d.RollbackLoses) > 0 {
		operations := map[string]int{}
		for _, c := range d.RollbackLoses {
			operations[cmp.Or(c.Operation, "commit")]++
		}
		var lost []string
		for _, operation := range slices.Sorted(maps.Keys(operations)) {
			lost = append(lost, prose.Count(operations[operation], operation))
		}
		lines = append(lines, fmt.Sprintf("The last sound snapshot is %d. A rollback to it loses %s, from %s on.",
			d.LastSound, strings.Join(lost, ", "), d.RollbackLoses[0].Time.Format(time.RFC3339)))
	} else if d.Commit != nil && slices.Contains(d.Refs, mainBranch) {
		lines = append(lines, "No sound snapshot is left to roll back to.")
	}
	if d.RowsBack > 0 {
		lines = append(lines, "Deleted rows that are back: "+fmt.Sprint(d.RowsBack)+".")
	}
	if d.Unsure > 0 {
		lines = append(
			lines,
			fmt.Sprintf("Rows that may be deleted ones, and that no statement can safely pick out: %d. "+
				"They have changed since, or lack a row id of their own, or may have been given another.", d.Unsure),
		)
	}
	return lines
}

const (
	fileExists = "file-exists"
	mainBranch = "main"
	// keptFindings bounds the findings of one rule that a Damage shows.
	keptFindings = 3
)

// changesOldRows lists the rules of a schema's change that alter what old files mean. Only the change shows them.
var changesOldRows = []string{"initial-default-fixed", "promotion-allowed", "promotion-partition-safe"}

// withoutValues keeps the findings apart that differ only in what it hides, as files of one name in two partitions do.
func withoutValues(findings []audit.Finding) []audit.Finding {
	hidden, numbers := make([]audit.Finding, len(findings)), map[string]map[string]int{}
	for i, f := range findings {
		h := f.WithoutValues()
		alike := numbers[h.Key()]
		if alike == nil {
			alike = map[string]int{}
			numbers[h.Key()] = alike
		}
		if alike[f.Key()] == 0 {
			alike[f.Key()] = len(alike) + 1
		}
		if n := alike[f.Key()]; n > 1 {
			h.Subject = fmt.Sprint(cmp.Or(h.Subject, h.File), " #", n)
		}
		hidden[i] = h
	}
	return hidden
}

// tracked is damage with what it takes to follow it through later commits.
type tracked struct {
	Damage
	// Keys are those of its harmful findings, and Violations those of the others.
	Keys       []string `json:"keys"`
	Violations []string `json:"violations,omitempty"`
	// Tainted lists the retained snapshots that have the damage.
	Tainted []int64 `json:"tainted,omitempty"`
	// Returned is set if the only harm is that some rows came back, and they are all known.
	Returned *returned `json:"returned,omitempty"`

	// harms holds all of its harmful findings, in the call that found it.
	harms []audit.Finding
}

func (d *tracked) isEmpty() bool {
	return d == nil || len(d.Rules) == 0 || len(d.Findings) == 0 || d.Returned != nil && d.Commit == nil
}

func shortID(parts ...any) string {
	return fmt.Sprintf("%.4x", sha256.Sum256(fmt.Appendln(nil, parts...)))
}

// group sorts findings, which come worst first, by the commit that first shows them.
func group(t *lake.Table, findings []audit.Finding, engineOf func(*lake.Snapshot) string) (all []*tracked) {
	byCause := map[string]*tracked{}
	for _, f := range findings {
		snapshot, cause := t.Snapshot(f.Snapshot), fmt.Sprint(f.Snapshot)
		if snapshot == nil || f.Rule == fileExists && f.Severity == audit.Harm {
			snapshot, cause = nil, f.Rule
		}
		d := byCause[cause]
		if d == nil {
			d = &tracked{Damage: Damage{ID: shortID(t.UUID, cause, f.Key()), Severity: f.Severity, New: true}}
			byCause[cause], all = d, append(all, d)
			d.blame(t, snapshot, engineOf)
		}
		d.add(f)
	}
	return all
}

func (d *tracked) blame(t *lake.Table, s *lake.Snapshot, engineOf func(*lake.Snapshot) string) {
	if s == nil {
		return
	}
	c := commitOf(s)
	c.OrEarlier = s.ParentID.Set && s.ParentID.Value != -1 && t.Snapshot(s.ParentID.Value) == nil
	c.Engine = engineOf(s)
	d.Commit, d.Tainted = &c, []int64{s.ID}
}

func (d *tracked) add(f audit.Finding) {
	if f.Severity == audit.Harm {
		d.Severity, d.Keys, d.harms = audit.Harm, append(d.Keys, f.Key()), append(d.harms, f)
	} else {
		d.Violations = append(d.Violations, f.Key())
	}
	if !slices.Contains(d.Rules, f.Rule) {
		d.Rules = append(d.Rules, f.Rule)
	}
	ofRule := slices.DeleteFunc(slices.Clone(d.Findings), func(kept audit.Finding) bool { return kept.Rule != f.Rule })
	if len(ofRule) < keptFindings {
		d.Findings = append(d.Findings, f)
	}
}

// spread passes the damage on to the new snapshots that descend from one that has it. Where the ancestors have
// expired unseen, it cannot tell, and so assumes the worst.
func (d *tracked) spread(t *lake.Table, checked map[int64]bool) {
	if d.Commit == nil {
		return
	}
	tainted := setOf(d.Tainted)
	for _, s := range t.InCommitOrder() {
		parent := s.ParentID.Value
		unseen := s.ParentID.Set && t.Snapshot(parent) == nil && !checked[parent]
		// New damage may lie in a commit that was checked before, when its data was not read.
		if (d.New || !checked[s.ID]) && (tainted[parent] || unseen && s.SequenceNumber.Value > d.Commit.Sequence) {
			tainted[s.ID] = true
		}
	}
	maps.DeleteFunc(tainted, func(id int64, _ bool) bool { return t.Snapshot(id) == nil })
	d.Tainted = slices.Sorted(maps.Keys(tainted))
}

// place says where the damage is now. standing holds the keys of what the branches and tags show by themselves.
func (d *tracked) place(t *lake.Table, standing map[string]bool) {
	d.Refs = nil
	for name, id := range refsOf(t) {
		if slices.Contains(d.Tainted, id) {
			d.Refs = append(d.Refs, name)
		}
	}
	slices.Sort(d.Refs)
	stands := func(key string) bool { return standing[key] }
	// The lesser faults of a harmful commit have been reported with it, and do not outlast its repair.
	violationsCount := d.New || d.Severity != audit.Harm
	switch {
	case slices.ContainsFunc(d.Keys, stands), violationsCount && slices.ContainsFunc(d.Violations, stands):
		d.Where = Current
	case d.Commit == nil && slices.Contains(changesOldRows, d.Rules[0]):
		d.Where = Current
	case d.Commit == nil && d.Where == Current:
		d.Where = Undone
	case d.Commit == nil:
		d.Where = cmp.Or(d.Where, History)
	case len(d.Refs) == 0:
		d.Where = Undone
	case d.Severity != audit.Harm && t.Snapshot(d.Commit.Snapshot) == nil:
		// The rows were right, and the files that broke the rule are gone.
		d.Where, d.Tainted, d.Refs = Undone, nil, nil
	default:
		d.Where = Current
	}
}

// findWayBack walks from main to the first snapshot that has none of the table's harm.
func (d *tracked) findWayBack(t *lake.Table, all []*tracked) {
	d.LastSound, d.RollbackLoses = 0, nil
	harmed := setOf(d.Tainted)
	if !harmed[t.CurrentSnapshotID] {
		return
	}
	for _, other := range all {
		if other.Severity == audit.Harm && !other.Acknowledged {
			maps.Copy(harmed, setOf(other.Tainted))
		}
	}
	var lost []Commit
	for s := t.Snapshot(t.CurrentSnapshotID); s != nil && len(lost) <= len(t.Snapshots); s = t.Snapshot(s.ParentID.Value) {
		if !harmed[s.ID] {
			slices.Reverse(lost)
			d.LastSound, d.RollbackLoses = s.ID, lost
			return
		}
		lost = append(lost, commitOf(s))
	}
}

func refsOf(t *lake.Table) map[string]int64 {
	refs := map[string]int64{mainBranch: t.CurrentSnapshotID}
	for name, ref := range t.Refs {
		refs[name] = ref.SnapshotID
	}
	return refs
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
