package dev.gyre.broker.cluster;

import dev.gyre.broker.controller.ControllerRunner;
import dev.gyre.broker.controller.ReconcileLoop;
import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.settings.Units;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.StateMirror;
import dev.gyre.zookeeper.StoreException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One incarnation's time in the cluster: its registration, its views and its controller. */
final class Membership {
  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
  private static final Duration JOIN_TIMEOUT = Duration.ofMinutes(2);

  private final UUID incarnation;
  private final Session session;
  private final Supplier<Set<UUID>> refusing;
  private final CompletableFuture<ClusterView> joined = new CompletableFuture<>();
  private final CompletableFuture<GyreException> superseded = new CompletableFuture<>();
  private final StateMirror mirror;
  private final Self self;
  private final LatestView latest;
  private final Consumer<ClusterView> listener;
  private final Registrar registrar;
  private final DropOrders drops;
  private final ReconcileLoop viewLoop;
  private final ReconcileLoop controllerLoop;
  private final ReconcileLoop proposerLoop;
  private volatile boolean diskHung;
  private volatile boolean leaving;

  // Owned by the cluster thread.
  private long appliedGeneration;
  private final Narrator narrator;

  Membership(
      Session session,
      StateMirror mirror,
      Registrar registrar,
      LatestView latest,
      Supplier<Set<UUID>> refusing,
      Consumer<ClusterView> listener,
      Proposer proposer) {
    this.session = session;
    this.mirror = mirror;
    this.registrar = registrar;
    this.self = registrar.self();
    this.incarnation = registrar.incarnation();
    this.latest = latest;
    this.refusing = refusing;
    this.listener = listener;
    narrator = new Narrator(self.id(), incarnation);
    drops = new DropOrders(session, self);
    viewLoop = new ReconcileLoop("gyre-cluster-" + self.id(), this::step);
    controllerLoop = ControllerRunner.loop(session, mirror, self.id(), incarnation, refusing);
    proposerLoop = proposer.loop();
    mirror.onChange(this::wake);
  }

  void join() {
    long startNanos = System.nanoTime();
    joined.orTimeout(JOIN_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    while (!joined.isDone()) {
      if (claim(Duration.ofNanos(System.nanoTime() - startNanos))) {
        latest.await(view -> view.standing().isAdmitted(self.id(), incarnation), joined);
        controllerLoop.start();
        viewLoop.start();
        proposerLoop.start();
        break;
      }
      Failures.pauseBeforeRetry();
    }
    try {
      joined.get();
    } catch (InterruptedException e) {
      throw GyreException.interrupted("the cluster", e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof TimeoutException) {
        throw new GyreException(
            ErrorCode.TIMED_OUT,
            "Broker %d could not join the cluster within %s. Check that ZooKeeper is healthy."
                .formatted(self.id(), Units.formatDuration(JOIN_TIMEOUT)));
      }
      throw Failures.of(Objects.requireNonNull(e.getCause()));
    }
  }

  private boolean claim(Duration waited) {
    try {
      return registrar.claim(mirror.refresh(), waited);
    } catch (StoreException e) {
      if (e.isPassing()) {
        return false;
      }
      throw Failures.of(e);
    }
  }

  private Duration step() {
    try {
      ClusterState state = mirror.refresh();
      boolean renewed = registrar.renew(state, !diskHung && !leaving);
      Set<UUID> refusingNow = refusing.get();
      if (state.generation() != appliedGeneration
          || !refusingNow.equals(latest.get().standing().refusing())) {
        apply(new Standing(state, refusingNow));
      }
      return drops.store(state) && renewed ? ReconcileLoop.IDLE : ReconcileLoop.RETRY;
    } catch (RuntimeException e) {
      if (!(e instanceof StoreException store && store.isPassing())) {
        joined.completeExceptionally(e);
      }
      throw e;
    }
  }

  private void apply(Standing standing) {
    ClusterState state = standing.state();
    Optional<GyreException> tooOld = FormatRules.objection(state);
    if (tooOld.isPresent()) {
      superseded.complete(tooOld.get());
      joined.completeExceptionally(tooOld.get());
      return;
    }
    boolean current = state.isCurrent(self.id(), incarnation);
    if (!current) {
      superseded.complete(
          new GyreException(
              ErrorCode.CLUSTER_MISMATCH,
              "ZooKeeper no longer names this process as broker %d: another took its id, or ZooKeeper was restored from a backup."
                  .formatted(self.id())));
      joined.completeExceptionally(superseded.join());
    }
    var view = new ClusterView(standing, current ? drops.open(state) : Set.of());
    listener.accept(view);
    narrator.onCluster(standing);
    appliedGeneration = state.generation();
    latest.publish(view);
  }

  void confirmDrop(UUID topic) {
    drops.confirm(topic);
    viewLoop.wake();
  }

  CompletableFuture<GyreException> superseded() {
    return superseded;
  }

  void wake() {
    viewLoop.wake();
    controllerLoop.wake();
  }

  void wakeProposer() {
    proposerLoop.wake();
  }

  void setDiskHung(boolean hung) {
    diskHung = hung;
    viewLoop.wake();
  }

  void handOver(Duration patience) {
    if (!joined.isDone()
        || joined.isCompletedExceptionally()
        || superseded.isDone()
        || !session.isConnected()) {
      return;
    }
    leaving = true;
    viewLoop.wake();
    var relieved =
        new CompletableFuture<ClusterView>().orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS);
    latest.await(
        view ->
            !view.state().isCurrent(self.id(), incarnation)
                || (!view.standing().binding(self.id()).fit()
                    && view.standing().isRelieved(self.id())),
        relieved);
    if (relieved.handle((view, timeout) -> timeout != null).join()) {
      LOG.warn(
          "Broker {} could not hand all its partitions over within {}.",
          self.id(),
          Units.formatDuration(patience));
    }
  }

  void stop() {
    joined.completeExceptionally(Failures.stopping());
    viewLoop.stop();
    controllerLoop.stop();
    proposerLoop.stop();
  }

  void awaitStop() throws InterruptedException {
    viewLoop.awaitStop();
    controllerLoop.awaitStop();
    proposerLoop.awaitStop();
  }
}
