package dev.gyre.broker.upkeep;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.cluster.Topic;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.replica.DamageReports;
import dev.gyre.broker.replica.Replicas;
import dev.gyre.broker.replica.Workers;
import dev.gyre.broker.replication.Term;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.broker.store.LogStore;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.PartitionRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at every log each second, for retention and for rewriting, on threads of their own. */
public final class Janitor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Janitor.class);
  private static final long RETRY_NANOS = SECONDS.toNanos(10);

  private final LogStore store;
  private final Replicas replicas;
  private final Cluster cluster;
  private final Retention retention = new Retention();

  private final List<ScheduledExecutorService> threads = new ArrayList<>();
  private volatile boolean closed;

  private interface Chore {
    void run(PartitionLog log) throws IOException;
  }

  public Janitor(LogStore store, Replicas replicas, Cluster cluster, DamageReports damage) {
    this.store = store;
    this.replicas = replicas;
    this.cluster = cluster;
    var compactor =
        new Compactor(
            store, damage, replicas::mayPurge, CompactionPass.KEY_BYTES, System::currentTimeMillis);
    start("retention", this::expire, log -> true);
    // A long pass over a user's topic must not let the groups' logs grow, which a new coordinator
    // reads whole.
    start("compaction", log -> rewrite(compactor, log), log -> !isOfGroups(log));
    var ofGroups =
        new Compactor(
            store,
            damage,
            replicas::mayPurge,
            CompactionPass.KEY_BYTES / 8,
            System::currentTimeMillis);
    start("group-compaction", log -> rewrite(ofGroups, log), Janitor::isOfGroups);
  }

  /** Waits for a rewrite that is under way to give up, since it writes to the data directory. */
  @Override
  public void close() throws IOException {
    closed = true;
    threads.forEach(ExecutorService::shutdown);
    Workers.awaitEnd(threads, "retention and compaction");
  }

  private static boolean isOfGroups(PartitionLog log) {
    return log.name().topic().equals(Groups.TOPIC);
  }

  private void start(String name, Chore chore, Predicate<PartitionLog> concerns) {
    ScheduledExecutorService thread =
        Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "gyre-" + name));
    threads.add(thread);
    var failedNanos = new HashMap<PartitionLog, Long>();
    thread.scheduleWithFixedDelay(() -> sweep(name, chore, concerns, failedNanos), 1, 1, SECONDS);
  }

  private void sweep(
      String name,
      Chore chore,
      Predicate<PartitionLog> concerns,
      Map<PartitionLog, Long> failedNanos) {
    failedNanos.values().removeIf(nanos -> System.nanoTime() - nanos > RETRY_NANOS);
    for (PartitionLog log : store.readable()) {
      try {
        if (!closed && concerns.test(log) && !failedNanos.containsKey(log)) {
          chore.run(log);
        }
      } catch (IOException | RuntimeException | Error e) {
        failedNanos.put(log, System.nanoTime());
        if (!closed && store.holds(log)) {
          LOG.warn(
              "The {} of {} has failed, and will be tried again: {}",
              name,
              log.name(),
              e.toString());
        }
      }
    }
  }

  private void expire(PartitionLog log) throws IOException {
    PartitionRef partition = log.name().partition();
    Term term = replicas.findTerm(partition).orElse(null);
    if (term != null && store.holds(log)) {
      long start =
          retention.startOf(
              log, term.settings(), term.committed().offset(), System.currentTimeMillis());
      if (start > log.state().startOffset()) {
        replicas.run(replicator -> replicator.expire(partition, term, start)).join();
      }
    }
  }

  private void rewrite(Compactor with, PartitionLog log) throws IOException {
    BooleanSupplier held = () -> !closed && store.holds(log);
    with.shed(log, held);
    Optional<TopicSettings> settings = compactionOf(log);
    if (settings.isPresent()) {
      with.compact(log, settings.get(), () -> held.getAsBoolean() && compactionOf(log).isPresent());
    }
  }

  private Optional<TopicSettings> compactionOf(PartitionLog log) {
    return cluster
        .view()
        .topic(log.name().partition().topicId())
        .map(Topic::settings)
        .filter(settings -> settings.upkeep().compact());
  }
}
