import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.table.data.RowData;

/** A source that never ends, and emits the rows that it is offered. */
final class Feed implements SourceFunction<RowData> {
  private record Batch(List<RowData> rows, CompletableFuture<Void> emitted) {}

  // The job runs a serialised copy of this object, in the same JVM.
  private static final Map<UUID, BlockingQueue<Batch>> QUEUES = new ConcurrentHashMap<>();

  private final UUID id = UUID.randomUUID();
  private volatile boolean cancelled;

  private BlockingQueue<Batch> queue() {
    return QUEUES.computeIfAbsent(id, key -> new LinkedBlockingQueue<>());
  }

  /** The result completes once the rows are emitted, all of them between the same two checkpoints. */
  CompletableFuture<Void> offer(List<RowData> rows) {
    var batch = new Batch(rows, new CompletableFuture<>());
    queue().add(batch);
    return batch.emitted();
  }

  @Override
  public void run(SourceContext<RowData> context) throws InterruptedException {
    try {
      while (!cancelled) {
        Batch batch = queue().poll(1, TimeUnit.SECONDS);
        if (batch != null) {
          synchronized (context.getCheckpointLock()) {
            batch.rows().forEach(context::collect);
          }
          batch.emitted().complete(null);
        }
      }
    } finally {
      QUEUES.remove(id);
    }
  }

  @Override
  public void cancel() {
    cancelled = true;
  }
}
