import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Flink's configuration, the catalog's properties and the choice of sink: our defaults, then the team's. */
record Settings(Map<String, String> flink, Map<String, String> catalog, String sink) {
  static final int SLOTS = 32;

  private static final String CATALOG = "catalog.";
  private static final List<String> SINKS = List.of("FlinkSink", "IcebergSink", "DynamicIcebergSink");

  static Settings read() throws IOException {
    Map<String, String> flink = new HashMap<>(Map.ofEntries(
        Map.entry("taskmanager.memory.managed.size", "512m"),
        Map.entry("classloader.check-leaked-classloader", "false"),
        Map.entry("execution.target", "icetrial"),
        Map.entry("parallelism.default", "1"),
        Map.entry("jobmanager.scheduler", "Default"),
        Map.entry("execution.batch-shuffle-mode", "ALL_EXCHANGES_PIPELINED"),
        // A restart would send a write again, and hide the failure that we came to see.
        Map.entry("restart-strategy.type", "disable"),
        Map.entry("table.local-time-zone", "UTC"),
        Map.entry("table.exec.iceberg.infer-source-parallelism", "false")));
    // The store's keys come from the environment.
    Map<String, String> catalog = new HashMap<>(Map.of(
        "uri", System.getenv("ICETRIAL_CATALOG_URI"),
        "rest-metrics-reporting-enabled", "false",
        "io-impl", "org.apache.iceberg.aws.s3.S3FileIO",
        "s3.endpoint", System.getenv("ICETRIAL_S3_ENDPOINT"),
        "s3.path-style-access", "true"));
    String sink = SINKS.get(0);
    for (String line : Files.readAllLines(Path.of(System.getenv("ICETRIAL_SETTINGS")))) {
      String[] pair = line.split("=", 2);
      if (line.isBlank()) {
        continue;
      } else if (pair.length < 2) {
        throw new IllegalArgumentException("a setting is key=value");
      } else if (pair[0].equals("sink")) {
        sink = pair[1];
      } else if (pair[0].startsWith(CATALOG)) {
        catalog.put(pair[0].substring(CATALOG.length()), pair[1]);
      } else {
        flink.put(pair[0], pair[1]);
      }
    }
    if (!SINKS.contains(sink)) {
      throw new IllegalArgumentException("the setting sink is " + sink + ", and must be one of " + SINKS);
    }
    flink.putIfAbsent("table.exec.iceberg.use-v2-sink", String.valueOf(sink.equals("IcebergSink")));
    keepOthersOut(flink);
    return new Settings(flink, catalog, sink);
  }

  /** Comes last, so that the team's settings do not open a port to other users of the machine. */
  private static void keepOthersOut(Map<String, String> flink) {
    for (String key : List.of(
        "rest.bind-address", "rest.address", "jobmanager.bind-host", "taskmanager.bind-host", "taskmanager.host")) {
      flink.put(key, "127.0.0.1");
    }
    flink.put("rest.bind-port", "0");
    flink.put("web.submit.enable", "false");
    flink.put("security.ssl.protocol", "TLSv1.3");
    flink.put("security.ssl.algorithms", "TLS_AES_128_GCM_SHA256");
    flink.put("security.ssl.rest.authentication-enabled", "true");
    for (String side : List.of("security.ssl.internal.", "security.ssl.rest.")) {
      flink.put(side + "enabled", "true");
      List.of("keystore", "truststore").forEach(key -> flink.put(side + key, Path.of("cluster.p12").toAbsolutePath().toString()));
      List.of("keystore-password", "key-password", "truststore-password")
          .forEach(key -> flink.put(side + key, System.getenv("ICETRIAL_TOKEN")));
    }
  }
}
