import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connect.service.SparkConnectService;
import org.apache.spark.sql.connect.service.SparkConnectService$;
import org.sparkproject.connect.grpc.Server;
import org.sparkproject.connect.grpc.netty.NettyServerBuilder;

/** Starts Spark Connect in one JVM, where spark-submit takes two and several system tools. */
public final class Launcher {
  private Launcher() {}

  /** The one argument names a properties file. */
  public static void main(String[] args) throws Exception {
    Trust.install();
    Properties settings = new Properties();
    try (var in = Files.newBufferedReader(Path.of(args[0]))) {
      settings.load(in);
    }
    start(settings);
    System.out.println("icetrial: Spark Connect is ready");
    Thread.currentThread().join();
  }

  static SparkSession start(Properties settings) throws Exception {
    System.getProperties().putAll(settings);
    SparkSession spark = SparkSession.builder().appName("icetrial").getOrCreate();
    SparkConnectService.start(spark.sparkContext());
    if (spark.version().startsWith("3.")) {
      listenOnlyAt(settings.getProperty("spark.connect.grpc.binding.address"));
    }
    return spark;
  }

  /** Spark 3 listens on every interface whatever it is told, so its services move to a server of ours. */
  private static void listenOnlyAt(String host) throws Exception {
    var field = SparkConnectService$.class.getDeclaredField("server");
    field.setAccessible(true);
    Server open = (Server) field.get(SparkConnectService$.MODULE$);
    var ours = NettyServerBuilder.forAddress(new InetSocketAddress(host, open.getPort()))
        .maxInboundMessageSize(128 << 20)
        .intercept(new Guard());
    open.getImmutableServices().forEach(ours::addService);
    open.shutdownNow().awaitTermination();
    field.set(SparkConnectService$.MODULE$, ours.build().start());
  }
}
