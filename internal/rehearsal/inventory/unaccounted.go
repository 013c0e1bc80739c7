package inventory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/vocab"
)

// Commits are a table's retained snapshots of one kind, by one writer.
type Commits struct {
	// Writer is the writer in its own words.
	Writer string `json:"writer"`
	// Engines holds the engines or platforms that it may be. The first is UnknownEngine if it gave no name.
	Engines []string `json:"engines"`
	// Version is as --engine takes it, or empty if the writer gave none.
	Version string `json:"version,omitempty"`
	// Vendor is the word that follows the numbers of a vendor's version, as in 3.5.6-amzn-1.
	Vendor string `json:"vendor,omitempty"`
	// Operations are those that can make such a snapshot, the likeliest first.
	Operations []string `json:"operations"`
	Count      int      `json:"count"`
	// Sequence and TimestampMS are the highest among the snapshots.
	Sequence    int64 `json:"sequence"`
	TimestampMS int64 `json:"timestamp_ms"`
}

// Engine spells the writer's engine as a consumer's is spelt.
func (c Commits) Engine() string { return strings.TrimSuffix(c.Engines[0]+"@"+c.Version, "@") }

// ID is the same for the same engine, version and kind of commit.
func (c Commits) ID() string { return c.Engine() + ":" + c.Operations[0] }

// String says who committed what, as in "2 commits by trino@483, likely from delete".
func (c Commits) String() string {
	who := c.Engine()
	if c.Vendor != "" {
		who = fmt.Sprintf("a vendor's build of %s (%s)", who, c.Vendor)
	}
	if c.Engines[0] == UnknownEngine {
		who = fmt.Sprintf("an unknown engine (%s)", c.Writer)
	}
	return fmt.Sprintf("%s by %s, likely from %s", prose.Count(c.Count, "commit"), who, c.Operations[0])
}

// After reports whether one of the commits is later than all of those in earlier.
func (c Commits) After(earlier []Commits) bool {
	var sequence, timestamp int64
	for _, e := range earlier {
		sequence, timestamp = max(sequence, e.Sequence), max(timestamp, e.TimestampMS)
	}
	return c.Sequence > sequence || c.TimestampMS > timestamp
}

// Unaccounted returns the past commits that no consumer can have made and that `retired` does not cover. Each rules GO
// out. The inventory must be narrowed to the table with For.
func (inv *Inventory) Unaccounted(all []Commits) []Commits {
	return slices.DeleteFunc(inv.Unlisted(all), func(c Commits) bool {
		return slices.ContainsFunc(inv.Retired, c.mayBeBy)
	})
}

// Unlisted returns the commits that no consumer can have made. It is for new commits, which `retired` never covers.
func (inv *Inventory) Unlisted(all []Commits) []Commits {
	consumers := slices.Concat(inv.Everyone(), inv.Unknown)
	return slices.DeleteFunc(slices.Clone(all), func(c Commits) bool {
		return slices.ContainsFunc(consumers, func(consumer Consumer) bool {
			// What passes on the open-source release shows nothing of a vendor's build.
			sameBuild := strings.Contains(consumer.Engine, c.Vendor) || vocab.Label(consumer.Engine) != ""
			return (consumer.Unforeseen || slices.ContainsFunc(c.Operations, consumer.Declares)) &&
				(sameBuild && c.mayBeBy(consumer.Engine) || slices.ContainsFunc(consumer.SignsAs, c.mayBeBy))
		})
	})
}

// mayBeBy holds the writer against NAME[@VERSION]. A part of the version that either side lacks is not compared.
func (c Commits) mayBeBy(engine string) bool {
	name, version, _ := strings.Cut(engine, "@")
	signed, listed := strings.Split(c.Version, "+"), strings.Split(version, "+")
	for i := range min(len(signed), len(listed)) {
		// A signature's version is known by its numbers alone, without a vendor's suffix.
		numbers, _, _ := strings.Cut(listed[i], "-")
		if signed[i] != "" && numbers != "" && vocab.CompareVersions(signed[i], numbers) != 0 {
			return false
		}
	}
	return slices.Contains(c.Engines, name)
}
