package dev.gyre.broker.store;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.log.OpenWriters;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.ProducerQuota;
import dev.gyre.broker.log.RecentWrites;
import dev.gyre.protocol.message.PartitionRef;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The copies of partitions in a directory. The appender thread changes it, and any may look. */
final class Copies {
  private final Path partitions;
  private final OpenWriters writers;
  private final RecentWrites recentWrites = new RecentWrites();
  private final ProducerQuota quota;
  private final Map<PartitionRef, PartitionLog> logs = new ConcurrentHashMap<>();

  /** Copies whose files the next checkpoint deletes. */
  private final List<CopyName> dropped = new ArrayList<>();

  Copies(Path partitions, OpenWriters writers, int maxProducerStates) {
    this.partitions = partitions;
    this.writers = writers;
    this.quota = new ProducerQuota(maxProducerStates);
  }

  Collection<PartitionLog> all() {
    return logs.values();
  }

  @Nullable PartitionLog find(PartitionRef partition) {
    return logs.get(partition);
  }

  PartitionLog add(CopyName name) {
    var log = new PartitionLog(name, partitions, writers, recentWrites, quota);
    if (logs.putIfAbsent(name.partition(), log) != null) {
      throw new IllegalStateException("There is a copy of " + name + " already");
    }
    return log;
  }

  /** The same for a name that was read from a file. */
  PartitionLog addStored(CopyName name) throws IOException {
    if (logs.containsKey(name.partition())) {
      throw new IOException("The directory lists two copies of " + name);
    }
    return add(name);
  }

  void drop(CopyName name) {
    requireNonNull(logs.remove(name.partition())).abandon();
    dropped.add(name);
  }

  /**
   * Frees what has not been used for a while: producers' state, descriptors, mappings and empty
   * directories.
   */
  void tidy(long nowNanos, Duration idleTime) {
    all().forEach(log -> log.state().expireProducers(nowNanos));
    all().forEach(PartitionLog::removeEmptyDirectory);
    writers.closeUnusedSince(nowNanos - idleTime.toNanos());
  }

  List<CopyName> takeDropped() {
    List<CopyName> taken = List.copyOf(dropped);
    dropped.clear();
    return taken;
  }
}
