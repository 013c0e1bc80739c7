import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.core.JsonProcessingException;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.DeserializationFeature;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.PropertyNamingStrategies;
import org.apache.iceberg.IcebergBuild;

/** Serves the adapter protocol. */
public final class Server {
  static final ObjectMapper JSON = new ObjectMapper()
      .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
      .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private final Engine engine;
  private final byte[] authorization;

  private Server(Engine engine, String token) {
    this.engine = engine;
    this.authorization = ("Bearer " + token).getBytes(StandardCharsets.UTF_8);
  }

  public static void main(String[] args) {
    try {
      Trust.install();
      String token = System.getenv().getOrDefault("ICETRIAL_TOKEN", "");
      if (token.isEmpty()) {
        throw new IllegalStateException("ICETRIAL_TOKEN is not set");
      }
      var server = new Server(new Engine(new Cluster(Settings.read())), token);
      var http = HttpServer.create(
          new InetSocketAddress(System.getenv("ICETRIAL_HOST"), Integer.parseInt(System.getenv("ICETRIAL_PORT"))), 0);
      // One call must not wait for another: a race holds a commit back while the next is made.
      http.setExecutor(Executors.newCachedThreadPool());
      http.createContext("/", server::handle);
      http.start();
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1); // Flink's threads would keep the JVM alive.
    }
  }

  private void handle(HttpExchange exchange) throws IOException {
    String offered = exchange.getRequestHeaders().getFirst("Authorization");
    if (offered == null || !MessageDigest.isEqual(authorization, offered.getBytes(StandardCharsets.UTF_8))) {
      reply(exchange, 401, "the bearer token is missing or wrong");
      return;
    }
    switch (exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath()) {
      case "GET /v1/info" -> reply(exchange, 200, Map.of(
          "protocol", 1, "engine", "flink", "version", EnvironmentInformation.getVersion() + "+" + IcebergBuild.version(),
          "can", Engine.ABILITIES, "lacks", Engine.LACKS));
      case "POST /v1/write" -> call(exchange, true);
      case "POST /v1/read" -> call(exchange, false);
      default -> reply(exchange, 404, "there is no such call");
    }
  }

  private void call(HttpExchange exchange, boolean write) throws IOException {
    Protocol.Request request;
    try {
      request = JSON.readValue(exchange.getRequestBody(), Protocol.Request.class);
    } catch (JsonProcessingException malformed) {
      reply(exchange, 400, malformed.getOriginalMessage());
      return;
    }
    if (request == null || request.table() == null || (write ? request.op() : request.query()) == null) {
      reply(exchange, 400, "the request needs table and " + (write ? "op" : "query"));
      return;
    }
    List<String> said = new ArrayList<>();
    Map<String, Object> answer = new HashMap<>(Map.of("status", "ok"));
    try {
      if (write) {
        engine.write(request.table(), request.op(), said);
      } else {
        answer.put("rows", engine.read(request.table(), request.query(), said));
      }
    } catch (Throwable failure) {
      answer.putAll(Blame.of(failure));
    }
    answer.put("statement", String.join(";\n", said));
    reply(exchange, 200, answer);
  }

  private static void reply(HttpExchange exchange, int status, Object body) throws IOException {
    try (exchange) {
      byte[] bytes = JSON.writeValueAsBytes(body);
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(status, bytes.length);
      exchange.getResponseBody().write(bytes);
    }
  }
}
