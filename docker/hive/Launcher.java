import java.io.File;
import java.net.InetSocketAddress;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.events.EventCleanerTask;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Serves Hive's own handler at one address. The metastore's main class would listen on every interface. */
public final class Launcher {
  private Launcher() {}

  public static void main(String[] args) throws Exception {
    Configuration conf = MetastoreConf.newMetastoreConf();
    conf.set("metastore.warehouse.dir", new File("warehouse").getAbsolutePath());
    conf.set("metastore.schema.verification", "false");
    conf.set("datanucleus.schema.autoCreateAll", "true");
    // The defaults name classes of Hive's query engine, which a standalone metastore lacks.
    conf.set("metastore.expression.proxy", DefaultPartitionExpressionProxy.class.getName());
    conf.set("metastore.task.threads.always", EventCleanerTask.class.getName());
    conf.set("fs.s3.impl", Folders.class.getName());
    if (!new File("metastore_db").exists()) {
      TxnDbUtil.prepDb(conf); // The tables of the locks that each commit takes.
    }
    var handler = RetryingHMSHandler.getProxy(conf, new HiveMetaStore.HMSHandler("icetrial", conf, false), false);
    // Tables are made at their first use, which must not be several requests at once.
    handler.get_table_objects_by_name("default", java.util.List.of("none"));
    var address = new InetSocketAddress(System.getenv("ICETRIAL_HOST"), Integer.parseInt(System.getenv("ICETRIAL_PORT")));
    var guard = new Guard(new TSetIpAddressProcessor<>(handler));
    var server = new TThreadPoolServer(new TThreadPoolServer.Args(new TServerSocket(address)).processorFactory(guard));
    System.out.println("icetrial: the metastore is ready");
    server.serve();
  }

  /** All that the metastore does in a store is make each table's folder. A local one saves it 535 MB of S3 client. */
  public static final class Folders extends RawLocalFileSystem {
    private URI uri;

    @Override
    public void initialize(URI name, Configuration conf) throws java.io.IOException {
      uri = name.resolve("/");
      super.initialize(name, conf);
    }

    @Override
    public URI getUri() {
      return uri == null ? super.getUri() : uri;
    }

    @Override
    protected void checkPath(Path path) {}

    @Override
    public File pathToFile(Path path) {
      return new File("folders", path.toUri().getPath());
    }
  }
}
