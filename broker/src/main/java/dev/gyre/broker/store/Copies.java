package dev.gyre.broker.store;

import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.ProducerQuota;
import dev.gyre.protocol.message.PartitionRef;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The copies of partitions in a directory. The appender thread changes it, and any may look. */
final class Copies {
  private final Path partitions;
  private final int blockBytes;
  private final ProducerQuota quota;
  private final Map<PartitionRef, PartitionLog> logs = new ConcurrentHashMap<>();

  /** Copies whose files go once a checkpoint has recorded that. */
  private final List<CopyName> dropped = new ArrayList<>();

  Copies(Path partitions, int blockBytes, int maxProducerStates) {
    this.partitions = partitions;
    this.blockBytes = blockBytes;
    this.quota = new ProducerQuota(maxProducerStates);
  }

  Collection<PartitionLog> all() {
    return logs.values();
  }

  @Nullable PartitionLog find(PartitionRef partition) {
    return logs.get(partition);
  }

  PartitionLog add(CopyName name) {
    var log = new PartitionLog(name, partitions, blockBytes, quota);
    if (logs.putIfAbsent(name.partition(), log) != null) {
      throw new IllegalStateException("There is a copy of " + name + " already");
    }
    return log;
  }

  void drop(CopyName name) {
    PartitionLog log = logs.get(name.partition());
    if (log != null && log.name().equals(name)) {
      logs.remove(name.partition());
      log.abandon();
    }
    dropped.add(name);
  }

  List<CopyName> takeDropped() {
    List<CopyName> taken = List.copyOf(dropped);
    dropped.clear();
    return taken;
  }
}
