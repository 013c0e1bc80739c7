package verdict

import "strings"

// Action is one thing for somebody to do, and what it unblocks. No answer rests on it.
type Action struct {
	Fix
	Tables []string `json:"tables"`
	// Reasons words each cause once. Items holds the ids of the items that the action removes from its tables.
	Reasons []string `json:"reasons"`
	Items   []string `json:"items"`
	// Likely is set if the reasons are only predicted, so that a rehearsal may rule them out.
	Likely bool `json:"likely,omitempty"`
	// Unblocks names the tables that need no other action. The rest also need some of the actions in With, which
	// counts from 1.
	Unblocks []string `json:"unblocks"`
	With     []int    `json:"with,omitempty"`
	// Or holds the other fixes that remove all the same items.
	Or []Fix `json:"or,omitempty"`
}

// Fix is one way to remove an item.
type Fix struct {
	// Do is an instruction, in one or two sentences.
	Do    string `json:"do"`
	Owner string `json:"owner"`
	// Consumer is the job that has to change, if one does.
	Consumer string `json:"consumer,omitempty"`
	// Edits bring the inventory in line with it.
	Edits []Edit `json:"edits,omitempty"`
}

// Edit is a change to one key of the inventory.
type Edit struct {
	Op EditOp `json:"op"`
	// The key is in the entry of Consumer, or else Under a path such as source.catalog, or else at the top.
	Consumer string `json:"consumer,omitempty"`
	Under    string `json:"under,omitempty"`
	Key      string `json:"key"`
	// Values are YAML. A word in capitals, such as NAME, is for the user to fill in.
	Values []string `json:"values"`
}

// EditOp says what an edit does to its key.
type EditOp string

// Set replaces the key's value. Add and Remove change the entries of its list.
const (
	Set    EditOp = "set"
	Add    EditOp = "add"
	Remove EditOp = "remove"
)

// Line spells the edit as YAML.
func (e Edit) Line() string {
	if e.Op == Set {
		return e.Key + ": " + e.Values[0]
	}
	return e.Key + ": [" + strings.Join(e.Values, ", ") + "]"
}
