package fleet

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/icetrial/icetrial/engines"
	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/catalog/rest"
	"github.com/icetrial/icetrial/internal/fleet/accesslog"
	"github.com/icetrial/icetrial/internal/hosted/platform"
	"github.com/icetrial/icetrial/internal/pipeline"
	"github.com/icetrial/icetrial/internal/prose"
	"github.com/icetrial/icetrial/internal/rehearsal"
	"github.com/icetrial/icetrial/internal/rehearsal/inventory"
	"github.com/icetrial/icetrial/internal/stack/service"
	"github.com/icetrial/icetrial/internal/vocab"
)

// drafted is a consumer that the snapshots or a log show.
type drafted struct {
	name, engine string
	// seenAs says how a log shows it.
	seenAs string
	// work holds its operations on each table.
	work map[string]map[string]bool
}

func (d *drafted) add(table, operation string) {
	if d.work[table] == nil {
		d.work[table] = map[string]bool{vocab.Read: true}
	}
	d.work[table][operation] = true
}

// drafter gathers the consumers of an inventory's tables.
type drafter struct {
	engines   []*service.Service
	platforms platform.Set
	tables    map[string]bool
	// folded gives the table for each name in lower case, which is how Trino logs it.
	folded map[string]string
	// folders gives the table that lies in each BUCKET/FOLDER.
	folders   map[string]string
	consumers map[string]*drafted
	remarks   []string
}

// Draft returns the YAML that completes an inventory file: a consumer for each engine that its tables' snapshots name,
// and for each client in the logs. If only some tables can be read, it returns their draft and an error.
func Draft(ctx context.Context, status io.Writer, file string, logs, enginesDirs []string) (string, error) {
	registry, registryErr := engines.Load(enginesDirs...)
	platforms, platformsErr := engines.Platforms()
	inv, err := inventory.LoadSource(file)
	if err = cmp.Or(registryErr, platformsErr, err); err != nil {
		return "", pipeline.BadInput(err)
	}
	d := &drafter{
		engines:   registry.All(),
		platforms: platforms,
		tables:    map[string]bool{},
		folded:    map[string]string{},
		folders:   map[string]string{},
		consumers: map[string]*drafted{},
	}
	var trouble error
	tables := 0
	err = rehearsal.Survey(ctx, status, inv, d.engines, func(s *rehearsal.Subject) {
		trouble = cmp.Or(trouble, s.Trouble)
		tables++
		d.addTable(s)
	})
	if err != nil || len(d.tables) == 0 {
		return "", cmp.Or(err, trouble)
	}
	for _, log := range logs {
		used, all := 0, 0
		err := accesslog.Read(log, func(a accesslog.Access) {
			if all++; d.addAccess(a) {
				used++
			}
		})
		if err != nil {
			return "", pipeline.BadInput(err)
		}
		d.remark("%s: %d of its %s concern the listed tables.", strconv.Quote(log), used, prose.Count(all, "use"))
	}
	if unread := tables - len(d.tables); unread > 0 {
		const format = "%d of %d tables could not be read, so the draft may lack their consumers: %v"
		return d.yaml(), fmt.Errorf(format, unread, tables, trouble)
	}
	return d.yaml(), nil
}

func (d *drafter) remark(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(d.remarks, text) {
		d.remarks = append(d.remarks, text)
	}
}

func (d *drafter) consumer(key, name, engine, seenAs string) *drafted {
	if d.consumers[key] == nil {
		d.consumers[key] = &drafted{name, engine, seenAs, map[string]map[string]bool{}}
	}
	return d.consumers[key]
}

func (d *drafter) addTable(s *rehearsal.Subject) {
	if s.Unreachable != "" {
		d.remark("%s is left out: %s.", strconv.Quote(s.Name), s.Unreachable)
		return
	}
	d.tables[s.Name], d.folded[strings.ToLower(s.Name)] = true, s.Name
	for _, folder := range s.Folders() {
		_, place, _ := strings.Cut(folder, "://")
		d.folders[strings.Trim(place, "/")] = s.Name
	}
	for _, c := range s.Commits {
		if name := c.Engines[0]; !d.canStart(name) && d.platforms[name] == nil {
			d.remark("Which engine is the writer %q? List it, or add %q to `retired`.", c.Writer, name)
		} else {
			d.consumer(c.Engine(), c.Engines[0], c.Engine(), "").add(s.Name, c.Operations[0])
		}
	}
}

func (d *drafter) canStart(engine string) bool {
	return slices.ContainsFunc(d.engines, func(e *service.Service) bool { return e.Name == engine })
}

// addAccess reports whether the access concerns one of the tables.
func (d *drafter) addAccess(a accesslog.Access) bool {
	table := d.tableOf(a)
	if table == "" || strings.Contains(a.Agent, "icetrial/") {
		return table != ""
	}
	engine := d.place(a.Agent)
	seenAs := fmt.Sprintf("%s, with %s", strconv.Quote(a.Principal), strconv.Quote(prose.FirstLine(a.Agent, 200)))
	key := a.Principal + "\n" + engine
	if engine == inventory.UnknownEngine {
		// An SDK's agent varies from call to call after its first word.
		product, _, _ := strings.Cut(a.Agent, " ")
		key += product
	}
	name := strings.Trim(notInName.ReplaceAllString(strings.ToLower(path.Base(a.Principal)), "-"), "-")
	d.consumer(key, cmp.Or(name, "client"), engine, seenAs).add(table, a.Operation)
	return true
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

func (d *drafter) tableOf(a accesslog.Access) string {
	if a.Table != nil {
		name := rest.Join(a.Table)
		if d.tables[name] {
			return name
		}
		return d.folded[strings.ToLower(name)]
	}
	for folder := a.Bucket + "/" + a.Key; strings.Contains(folder, "/"); {
		if folder = folder[:strings.LastIndex(folder, "/")]; d.folders[folder] != "" {
			return d.folders[folder]
		}
	}
	return ""
}

var agentWord = regexp.MustCompile(`(?i)([a-z][a-z_-]*[a-z])(?:[/ #]v?(\d+(?:\.\d+)*))?`)

// place names the engine that a user agent points to. A hosted platform outranks the engine that it is built on.
// An agent that names no engine, or several, is unknown.
func (d *drafter) place(agent string) string {
	hosted, runnable := map[string]string{}, map[string]string{}
	for _, word := range agentWord.FindAllStringSubmatch(agent, -1) {
		name := strings.ToLower(word[1])
		if d.canStart(name) {
			_, reference := rehearsal.EngineOf(d.engines, audit.Writer{Name: name, Version: word[2]})
			runnable[name] = max(runnable[name], reference)
		} else if d.platforms[name] != nil {
			hosted[name] = name
		}
	}
	for _, found := range []map[string]string{hosted, runnable} {
		if len(found) > 1 {
			break
		}
		for reference := range maps.Values(found) {
			return reference
		}
	}
	return inventory.UnknownEngine
}

func (d *drafter) yaml() string {
	var entries, writers []string
	taken := map[string]int{}
	for _, key := range slices.Sorted(maps.Keys(d.consumers)) {
		c := d.consumers[key]
		// A consumer does the same on all of its tables, so one that differs becomes several.
		tablesOf := map[string][]string{}
		for _, table := range slices.Sorted(maps.Keys(c.work)) {
			does := slices.DeleteFunc(
				slices.Clone(vocab.Declarable),
				func(operation string) bool { return !c.work[table][operation] },
			)
			tablesOf[strings.Join(does, ", ")] = append(tablesOf[strings.Join(does, ", ")], strconv.Quote(table))
		}
		for _, does := range slices.Sorted(maps.Keys(tablesOf)) {
			taken[c.name]++
			name := fmt.Sprint(c.name, "-", taken[c.name])
			entry := fmt.Sprintf("  - {name: %s, engine: %s, does: [%s]", name, c.engine, does)
			if len(tablesOf[does]) < len(d.tables) {
				entry += ", tables: [" + strings.Join(tablesOf[does], ", ") + "]"
			}
			entries = append(entries, strings.TrimSuffix(entry+"}  # "+c.seenAs, "  # "))
			if does != vocab.Read && c.engine != inventory.UnknownEngine {
				writers = append(writers, name)
			}
		}
	}
	lines := []string{
		"", "# A draft. Snapshots show no reader and no expiry, a log shows only its own days, and neither tells every",
		"# operation from the others. Correct each consumer, add those that are missing, and name each unknown engine.",
		"needs: []  # why v3: " + strings.Join(vocab.Needs, ", "),
	}
	if len(writers) > 0 {
		lines = append(lines, "upgrade-by: "+writers[0])
	}
	lines = append(append(lines, "consumers:"), entries...)
	for _, remark := range slices.Sorted(slices.Values(d.remarks)) {
		lines = append(lines, "  # "+remark)
	}
	return strings.Join(lines, "\n") + "\n"
}
