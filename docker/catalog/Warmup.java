import com.sun.net.httpserver.HttpServer;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;

/** Creates a table in a stand-in for the store, so that the class archive holds what that loads. */
public final class Warmup {
  private Warmup() {}

  public static void main(String[] args) throws Exception {
    var store = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    // The catalog reads back the metadata file that it has written, and would retry for 90 seconds if that were missing.
    var files = new HashMap<String, byte[]>();
    store.createContext("/", exchange -> {
      String path = exchange.getRequestURI().getPath();
      String body = new String(exchange.getRequestBody().readAllBytes());
      byte[] file = files.get(path);
      if (exchange.getRequestMethod().equals("PUT")) {
        // The client wraps the JSON in a signed chunk.
        files.put(path, body.substring(body.indexOf('{'), body.lastIndexOf('}') + 1).getBytes());
        exchange.sendResponseHeaders(200, -1);
      } else if (file != null && exchange.getRequestMethod().equals("GET")) {
        exchange.sendResponseHeaders(200, file.length);
        exchange.getResponseBody().write(file);
      } else {
        exchange.sendResponseHeaders(404, -1);
      }
      exchange.close();
    });
    store.start();
    Map.of("aws.region", "us-east-1", "aws.accessKeyId", "unused", "aws.secretAccessKey", "unused")
        .forEach(System::setProperty);
    URI catalog = Launcher.start(Map.of("ICETRIAL_HOST", "127.0.0.1", "ICETRIAL_PORT", "0", "ICETRIAL_VERSION", "warm-up",
        "ICETRIAL_WAREHOUSE", "s3://warm-up", "ICETRIAL_S3_ENDPOINT", "http://127.0.0.1:" + store.getAddress().getPort()))
        .getURI();
    post(catalog.resolve("/v1/namespaces"), "{'namespace':['s']}");
    post(catalog.resolve("/v1/namespaces/s/tables"),
        "{'name':'t','schema':{'type':'struct','fields':[{'id':1,'name':'id','type':'long','required':false}]}}");
    System.exit(0);
  }

  private static void post(URI address, String body) throws Exception {
    var request = (HttpURLConnection) address.toURL().openConnection(Proxy.NO_PROXY);
    request.setDoOutput(true);
    request.setRequestProperty("Content-Type", "application/json");
    request.getOutputStream().write(body.replace('\'', '"').getBytes());
    request.getInputStream().close(); // It throws on an error, which the install then reports.
  }
}
