package dev.gyre.broker.replica;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.cluster.ClusterView;
import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.replication.DiskWatch;
import dev.gyre.broker.replication.Replicator;
import dev.gyre.broker.replication.Term;
import dev.gyre.broker.store.LogStore;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.zookeeper.Write;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a broker's {@link Replicator} on the appender thread, and feeds it the cluster's state and
 * the time.
 */
public final class Replicas implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Replicas.class);

  private static final int STUCK_TICKS = 20;

  private final LogStore store;
  private final Cluster cluster;
  private final Replicator replicator;
  private final DiskWatch diskWatch;
  private final ScheduledExecutorService clock =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "gyre-clock"));

  // Neither ticks nor views pile up behind an appender that hangs.
  private final AtomicInteger ticksDue = new AtomicInteger();
  private final AtomicReference<@Nullable ClusterView> queuedView = new AtomicReference<>();

  // Owned by the appender thread.
  /** Drop orders that have been passed to the store, and that the cluster still lists. */
  private final Set<UUID> dropping = new HashSet<>();

  private boolean stopped;

  // Owned by the clock's thread.
  private CompletableFuture<Void> probe = CompletableFuture.completedFuture(null);

  /** Looks at the cluster as it is, which has to be before the broker joins it. */
  public Replicas(int broker, Duration lagTimeout, LogStore store, Cluster cluster) {
    this.store = store;
    this.cluster = cluster;
    replicator = new Replicator(broker, cluster.incarnation(), lagTimeout, store);
    diskWatch = new DiskWatch(lagTimeout);
    store
        .tasks()
        .afterEachTurn(
            () -> {
              if (replicator.flush()) {
                cluster.wakeProposer();
              }
            });
    Standing before = cluster.view().standing();
    run(logic -> logic.onCluster(before));
    long tickNanos = Replicator.TICK.toNanos();
    clock.scheduleWithFixedDelay(this::tick, tickNanos, tickNanos, NANOSECONDS);
  }

  /** Takes the view's roles, and carries its drop orders out. It does not block. */
  public void apply(ClusterView view) {
    if (queuedView.getAndSet(view) == null) {
      store.tasks().execute(() -> applyNow(requireNonNull(queuedView.getAndSet(null))));
    }
  }

  /** What the replicas want written to ZooKeeper. */
  public CompletableFuture<List<List<Write>>> proposals() {
    return store.tasks().call(replicator::proposals);
  }

  /** Hands the replicator a small event. It completes once that is handled. */
  public CompletableFuture<Boolean> run(Consumer<Replicator> event) {
    return store.tasks().submit(() -> handle(event));
  }

  /** The same for an event that brings records. */
  public CompletableFuture<Boolean> runBulky(Consumer<Replicator> event) {
    return store.tasks().submitBulky(() -> handle(event));
  }

  /** Whether the appender has handled nothing for seconds, so that questions would only pile up. */
  boolean isStuck() {
    return ticksDue.get() > STUCK_TICKS;
  }

  /** The partition's term, if this broker leads it. */
  public Optional<Term> findTerm(PartitionRef partition) {
    return Optional.ofNullable(replicator.term(partition));
  }

  /** Throws {@link GyreException} unless this broker leads the partition. */
  Term term(PartitionRef partition) {
    return findTerm(partition).orElseThrow(Term::notLeader);
  }

  /** The same, and also if it is not for users to change. */
  Term userTerm(PartitionRef partition) {
    Term term = term(partition);
    if (term.topic().equals(Groups.TOPIC)) {
      throw Groups.reserved();
    }
    return term;
  }

  /** As {@link Replicator#mayPurge}. For the appender thread. */
  public boolean mayPurge(PartitionRef partition, long offset) {
    return replicator.mayPurge(partition, offset);
  }

  /** Gives up every role, so that nothing more is appended. */
  @Override
  public void close() {
    clock.shutdown();
    store
        .tasks()
        .execute(
            () -> {
              stopped = true;
              replicator.stop();
            });
  }

  private CompletableFuture<Boolean> handle(Consumer<Replicator> event) {
    event.accept(replicator);
    return CompletableFuture.completedFuture(true);
  }

  private void applyNow(ClusterView view) {
    if (stopped) {
      return;
    }
    replicator.onCluster(view.standing());
    // No order names the empty log that a move has left, and nothing is lost with it.
    Set<UUID> topics = view.standing().state().topics().keySet();
    store.dropAll(
        log -> log.state().endOffset() == 0 && !topics.contains(log.name().partition().topicId()));
    dropping.retainAll(view.dropOrders());
    Set<UUID> fresh =
        view.dropOrders().stream().filter(id -> !dropping.contains(id)).collect(Collectors.toSet());
    if (!fresh.isEmpty()) {
      dropping.addAll(fresh);
      store.drop(fresh).thenRun(() -> fresh.forEach(cluster::confirmDrop));
    }
  }

  private void tick() {
    if (ticksDue.getAndIncrement() == 0) {
      store
          .tasks()
          .execute(
              () -> {
                ticksDue.set(0);
                replicator.onTick();
              });
    }
    boolean wasHung = diskWatch.isHung();
    diskWatch.onTick(!probe.isDone(), store.progress());
    if (probe.isDone()) {
      probe = store.probe();
    }
    if (diskWatch.isHung() != wasHung) {
      LOG.warn(
          wasHung
              ? "The disk answers again."
              : "The disk does not answer. Other brokers take over until it does.");
      cluster.setDiskHung(!wasHung);
    }
  }
}
