package verdict

import (
	"cmp"
	"slices"
	"time"

	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
)

// kindOf is the table of rules for one observation. It gives no kind to one that is no item.
func kindOf(o Observation) Kind {
	switch {
	case o.Seen == Right, o.Seen == Needless, o.Seen == Unsayable:
		return ""
	case o.Seen == Irregular, o.Seen == Remark:
		return Warning
	case o.Seen == Worse:
		return GetsWorse
	case o.Seen == Unsound:
		return AlreadyBroken
	case o.Failed() && (o.Today || o.Shared):
		return ExistingRisk
	case len(o.Unneeded) > 0:
		return NotToUse
	case !o.Failed():
		return NotTested
	case o.StandIn:
		return StandInFault
	case o.Seen == Damaged:
		return SilentDamage
	}
	return StopsWorking
}

var idPrefixes = map[Kind]string{
	StopsWorking: "stops:", StandInFault: "stand-in:", AlreadyBroken: "v2:", NotTested: "untested:",
	ExistingRisk: "today:", NotToUse: "not-to-use:", GetsWorse: "worse:", Warning: "warning:",
}

// Settle answers a table's claims, and fills in its items, its consumers' answers and its own. A claim starts
// untested, and only a step that came out right after the upgrade shows it. Waivers count as of the date.
func (t *Table) Settle(observations []Observation, waivers []inventory.Waiver, date time.Time) {
	t.Items = []Item{}
	byClaim := map[string][]Observation{}
	for _, o := range observations {
		for _, id := range o.Claims {
			byClaim[id] = append(byClaim[id], o)
		}
		if o.Seen != Idle {
			t.add(o)
		}
	}
	for i := range t.Claims {
		t.settle(&t.Claims[i], byClaim[t.Claims[i].ID])
	}
	slices.SortStableFunc(t.Items, func(a, b Item) int {
		return cmp.Or(slices.Index(Kinds, a.Kind)-slices.Index(Kinds, b.Kind), len(a.Witness)-len(b.Witness))
	})
	for i, item := range t.Items {
		t.Items[i].Waiver = waiverFor(item, t.Name, waivers, date)
	}
	t.answer()
}

// add merges an observation into the item for its cause, and returns that item. The shortest witness speaks for all.
func (t *Table) add(o Observation) Item {
	item := o.Item
	if item.Kind = kindOf(o); item.Kind == "" {
		return item
	}
	if item.Kind == NotToUse {
		t.Conditions, item.Cause = lists.Union(t.Conditions, o.Unneeded...), o.Unneeded[0].Form
	}
	item.ID, item.Basis = cmp.Or(item.ID, idPrefixes[item.Kind]+item.Cause), cmp.Or(item.Basis, Measured)
	at := slices.IndexFunc(t.Items, func(other Item) bool { return other.ID == item.ID })
	if at < 0 {
		t.Items = append(t.Items, item)
		return item
	}
	kept := t.Items[at]
	if len(item.Witness) < len(kept.Witness) {
		t.Items[at] = item
	}
	t.Items[at].Consumers, t.Items[at].Final = lists.Union(kept.Consumers, item.Consumers...), kept.Final || item.Final
	return item
}

// settle gives a claim its status and the items in its way.
func (t *Table) settle(claim *Claim, observations []Observation) {
	var passed, failed []string
	var passedToday, needless bool
	judged := map[string]bool{}
	for _, o := range observations {
		passedToday, needless = passedToday || o.Passed() && o.Today, needless || o.Seen == Needless && !o.Today
		judged[o.Form] = judged[o.Form] || !o.Today && (o.Passed() || o.Failed())
		if o.Passed() && !o.Today {
			passed = append(passed, o.Example)
		}
	}
	claim.Status = Untested
	stop := func(o Observation) {
		item := t.add(o)
		if item.Kind == "" || item.Allows() == Go {
			return
		}
		claim.Items = lists.Union(claim.Items, item.ID)
		if item.Kind != NotTested {
			claim.Status, failed = Failed, append(failed, o.Example)
		}
	}
	for _, o := range observations {
		// A step that did nothing is a gap only if that form never did anything.
		if o.Seen != Idle || !o.Today && !judged[o.Form] {
			stop(o)
		}
	}
	risk := slices.IndexFunc(observations, func(o Observation) bool { return kindOf(o) == ExistingRisk })
	switch {
	case len(claim.Items) > 0:
	case len(passed) > 0:
		claim.Status = Shown
	case risk >= 0 && !passedToday:
		broken := observations[risk].Item
		broken.Cause, broken.Claim = broken.Engine+":"+claim.Subject, claim.ID
		stop(Observation{Item: broken, Seen: Unsound})
	case needless:
		claim.Status = NotApplicable
	default:
		gap := Item{Cause: claim.ID, Claim: claim.ID}
		if claim.Consumer != "" {
			gap.Consumers = []string{claim.Consumer}
		}
		stop(Observation{Item: gap})
	}
	if claim.Status == Shown {
		claim.Cells = passed
	} else {
		claim.Cells = failed
	}
	claim.Cells = slices.DeleteFunc(claim.Cells, func(id string) bool { return id == "" })
}

// waiverFor returns a waiver that covers an item. One for a consumer covers only what names no other, and never a
// stand-in's fault.
func waiverFor(item Item, table string, waivers []inventory.Waiver, date time.Time) *inventory.Waiver {
	if item.Final || item.Allows() != Incomplete {
		return nil
	}
	find := func(subject string) *inventory.Waiver {
		for _, w := range waivers {
			if w.For == subject && (w.Table == "" || w.Table == table) && !w.Expired(date) {
				return &w
			}
		}
		return nil
	}
	if w := find(item.ID); w != nil || len(item.Consumers) == 0 || item.Kind == StandInFault {
		return w
	}
	if slices.ContainsFunc(item.Consumers, func(name string) bool { return find(name) == nil }) {
		return nil
	}
	return find(item.Consumers[0])
}

// answer gives the table the worst answer of any claim or item. A consumer answers for its own claims, for those
// about the source, and for the items that name it.
func (t *Table) answer() {
	var all []Answer
	own, allows := map[string][]Answer{}, map[string]Answer{}
	for _, item := range t.Items {
		all, allows[item.ID] = append(all, item.Allows()), item.Allows()
		for _, name := range item.Consumers {
			own[name] = append(own[name], item.Allows())
		}
	}
	var ofSource []Answer
	for i := range t.Claims {
		claim, answer := &t.Claims[i], Go
		if claim.Status != Shown && claim.Status != NotApplicable {
			var answers []Answer
			for _, id := range claim.Items {
				answers = append(answers, allows[id])
			}
			if answer = worst(answers); answer == Go {
				claim.Status = Waived
			}
		}
		all, own[claim.Consumer] = append(all, answer), append(own[claim.Consumer], answer)
		if claim.Topic == Source {
			ofSource = append(ofSource, answer)
		}
	}
	t.Verdict = worst(all)
	for i := range t.Consumers {
		c := &t.Consumers[i]
		if c.Name != inventory.Catalog {
			own[c.Name] = append(own[c.Name], ofSource...)
		}
		c.Verdict = worst(own[c.Name])
		for _, item := range t.Items {
			if slices.Contains(item.Consumers, c.Name) {
				c.Items = append(c.Items, item.ID)
			}
		}
	}
}
