package dev.gyre.broker.coordination;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.cluster.ClusterView;
import dev.gyre.broker.cluster.Topic;
import dev.gyre.broker.group.Assemblies;
import dev.gyre.broker.group.Catalog;
import dev.gyre.broker.group.Contact;
import dev.gyre.broker.group.Coordinator;
import dev.gyre.broker.replica.ReadService;
import dev.gyre.broker.replica.Replicas;
import dev.gyre.broker.replication.Horizon;
import dev.gyre.broker.replication.Replicator;
import dev.gyre.broker.replication.Term;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.GroupRequest;
import dev.gyre.protocol.message.ListGroups;
import dev.gyre.protocol.message.PartitionRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes requests about groups to their coordinators. No method blocks. */
public final class GroupService implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(GroupService.class);

  private final Replicas replicas;
  private final ReadService reads;
  private final Cluster cluster;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "gyre-groups"));
  private final ExecutorService loader =
      Executors.newSingleThreadExecutor(task -> new Thread(task, "gyre-group-loader"));

  // Owned by the groups' thread.
  private final Map<Integer, Tenure> tenures = new HashMap<>();

  /** By term, since one can have a second coordinator after a failure. */
  private final Map<Horizon, AtomicLong> serials = new WeakHashMap<>();

  private @Nullable ClusterView view;
  private Catalog catalog = Catalog.of(List.of());
  private boolean flushDue;
  private boolean closed;

  public GroupService(Replicas replicas, ReadService reads, Cluster cluster) {
    this.replicas = replicas;
    this.reads = reads;
    this.cluster = cluster;
    long tickNanos = Replicator.TICK.toNanos();
    thread.scheduleWithFixedDelay(() -> handle(this::tick), tickNanos, tickNanos, NANOSECONDS);
  }

  public CompletableFuture<Control> answer(Contact from, GroupRequest request) {
    return answer(Groups.partitionOf(request.group()), from, request);
  }

  public CompletableFuture<Control> answer(Contact from, ListGroups request) {
    return answer(request.partition(), from, request);
  }

  /**
   * Makes a call on the coordinator of a partition, on its thread. The call is given the reply that
   * this returns.
   */
  public <R> CompletableFuture<R> ask(
      int partition, BiConsumer<Assemblies, CompletableFuture<R>> call) {
    return submit(
        partition,
        null,
        (coordinator, reply) ->
            coordinator.onRequest(assemblies -> call.accept(assemblies, reply), reply));
  }

  /** Evicts the members that joined on a connection which has closed. */
  public void onClosed(Contact contact) {
    post(() -> tenures.values().forEach(tenure -> tenure.onClosed(contact)));
  }

  /** As {@link Coordinator#review}. */
  public void review(Contact contact, BiPredicate<String, List<String>> mayStay) {
    post(
        () ->
            tenures
                .values()
                .forEach(
                    tenure ->
                        tenure.ifServing(coordinator -> coordinator.review(contact, mayStay))));
  }

  /** Ends every coordinator. Connections that close after this evict nobody. */
  @Override
  public void close() {
    post(
        () -> {
          closed = true;
          endAll();
        });
    thread.shutdown();
    loader.shutdown();
  }

  private CompletableFuture<Control> answer(int partition, Contact from, Control request) {
    return submit(
        partition, from, (coordinator, reply) -> coordinator.onRequest(from, request, reply));
  }

  private <R> CompletableFuture<R> submit(
      int partition,
      @Nullable Contact from,
      BiConsumer<Coordinator, CompletableFuture<R>> request) {
    var reply = new CompletableFuture<R>();
    boolean posted =
        post(
            () -> {
              try {
                Tenure tenure = tenureOf(partition);
                if (tenure == null) {
                  reply.completeExceptionally(Term.notLeader());
                } else {
                  tenure.onRequest(from, coordinator -> request.accept(coordinator, reply), reply);
                }
              } catch (RuntimeException e) {
                reply.completeExceptionally(e);
                throw e;
              }
            });
    return posted ? reply : CompletableFuture.failedFuture(Term.notLeader());
  }

  /** Admission bounds the requests in the queue, and each tenure has one answer on its way. */
  private boolean post(Runnable event) {
    try {
      thread.execute(() -> handle(event));
      return true;
    } catch (RejectedExecutionException stopping) {
      return false;
    }
  }

  private void handle(Runnable event) {
    guarded(event);
    if (!flushDue && !tenures.isEmpty() && !thread.isShutdown()) {
      flushDue = true;
      // Behind the events that are at hand, which then share a batch.
      thread.execute(
          () -> {
            flushDue = false;
            guarded(() -> tenures.values().forEach(tenure -> tenure.ifServing(Coordinator::flush)));
          });
    }
  }

  private void guarded(Runnable event) {
    try {
      event.run();
    } catch (RuntimeException | Error e) {
      LOG.error(
          "A coordinator has failed unexpectedly. The groups are read from their logs again.", e);
      endAll();
    }
  }

  private void endAll() {
    tenures.values().forEach(Tenure::end);
    tenures.clear();
  }

  private void tick() {
    for (int partition = 0; partition < Groups.PARTITIONS; partition++) {
      Tenure tenure = tenureOf(partition);
      if (tenure != null) {
        tenure.onTick();
      }
    }
  }

  /** Brings the partition's tenure in step with who leads it. */
  private @Nullable Tenure tenureOf(int index) {
    Tenure tenure = tenures.get(index);
    if (tenure != null && tenure.isOver()) {
      tenure.end();
      tenures.remove(index);
    }
    ClusterView latest = cluster.view();
    Topic topic = latest.topic(Groups.TOPIC).orElse(null);
    if (topic != null && !closed && !tenures.containsKey(index)) {
      var partition = new PartitionRef(topic.id(), index);
      replicas
          .findTerm(partition)
          .ifPresent(
              term ->
                  tenures.put(
                      index,
                      new Tenure(
                          new LedLog(replicas, reads, partition, term, this::post),
                          loader,
                          () -> catalog,
                          serials.computeIfAbsent(
                              term.committed(), unused -> Coordinator.firstSerial(term.epoch())))));
    }
    if (!tenures.isEmpty() && !latest.equals(view)) {
      view = latest;
      adopt(Catalog.of(latest.standing().state()));
    }
    return tenures.get(index);
  }

  private void adopt(Catalog next) {
    if (!next.equals(catalog)) {
      catalog = next;
      tenures
          .values()
          .forEach(tenure -> tenure.ifServing(coordinator -> coordinator.onTopics(next)));
    }
  }
}
