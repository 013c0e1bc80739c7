package rehearsal

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/icetrial/icetrial/internal/audit"
	"github.com/icetrial/icetrial/internal/lake"
	"github.com/icetrial/icetrial/internal/pipeline"
)

func TestCommitsAreAccountedForByEngineVersionAndKind(t *testing.T) {
	// commit takes the operation, and then the keys that the summary counts or has.
	commit := func(w audit.Writer, summary string) audit.Writer {
		words := strings.Fields(summary)
		s := &lake.Snapshot{Summary: map[string]string{"operation": words[0], "total-data-files": "9"}}
		for _, key := range words[1:] {
			s.Summary[key] = "1"
		}
		if w.Version != "" {
			s.Summary["engine-name"] = w.Name
		}
		w.Commits = []*lake.Snapshot{s}
		return w
	}
	const insert = "append added-data-files"
	spark := audit.Writer{Name: "spark", Version: "4.1.2", Library: "Apache Iceberg 1.12.0 (commit abc)"}
	java, unsigned := audit.Writer{Name: "Apache Iceberg 1.5.0"}, audit.Writer{Name: "unnamed"}
	emr := audit.Writer{Name: "spark", Version: "3.5.5-amzn-1", Library: "Apache Iceberg 1.10.1-amzn-0"}
	hive := audit.Writer{Name: "Hive", Version: "4.0.1"}
	for _, c := range []struct {
		writer                  audit.Writer
		consumer, retired, want string
	}{
		{commit(spark, insert), "spark, does: [insert]", "", ""},
		{commit(spark, insert), "spark@4.1.2, does: [merge]", "", ""},
		{commit(spark, insert), "spark, does: [read]", "", "spark@4.1.2+1.12.0:insert"},
		{commit(spark, insert), "spark, does: [insert], tables: [other.json]", "", "spark@4.1.2+1.12.0:insert"},
		{commit(spark, insert), "spark@3.5.5, does: [insert]", "", "spark@4.1.2+1.12.0:insert"},
		{commit(spark, insert), "spark@4.1.2+1.11.0, does: [insert]", "", "spark@4.1.2+1.12.0:insert"},
		{commit(spark, "delete"), "spark, does: [insert]", "", "spark@4.1.2+1.12.0:delete"},
		{commit(spark, "overwrite added-data-files"), "spark, does: [delete]", "", ""},
		{commit(spark, "replace added-data-files"), "spark, does: [merge]", "", "spark@4.1.2+1.12.0:compact"},
		{commit(spark, "replace"), "spark, does: [compact]", "", "spark@4.1.2+1.12.0:rewrite-manifests"},
		{commit(spark, "replace removed-delete-files"), "spark, does: [compact]", "", ""},
		{commit(spark, "append"), "spark, does: [delete]", "", ""},

		{commit(spark, insert), "trino, does: [insert]", "spark", ""},
		{commit(spark, insert), "trino, does: [insert]", "Spark@4.1.2", ""},
		{commit(spark, insert), "trino, does: [insert]", "spark@3.5.5, unknown", "spark@4.1.2+1.12.0:insert"},

		{commit(spark, insert), "databricks, does: [insert]", "", ""},
		{commit(spark, insert), "emr@7.12, does: [insert]", "", ""},
		{commit(emr, insert), "emr@7.12, does: [insert]", "", ""},
		{commit(emr, insert), "spark@3.5.5+1.10.1, does: [insert]", "", "spark@3.5.5+1.10.1:insert"},
		{commit(emr, insert), "spark, does: [insert]", "spark@3.5.5", ""},
		{commit(spark, insert), "snowflake, does: [insert]", "", "spark@4.1.2+1.12.0:insert"},
		{commit(java, insert), "snowflake, does: [insert]", "", ""},
		{commit(java, insert), "snowflake, does: [read]", "", "unknown:insert"},
		{commit(hive, insert), "snowflake, does: [insert]", "unknown", "hive:insert"},
		{commit(hive, insert), "spark, does: [insert]", "hive", ""},

		{commit(java, insert), "spark, does: [insert]", "", "unknown:insert"},
		{commit(java, insert), "spark, does: [insert]", "unknown", ""},
		{commit(java, insert+" trino_query_id"), "trino@440, does: [insert]", "", ""},
		{commit(java, insert+" trino_query_id"), "snowflake, does: [insert]", "", "trino:insert"},
		{commit(unsigned, "delete"), "pyiceberg, does: [delete]", "", ""},
		{commit(unsigned, "delete"), "spark, does: [delete]", "", "unknown:delete"},
	} {
		dir := t.TempDir()
		text := "source: {}\ntables: [t.json, other.json]\nupgrade-by: job\nretired: [" + c.retired +
			"]\nconsumers: [{name: job, engine: " + c.consumer + "}]"
		must(t, os.WriteFile(filepath.Join(dir, "inventory.yaml"), []byte(text), 0o600))
		team, err := Load(filepath.Join(dir, "inventory.yaml"), pipeline.ServiceChoice{})
		must(t, err)
		inv, all := team.For(team.Tables[0]), CommitsOf(team.Engines(), []audit.Writer{c.writer})
		var got []string
		for _, commits := range inv.Unaccounted(all) {
			got = append(got, commits.ID())
		}
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%v under %s, with %q retired: got %q, want %q", all, c.consumer, c.retired, got, c.want)
		}
		if c.retired != "" && len(inv.Unlisted(all)) != 1 {
			t.Errorf("retiring %s covers new commits", c.retired)
		}
	}
}
