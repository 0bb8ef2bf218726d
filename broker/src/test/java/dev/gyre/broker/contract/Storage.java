package dev.gyre.broker.contract;

import dev.gyre.broker.log.Logs;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** A broker's logs, and what can befall them. The power can be cut once. */
interface Storage extends AutoCloseable {
  /** Runs the task on the thread that owns the logs, and waits for it. */
  <T> T call(Function<Logs, T> task);

  default void run(Consumer<Logs> task) {
    call(
        logs -> {
          task.accept(logs);
          return true;
        });
  }

  /** Returns once all changes are durable, and the tasks that waited for them have run. */
  void sync();

  /** Starts again. {@code survival} is the share of what was not synced that reached the disk. */
  void cutPower(double survival) throws Exception;

  void stopAndStart() throws Exception;

  void setFull(boolean full);

  /** From now on the disk has this much for moves, less what logs come to take. */
  void setSpare(long bytes);

  /** Every batch of a log. */
  List<RecordBatch> read(PartitionRef partition);

  @Override
  void close() throws IOException;
}
