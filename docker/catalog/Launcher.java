import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.net.InetSocketAddress;
import java.security.KeyStore;
import java.security.MessageDigest;
import java.security.cert.CertificateFactory;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.servlet.FilterHolder;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.servlet.ServletHolder;

/**
 * Serves the fixture's servlet. The fixture's own main class listens on every interface, shares
 * its port with any leftover server, asks for no token and logs the store's keys.
 */
public final class Launcher {
  public static void main(String[] args) throws Exception {
    start(System.getenv()).join();
  }

  static Server start(Map<String, String> env) throws Exception {
    if (env.containsKey("ICETRIAL_CA_BUNDLE")) {
      trust(env.get("ICETRIAL_CA_BUNDLE"));
    }
    Map<String, String> properties = new HashMap<>();
    properties.put("catalog-impl", "org.apache.iceberg.jdbc.JdbcCatalog");
    properties.put("uri", "jdbc:sqlite:catalog.db?journal_mode=WAL&synchronous=OFF");
    // SQLite has one writer; with one connection, nobody is ever told that it is busy.
    properties.put("clients", "1");
    properties.put("jdbc.schema-version", "V1");
    properties.put("jdbc.strict-mode", "true");
    properties.put("warehouse", env.get("ICETRIAL_WAREHOUSE"));
    properties.put("io-impl", "org.apache.iceberg.aws.s3.S3FileIO");
    properties.put("s3.endpoint", env.get("ICETRIAL_S3_ENDPOINT"));
    properties.put("s3.path-style-access", "true");

    var catalog = CatalogUtil.buildIcebergCatalog("icetrial", properties, null);
    var context = new ServletContextHandler(ServletContextHandler.NO_SESSIONS);
    context.addServlet(new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(catalog))), "/*");
    // By this a rehearsal knows that a source's catalog is the one that it runs itself.
    Filter introduce = (request, response, next) -> {
      ((HttpServletResponse) response).setHeader("Icetrial-Catalog", env.get("ICETRIAL_VERSION"));
      next.doFilter(request, response);
    };
    context.addFilter(new FilterHolder(introduce), "/*", EnumSet.of(DispatcherType.REQUEST));
    String token = env.getOrDefault("ICETRIAL_TOKEN", "");
    if (!token.isEmpty()) {
      context.addFilter(new FilterHolder(demand(token)), "/*", EnumSet.of(DispatcherType.REQUEST));
    }

    var server = new Server(new InetSocketAddress(env.get("ICETRIAL_HOST"), Integer.parseInt(env.get("ICETRIAL_PORT"))));
    server.setHandler(context);
    try {
      server.start();
    } catch (Exception e) {
      // Jetty's threads would keep a server that cannot listen alive.
      e.printStackTrace();
      System.exit(1);
    }
    return server;
  }

  /** The store is the only server that the catalog calls, so its authorities are all that it needs. */
  private static void trust(String bundle) throws Exception {
    var store = KeyStore.getInstance("JKS");
    store.load(null, null);
    try (var in = new FileInputStream(bundle);
        var out = new FileOutputStream("trust.jks")) {
      for (var certificate : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        store.setCertificateEntry("ca" + store.size(), certificate);
      }
      store.store(out, "changeit".toCharArray());
    }
    System.setProperty("javax.net.ssl.trustStore", "trust.jks");
  }

  private static Filter demand(String token) {
    byte[] wanted = ("Bearer " + token).getBytes(UTF_8);
    return (request, response, next) -> {
      String given = ((HttpServletRequest) request).getHeader("Authorization");
      if (given != null && MessageDigest.isEqual(wanted, given.getBytes(UTF_8))) {
        next.doFilter(request, response);
        return;
      }
      var refusal = (HttpServletResponse) response;
      refusal.setStatus(HttpServletResponse.SC_UNAUTHORIZED);
      refusal.setContentType("application/json");
      refusal.getWriter().print(
          "{\"error\":{\"message\":\"missing or wrong bearer token\",\"type\":\"NotAuthorizedException\",\"code\":401}}");
    };
  }
}
