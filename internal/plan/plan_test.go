package plan

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/scenario"
	"github.com/icetrial/icetrial/internal/vocab"
)

var engines = []string{"a", "b", "c", "d", "e"}

func withRoles(t *testing.T, n int) []*scenario.Scenario {
	t.Helper()
	text := "name: s\ncolumns: [{name: id, type: long}]\nsteps:\n  - create: {}\n"
	for i := range n {
		text += fmt.Sprintf("  - {compact: {}, by: r%d}\n", i)
	}
	s, err := scenario.Parse("s", []byte(text+"  - read: {}\n"))
	if err != nil {
		t.Fatal(err)
	}
	return []*scenario.Scenario{s}
}

func mustPlan(t *testing.T, roles int, pinned map[string][]string, profile string) *Plan {
	t.Helper()
	p, err := New(withRoles(t, roles), engines, pinned, profile)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestProfilesCoverWhatTheyPromise(t *testing.T) {
	for roles := range 6 {
		covered := func(profile string) (singles, pairs int) {
			one, two := map[string]bool{}, map[string]bool{}
			for _, c := range mustPlan(t, roles, nil, profile).Cases {
				for role, engine := range c.Roles {
					one[role+engine] = true
					for other, otherEngine := range c.Roles {
						if role < other {
							two[role+engine+other+otherEngine] = true
						}
					}
				}
			}
			return len(one), len(two)
		}
		if singles, _ := covered(Quick); singles != roles*5 {
			t.Errorf("quick covers %d bindings of %d roles", singles, roles)
		}
		if _, pairs := covered(Standard); pairs != roles*(roles-1)/2*25 {
			t.Errorf("standard covers %d pairs of %d roles", pairs, roles)
		}
	}
	for profile, want := range map[string]int{Quick: 5, Standard: 25, Full: 125} {
		if got := len(mustPlan(t, 3, nil, profile).Cases); got != want {
			t.Errorf("%s has %d cases", profile, got)
		}
	}
}

func TestAPlanPastTheLimitIsRefused(t *testing.T) {
	_, err := New(withRoles(t, 8), engines, nil, Full)
	if err == nil ||
		!strings.Contains(err.Error(), "100000 cases") {
		t.Error(err)
	}
}

func TestABlockedRoleIsPlannedAgain(t *testing.T) {
	p := mustPlan(t, 3, nil, Quick)
	again := func(p *Plan, c Case, step int) (ids []string) {
		for _, next := range p.Replan(c, step) {
			ids = append(ids, next.Roles.String())
		}
		return ids
	}
	c := Case{Scenario: p.Cases[0].Scenario, Roles: vocab.Roles{"r0": "c", "r1": "d", "r2": "e"}}
	if got := again(p, c, 2); !slices.Equal(got, []string{"r0=c,r1=a,r2=e", "r0=a,r1=d,r2=e"}) {
		t.Errorf("blocked by r1: %q", got)
	}
	if got := again(p, p.Replan(c, 2)[0], 2); got[0] != "r0=c,r1=b,r2=e" {
		t.Errorf("blocked by the set-up engine too: %q", got)
	}
	if got := again(p, c, 3); got != nil {
		t.Errorf("no role follows the last: %q", got)
	}
	if got := again(mustPlan(t, 3, map[string][]string{"r0": {"c"}, "r1": {"d"}}, Quick), c, 2); got != nil {
		t.Errorf("a pinned role was replaced: %q", got)
	}
}

func TestShardsAreEvenAndWhole(t *testing.T) {
	p := mustPlan(t, 3, nil, Full)
	var joined []Case
	for i := 1; i <= 7; i++ {
		shard := p.Shard(i, 7)
		if joined = append(joined, shard...); len(shard) < 17 || len(shard) > 18 {
			t.Errorf("shard %d has %d of 125 cases", i, len(shard))
		}
	}
	if !slices.EqualFunc(joined, p.Cases, func(a, b Case) bool { return a.ID() == b.ID() }) {
		t.Error("the shards are not the plan")
	}
	if p.Digest() != mustPlan(t, 3, nil, Full).Digest() || p.Digest() == mustPlan(t, 3, nil, Standard).Digest() {
		t.Error("the digest does not follow the plan")
	}
}
