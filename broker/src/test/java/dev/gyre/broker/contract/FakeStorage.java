package dev.gyre.broker.contract;

import dev.gyre.broker.log.Logs;
import dev.gyre.broker.simulation.FakeLogs;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;
import java.util.List;
import java.util.function.Function;

/** Treats {@link FakeLogs} as a simulated machine does. */
final class FakeStorage implements Storage {
  private final FakeLogs logs = new FakeLogs();

  @Override
  public <T> T call(Function<Logs, T> task) {
    return task.apply(logs);
  }

  @Override
  public void sync() {
    logs.force(logs.written(), Runnable::run);
  }

  @Override
  public void cutPower(double survival) {
    logs.crash((long) (survival * (logs.written() - logs.durable())));
  }

  @Override
  public void stopAndStart() {
    logs.checkpoint();
    cutPower(1);
  }

  @Override
  public void setFull(boolean full) {
    logs.setFull(full);
  }

  @Override
  public void setSpare(long bytes) {
    logs.setSpare(bytes);
  }

  @Override
  public List<RecordBatch> read(PartitionRef partition) {
    return logs.read(partition, logs.find(partition).firstOffset(), Long.MAX_VALUE);
  }

  @Override
  public void close() {}
}
