import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs typical statements on a local table, so that the class archive holds what they load. */
public final class Warmup {
  private static final Pattern NEXT = Pattern.compile("\"nextUri\":\"([^\"]+)\"");

  /** The only user that the server takes, so that nobody else on the machine can use it meanwhile. */
  private static final String USER = UUID.randomUUID().toString();

  private static final List<String> STATEMENTS = List.of(
      "CREATE SCHEMA w.s WITH (location = 'local:///s')",
      "CREATE TABLE w.s.t (id bigint, s varchar, d decimal(9, 2), at timestamp(6) with time zone)"
          + " WITH (partitioning = ARRAY['s'])",
      "INSERT INTO w.s.t SELECT n, 'a', 1.5, now() FROM UNNEST(sequence(1, 9)) AS _ (n)",
      "DELETE FROM w.s.t WHERE id = 1",
      "ALTER TABLE w.s.t SET PROPERTIES format_version = 3",
      "UPDATE w.s.t SET d = 2 WHERE id IN (2, 3)",
      "MERGE INTO w.s.t t USING (VALUES 4, 40) AS s (id) ON t.id = s.id"
          + " WHEN MATCHED THEN UPDATE SET d = 3 WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id)",
      "SELECT * FROM w.s.t WHERE id > 2",
      "SELECT count(*) FROM w.s.t",
      "ALTER TABLE w.s.t EXECUTE optimize");

  private Warmup() {}

  public static void main(String[] args) throws Exception {
    int port;
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    configure(port, args[0]);
    Launcher.main(args);
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    for (String sql : STATEMENTS) {
      var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/v1/statement"))
          .POST(HttpRequest.BodyPublishers.ofString(sql));
      while (true) {
        String page = client.send(request.header("X-Trino-User", USER).build(),
            HttpResponse.BodyHandlers.ofString()).body();
        Matcher next = NEXT.matcher(page);
        if (!next.find()) {
          System.out.println(page);
          break;
        }
        request = HttpRequest.newBuilder(URI.create(next.group(1)));
      }
    }
    System.exit(0);
  }

  private static void configure(int port, String plugins) throws Exception {
    Files.createDirectories(Path.of("etc/catalog"));
    Files.createDirectories(Path.of("data"));
    Files.createSymbolicLink(Path.of("plugin"), Path.of(plugins));
    Files.writeString(Path.of("etc/log.properties"), "io.airlift.bootstrap.Bootstrap=WARN\n");
    Files.writeString(Path.of("etc/config.properties"), """
        node.environment=warmup
        node.internal-address=127.0.0.1
        node.bind-ip=127.0.0.1
        http-server.http.port=%1$d
        http-server.log.enabled=false
        discovery.uri=http://127.0.0.1:%1$d
        plugin.dir=plugin
        http-server.authentication.insecure.user-mapping.pattern=(%2$s)
        internal-communication.shared-secret=%2$s
        web-ui.enabled=false
        """.formatted(port, USER));
    // The S3 client is built, which loads its classes, but never used.
    Files.writeString(Path.of("etc/catalog/w.properties"), """
        connector.name=iceberg
        iceberg.catalog.type=testing_file_metastore
        hive.metastore.catalog.dir=local:///metastore
        fs.native-local.enabled=true
        local.location=%s
        fs.native-s3.enabled=true
        s3.region=us-east-1
        s3.aws-access-key=unused
        s3.aws-secret-key=unused
        """.formatted(Path.of("data").toAbsolutePath()));
  }
}
