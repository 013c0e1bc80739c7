package inventory

import (
	"path"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/catalog/rest"
)

// UnknownEngine is the engine of a client that nobody has identified yet.
const UnknownEngine = "unknown"

// IsPattern reports whether a name, or a part of one, stands for others.
func IsPattern(name string) bool { return !IsFile(name) && strings.ContainsAny(name, "*?") }

// MatchesPart holds one part of a name against one part of a pattern, in any case.
func MatchesPart(pattern, part string) bool {
	return matchesExactly(strings.ToLower(pattern), strings.ToLower(part))
}

func matchesExactly(pattern, part string) bool {
	// A star must pass over a slash too.
	ok, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(part, "/", "\x00"))
	return pattern == part || ok && strings.ContainsAny(pattern, "*?")
}

// Matches reports whether an entry of a list of tables names the table. It ignores case, as many catalogs do.
func Matches(entry, name string) bool { return matches(entry, name, MatchesPart) }

func matches(entry, name string, part func(pattern, part string) bool) bool {
	if IsFile(entry) || IsFile(name) {
		return entry == name
	}
	patterns, patternErr := rest.Split(entry)
	parts, nameErr := rest.Split(name)
	return patternErr == nil && nameErr == nil && slices.EqualFunc(patterns, parts, part)
}

// HeedCase is for a catalog that has been seen to tell names apart by their case.
func (inv *Inventory) HeedCase() {
	for _, consumers := range [][]Consumer{inv.Consumers, inv.Hosted, inv.Unknown} {
		for i := range consumers {
			consumers[i].ExactCase = true
		}
	}
}

// Uses reports whether the work that the consumer declares is on a table. Its jobs may work on others too.
func (c Consumer) Uses(name string) bool {
	part := MatchesPart
	if c.ExactCase {
		part = matchesExactly
	}
	names := func(entry string) bool { return matches(entry, name, part) }
	return len(c.Tables) == 0 || slices.ContainsFunc(c.Tables, names)
}

// For is ForUses with the uses that are expected.
func (inv *Inventory) For(name string) *Inventory { return inv.ForUses(name, inv.Expected(name)) }

// ForUses returns the inventory with only the consumers of one table, given what their jobs do there. The upgrader
// stays in any case, with no other work if it does not use the table.
func (inv *Inventory) ForUses(name string, uses []Use) *Inventory {
	one := *inv
	if upgrader, concerned := inv.TeamUpgrader().on(name, uses); inv.DefaultUpgrader &&
		(!concerned || len(upgrader.Changes()) == 0) {
		writes := func(c Consumer) bool { c, _ = c.on(name, uses); return len(c.Changes()) > 0 }
		if i := slices.IndexFunc(inv.Consumers, writes); i >= 0 {
			one.UpgradeBy, one.HostedUpgrader = inv.Consumers[i].Name, ""
		}
	}
	narrow := func(all []Consumer) (kept []Consumer) {
		for _, c := range all {
			c, concerned := c.on(name, uses)
			c.KeepsRunning = c.KeepsRunning && concerned
			if c.Name == one.UpgradeBy || c.Name == one.HostedUpgrader || concerned && c.Name != StandIn {
				kept = append(kept, c)
			}
		}
		return kept
	}
	one.Consumers, one.Hosted, one.Unknown = narrow(inv.Consumers), narrow(inv.Hosted), narrow(inv.Unknown)
	return &one
}

// InUse reports whether any consumer does any work.
func (inv *Inventory) InUse() bool {
	return slices.ContainsFunc(inv.Everyone(), func(c Consumer) bool { return len(c.Does) > 0 })
}
