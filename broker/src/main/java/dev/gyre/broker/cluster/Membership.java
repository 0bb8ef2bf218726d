package dev.gyre.broker.cluster;

import dev.gyre.broker.controller.ControllerRunner;
import dev.gyre.broker.controller.ReconcileLoop;
import dev.gyre.broker.settings.Units;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.StateMirror;
import dev.gyre.zookeeper.StoreException;
import java.time.Duration;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One incarnation's time in the cluster: its registration, its views and its controller. */
final class Membership {
  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
  private static final Duration JOIN_TIMEOUT = Duration.ofMinutes(2);

  private final UUID incarnation = UUID.randomUUID();
  private final CompletableFuture<ClusterView> joined = new CompletableFuture<>();
  private final StateMirror mirror;
  private final Self self;
  private final LatestView latest;
  private final Consumer<ClusterView> listener;
  private final Registrar registrar;
  private final DropOrders drops;
  private final ReconcileLoop viewLoop;
  private final ReconcileLoop controllerLoop;

  // Owned by the cluster thread.
  private long appliedGeneration;
  private boolean wasCurrent = true;

  Membership(
      Session session,
      StateMirror mirror,
      Self self,
      LatestView latest,
      Consumer<ClusterView> listener) {
    this.mirror = mirror;
    this.self = self;
    this.latest = latest;
    this.listener = listener;
    this.registrar = new Registrar(session, self, incarnation);
    this.drops = new DropOrders(session, self);
    this.viewLoop = new ReconcileLoop("gyre-cluster-" + self.id(), mirror, this::step);
    this.controllerLoop = ControllerRunner.loop(session, mirror, self.id(), incarnation);
  }

  void join() {
    long startNanos = System.nanoTime();
    joined.orTimeout(JOIN_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    while (!joined.isDone()) {
      if (claim(Duration.ofNanos(System.nanoTime() - startNanos))) {
        latest.await(view -> view.state().isAdmitted(self.id(), incarnation), joined);
        controllerLoop.start();
        viewLoop.start();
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
      boolean renewed = registrar.renew(state);
      if (state.generation() != appliedGeneration) {
        apply(state);
      }
      return drops.store(state) && renewed ? ReconcileLoop.IDLE : ReconcileLoop.RETRY;
    } catch (RuntimeException e) {
      if (!(e instanceof StoreException store && store.isPassing())) {
        joined.completeExceptionally(e);
      }
      throw e;
    }
  }

  private void apply(ClusterState state) {
    boolean current = state.isCurrent(self.id(), incarnation);
    if (wasCurrent && !current) {
      String message =
          ("ZooKeeper no longer names this process as broker %d: another took its id, or ZooKeeper"
                  + " lost data. It leads nothing from now on. Stop it.")
              .formatted(self.id());
      LOG.error("{}", message);
      joined.completeExceptionally(new GyreException(ErrorCode.CLUSTER_MISMATCH, message));
    }
    wasCurrent = current;
    ClusterView view =
        current ? new ClusterView(state, incarnation, drops.open(state)) : new ClusterView(state);
    listener.accept(view);
    appliedGeneration = state.generation();
    latest.publish(view);
  }

  void confirmDrop(UUID topic) {
    drops.confirm(topic);
    viewLoop.wake();
  }

  void stop() {
    joined.completeExceptionally(Failures.stopping());
    viewLoop.stop();
    controllerLoop.stop();
  }

  void awaitStop() throws InterruptedException {
    viewLoop.awaitStop();
    controllerLoop.awaitStop();
  }
}
