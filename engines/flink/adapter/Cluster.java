import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.client.deployment.executors.PipelineExecutorUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.core.execution.PipelineExecutorServiceLoader;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkCatalog;

/** One Flink cluster for all jobs, where Flink's local mode would start another for each. */
final class Cluster implements PipelineExecutorServiceLoader, PipelineExecutorFactory {
  static final String CATALOG = "iceberg";

  final Settings settings;
  final MiniCluster flink;
  final CatalogLoader loader;
  private final Map<Boolean, FlinkCatalog> catalogs = new ConcurrentHashMap<>();

  Cluster(Settings settings) throws Exception {
    this.settings = settings;
    loader = CatalogLoader.rest(CATALOG, new org.apache.hadoop.conf.Configuration(false), settings.catalog());
    flink = new MiniCluster(new MiniClusterConfiguration.Builder()
        .setConfiguration(Configuration.fromMap(settings.flink()))
        .setNumSlotsPerTaskManager(Settings.SLOTS)
        .build());
    flink.start();
  }

  /** Runs a call into Flink, and marks what it throws as Flink's. */
  static <T> T ask(Callable<T> call) {
    try {
      return call.call();
    } catch (Exception raised) {
      throw new Protocol.Raised(raised);
    }
  }

  FlinkCatalog catalog(boolean cached) {
    return catalogs.computeIfAbsent(cached, on -> new FlinkCatalog(
        CATALOG, "default", Namespace.empty(), loader, on, CatalogProperties.CACHE_EXPIRATION_INTERVAL_MS_OFF));
  }

  StreamExecutionEnvironment environment(RuntimeExecutionMode mode) {
    Configuration configuration = Configuration.fromMap(settings.flink()).set(ExecutionOptions.RUNTIME_MODE, mode);
    return new StreamExecutionEnvironment(this, configuration, getClass().getClassLoader());
  }

  /** A table environment is not safe for two threads, so each call has its own. */
  StreamTableEnvironment session(StreamExecutionEnvironment environment, boolean cached) {
    var session = StreamTableEnvironment.create(environment,
        EnvironmentSettings.newInstance().withConfiguration(Configuration.fromMap(settings.flink())).inBatchMode().build());
    session.registerCatalog(CATALOG, catalog(cached));
    return session;
  }

  @Override
  public PipelineExecutor getExecutor(Configuration ignored) {
    return (pipeline, configuration, classes) -> flink.submitJob(PipelineExecutorUtils.getJobGraph(pipeline, configuration, classes))
        .thenApply(job -> new MiniClusterJobClient(job.getJobID(), flink, classes, MiniClusterJobClient.JobFinalizationBehavior.NOTHING));
  }

  @Override
  public PipelineExecutorFactory getExecutorFactory(Configuration configuration) {
    return this;
  }

  @Override
  public Stream<String> getExecutorNames() {
    return Stream.of(getName());
  }

  @Override
  public String getName() {
    return "icetrial";
  }

  @Override
  public boolean isCompatibleWith(Configuration configuration) {
    return true;
  }
}
