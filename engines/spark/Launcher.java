import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connect.service.SparkConnectService;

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

  static SparkSession start(Properties settings) {
    System.getProperties().putAll(settings);
    SparkSession spark = SparkSession.builder().appName("icetrial").getOrCreate();
    SparkConnectService.start(spark.sparkContext());
    return spark;
  }
}
