import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.spark.sql.SparkSession;

/** Runs typical statements on a local table, so that the class archive holds what they load. */
public final class Warmup {
  private static final List<String> STATEMENTS = List.of(
      "CREATE TABLE w.s.t (id bigint, s string, d decimal(9, 2), at timestamp) USING iceberg PARTITIONED BY (s)"
          + " TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'write.merge.mode' = 'merge-on-read')",
      "INSERT INTO w.s.t SELECT id, 'a', 1.5, now() FROM range(9)",
      "DELETE FROM w.s.t WHERE id = 1",
      "ALTER TABLE w.s.t SET TBLPROPERTIES ('format-version' = '3')",
      "UPDATE w.s.t SET d = 2 WHERE id IN (2, 3)",
      "MERGE INTO w.s.t t USING (VALUES 4, 40) AS s (id) ON t.id = s.id"
          + " WHEN MATCHED THEN UPDATE SET d = 3 WHEN NOT MATCHED THEN INSERT (id, s, d, at) VALUES (s.id, 'b', 1, null)",
      "SELECT to_json(struct(*)) FROM w.s.t WHERE id > 2",
      "SELECT count(*) FROM w.s.t",
      "CALL w.system.rewrite_data_files(table => 's.t', options => map('rewrite-all', 'true'))",
      "CALL w.system.expire_snapshots(table => 's.t', older_than => TIMESTAMP '9999-01-01 00:00:00')");

  private Warmup() {}

  public static void main(String[] args) throws Exception {
    Properties settings = new Properties();
    settings.put("spark.master", "local[1]");
    settings.put("spark.ui.enabled", "false");
    settings.put("spark.driver.host", "127.0.0.1");
    settings.put("spark.connect.grpc.binding.address", "127.0.0.1");
    settings.put("spark.connect.grpc.binding.port", "0");
    settings.put("spark.connect.grpc.interceptor.classes", "Guard");
    settings.put("spark.authenticate", "true");
    settings.put("spark.sql.shuffle.partitions", "1");
    settings.put("spark.sql.extensions", "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions");
    settings.put("spark.sql.catalog.w", "org.apache.iceberg.spark.SparkCatalog");
    settings.put("spark.sql.catalog.w.type", "hadoop");
    settings.put("spark.sql.catalog.w.warehouse", Path.of("warehouse").toAbsolutePath().toString());
    SparkSession spark = Launcher.start(settings);
    for (String sql : STATEMENTS) {
      try {
        spark.sql(sql).collectAsList();
      } catch (Exception refusal) {
        System.out.println(refusal); // An older version may refuse a statement.
      }
    }
    System.exit(0);
  }
}
