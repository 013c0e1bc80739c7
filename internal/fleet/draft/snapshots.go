package draft

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/icetrial/icetrial/harness/table"
	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/fleet/accesslog"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/lists"
	"github.com/icetrial/icetrial/internal/rehearsal"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/vocab"
)

// commits are a table's snapshots that are alike.
type commits struct {
	inventory.Commits
	engine
	table string
	// likely holds the operations that such a snapshot does not tell apart.
	likely  []string
	streams bool
	// runs holds the ids of the queries or applications that made them, with "" for those that give none.
	runs []string
}

func (d *drafter) addCommits(s *rehearsal.Subject) {
	for _, w := range s.Profile.Writers {
		alike, engines := map[string]*commits{}, map[string]engine{}
		for _, snapshot := range w.Commits {
			one := w
			one.Commits = []*lake.Snapshot{snapshot}
			c := &commits{
				Commits: rehearsal.CommitsOf(d.engines, []audit.Writer{one})[0],
				table:   s.Name, likely: likely(snapshot), streams: streams(snapshot),
			}
			run := cmp.Or(
				snapshot.Summary["trino_query_id"], snapshot.Summary["app-id"], snapshot.Summary["spark.app.id"],
			)
			// Only the start of an id tells a platform.
			kind := c.Engine() + " " + strings.TrimRight(run, "0123456789_")
			if _, seen := engines[kind]; !seen {
				engines[kind] = d.engineOf(w, c.Commits, run)
			}
			c.engine = engines[kind]
			key := strings.Join(
				slices.Concat(c.likely, c.Operations, []string{c.reference, strconv.FormatBool(c.streams)}),
				" ",
			)
			if alike[key] == nil {
				alike[key], d.commits = c, append(d.commits, c)
			}
			if len(d.Logs) == 0 {
				run = ""
			}
			if runs := alike[key].runs; len(runs) == 0 || runs[len(runs)-1] != run {
				alike[key].runs, d.runs[run] = append(runs, run), nil
			}
		}
	}
	delete(d.runs, "")
}

func (d *drafter) engineOf(w audit.Writer, c inventory.Commits, appID string) engine {
	if d.service(c.Engines[0]) != nil {
		build := accesslog.Build{Version: w.Version, Library: w.Library, AppID: appID}
		return d.withDefaultsNoted(d.vendorOr(c.Engine(), build, nil))
	}
	for _, name := range c.Engines {
		if d.platforms[name] != nil {
			return engine{reference: name}
		}
	}
	return engine{reference: inventory.UnknownEngine}
}

func likely(s *lake.Snapshot) []string {
	kinds := rehearsal.PossibleWork(s)
	switch {
	case s.Summary["replace-partitions"] == "true":
		return []string{string(table.Overwrite)}
	case kinds[0] == table.Merge:
		return vocab.Names(vocab.With(vocab.RowLevel))
	}
	return vocab.Names(kinds[:1])
}

// streams reports whether a snapshot is a checkpoint of Spark, Flink or Kafka Connect. A batch of Flink's has the
// highest id that there is.
func streams(s *lake.Snapshot) bool {
	checkpoint := s.Summary["flink.max-committed-checkpoint-id"]
	return checkpoint != "" && checkpoint != strconv.Itoa(math.MaxInt64) ||
		s.Summary["spark.sql.streaming.epochId"] != "" || s.Summary["kafka.connect.commit-id"] != ""
}

// settleCommits gives each commit to the client whose run made it, or else to a consumer for its engine.
func (d *drafter) settleCommits() {
	var clients []*consumer
	for _, key := range slices.Sorted(maps.Keys(d.consumers)) {
		clients = append(clients, d.consumers[key])
	}
	for _, c := range d.commits {
		for _, run := range c.runs {
			if client := d.runs[run]; client != nil && client.reference == c.reference {
				client.takeOver(c)
			} else if c.known() {
				d.addWriter(c, clients)
			}
		}
	}
	for _, c := range d.commits {
		if !c.known() &&
			!slices.ContainsFunc(clients, func(client *consumer) bool { return d.mayHaveMade(client, c) }) {
			d.remark("Which engine is the writer %q? List it, or add %q to `retired`.", c.Writer, c.Engines[0])
		}
	}
}

// takeOver adds the work that a client's log has missed, as OpenLineage does a compaction's.
func (c *consumer) takeOver(made *commits) {
	c.streams = c.streams || made.streams
	if !c.declaresAny(made.table, made.Operations) {
		c.add(made.table, made.likely...)
	}
}

func (c *consumer) declaresAny(table string, operations []string) bool {
	return len(lists.Without(operations, c.work[table])) < len(operations)
}

// addWriter leaves out the operations that a client makes already, on the same engine and in the same way.
func (d *drafter) addWriter(c *commits, clients []*consumer) {
	operations := c.likely
	for _, client := range clients {
		if client.reference == c.reference && (client.streams || !c.streams) {
			operations = lists.Without(operations, client.work[c.table])
		}
	}
	if len(operations) > 0 {
		writer := consumer{name: vocab.EngineName(c.reference), engine: c.engine, streams: c.streams}
		d.consumer(c.reference+" "+strconv.FormatBool(c.streams), writer).add(c.table, operations...)
	}
}

// mayHaveMade is for a commit that names no engine that we know. A hosted platform may sign as any library.
func (d *drafter) mayHaveMade(client *consumer, c *commits) bool {
	name := vocab.EngineName(client.reference)
	unsigned := c.Engines[0] == inventory.UnknownEngine && d.platforms[name] != nil
	return client.declaresAny(c.table, c.Operations) && (unsigned || slices.Contains(c.Engines, name))
}
