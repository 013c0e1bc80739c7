import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;

/** Java reads no PEM bundle, so this turns the store's private CA into a trust store. */
final class Trust {
  private Trust() {}

  /** Must run before the first TLS connection. It writes to the working directory. */
  static void install() throws Exception {
    String bundle = System.getenv("ICETRIAL_CA_BUNDLE");
    if (bundle == null || bundle.isEmpty()) {
      return;
    }
    Path defaults = Path.of(System.getProperty("java.home"), "lib", "security", "cacerts");
    KeyStore known = KeyStore.getInstance(defaults.toFile(), (char[]) null);
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    for (String alias : java.util.Collections.list(known.aliases())) {
      store.setCertificateEntry(alias, known.getCertificate(alias));
    }
    try (var in = Files.newInputStream(Path.of(bundle))) {
      for (var certificate : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        store.setCertificateEntry("icetrial-" + store.size(), certificate);
      }
    }
    Path file = Path.of("trust.jks").toAbsolutePath();
    try (var out = Files.newOutputStream(file)) {
      store.store(out, "changeit".toCharArray());
    }
    System.setProperty("javax.net.ssl.trustStore", file.toString());
  }
}
