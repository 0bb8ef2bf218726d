package dev.gyre.cli.bench;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/** One partition in memory, which a test can tamper with. */
final class MemoryDriver implements Driver {
  record Stored(byte[] key, byte[] value) {}

  final List<Stored> log = new CopyOnWriteArrayList<>();
  volatile IntConsumer beforeSend = offset -> {};
  volatile Executor completions = Runnable::run;
  volatile Throwable outcome;

  @Override
  public void createTopic(String topic, int partitions, int replicas) {}

  @Override
  public void deleteTopic(String topic) {}

  @Override
  public List<Long> endOffsets(String topic) {
    return List.of((long) log.size());
  }

  @Override
  public Sender sender(String topic, Acks acks) {
    return new Sender() {
      @Override
      public void send(byte[] key, byte[] value) {
        send(key, value, () -> {});
      }

      @Override
      public void send(byte[] key, byte[] value, Runnable done) {
        beforeSend.accept(log.size());
        log.add(new Stored(key.clone(), value.clone()));
        completions.execute(
            () -> {
              done.run();
              acks.add(outcome);
            });
      }

      @Override
      public void flush() {}

      @Override
      public void close() {}
    };
  }

  @Override
  public Receiver receiver(String topic, List<Long> from) {
    return new Receiver() {
      int next = from.get(0).intValue();

      @Override
      public void poll(Duration timeout, Sink sink) {
        if (next == log.size()) {
          LockSupport.parkNanos(100_000);
        }
        for (; next < log.size(); next++) {
          sink.accept(log.get(next).key(), log.get(next).value());
        }
      }

      @Override
      public void rewind() {
        next = from.get(0).intValue();
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void close() {}
}
