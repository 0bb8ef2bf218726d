package dev.gyre.producer;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.net.Connection;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Produce;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gets one partition's batches to its owner, wherever that is now. Owned by the I/O thread. */
final class PartitionSender {
  private final PartitionQueue queue;
  private final RouteKeeper keeper;
  private final SendWindow window;
  private final Function<Connection, Lane> lanes;
  private final Consumer<Batch> settled;

  /** Retires the partition, given the batches that the window had left. */
  private final Consumer<List<Batch>> retire;

  private boolean findingOwner;
  private @Nullable GyreException lastProblem;

  /** Whether it has had to look for its owner since it last stored a batch, and from when. */
  private boolean troubled;

  private long troubleSinceNanos;

  PartitionSender(
      PartitionQueue queue,
      SendWindow window,
      Function<Connection, Lane> lanes,
      Consumer<Batch> settled,
      Consumer<List<Batch>> retire) {
    this.queue = queue;
    this.keeper = queue.topic().keeper();
    this.window = window;
    this.lanes = lanes;
    this.settled = settled;
    this.retire = retire;
  }

  RouteKeeper keeper() {
    return keeper;
  }

  PartitionRef ref() {
    return keeper.route().ref(queue.name().partition());
  }

  boolean isIdle() {
    return window.isEmpty() && queue.waitingBytes(1) == 0;
  }

  /** Whether its owner has kept a batch waiting since before the given time. */
  boolean isHeldUpSince(long nanos) {
    return queue.lane() != null && (window.hasBatchBefore(nanos) || queue.hasBatchBefore(nanos));
  }

  /** How much it could send right now. */
  int sendableBytes() {
    return window.resendBytes() + queue.waitingBytes(window.room());
  }

  SendWindow.@Nullable Slot next(long nowNanos) {
    return window.next(this::takeQueued, nowNanos);
  }

  /** The window expires from its front, so an inherited batch must not follow a younger one in. */
  private @Nullable Batch takeQueued() {
    return window.isEmpty() ? queue.take() : queue.takeUnlessBefore(window.lastBegunNanos());
  }

  /** Does whatever is due: retire, find the owner again after a refusal, or queue up to send. */
  void advance() {
    if (retireIfDue() || findingOwner) {
      return;
    }
    // The lane changes only while nothing is in flight, so the broker sees batches in order.
    Lane lane = queue.lane();
    if (window.awaitsRestart() && lane != null && hasLeft(lane)) {
      window.restart();
      leaveLane();
    } else if (window.awaitsRestart()) {
      findOwnerAgain();
    } else if (lane != null && (lane.isOpen() || window.hasInFlight())) {
      lane.offer(this);
    } else if (!isIdle()) {
      connect();
    }
  }

  /**
   * Goes to the new owner, if there is one. An old owner that runs answers within moments. One that
   * does not may never, so its connection is closed. That frees the batches' memory and rules late
   * answers out, and the broker's other partitions just connect again.
   */
  void followRoute() {
    Lane lane = queue.lane();
    if (retireIfDue() || lane == null || !hasLeft(lane)) {
      return;
    }
    if (!window.hasInFlight()) {
      leaveLane();
    } else if (isHeldUpSince(System.nanoTime() - Sender.SUSPICION_NANOS)) {
      lane.close("it was replaced as the leader of " + queue.name() + " before it answered");
    }
  }

  void onOutcome(SendWindow.Slot slot, Produce.Outcome outcome) {
    Failure failure = outcome.failure();
    if (failure == null) {
      lastProblem = null;
      troubled = false;
      window.onStored(slot, outcome.baseOffset());
    } else {
      GyreException refusal = failure.toException();
      // A batch that is out of sequence only echoes the refusal of an earlier one.
      if (!failure.code().isOutOfSequence()) {
        lastProblem = refusal;
      }
      if (failure.code() == ErrorCode.RECORD_TOO_LARGE || failure.code() == ErrorCode.MISSING_KEY) {
        queue.topic().forgetRules();
      }
      window.onRefused(slot, refusal);
    }
    advance();
  }

  void onLost(SendWindow.Slot slot, GyreException cause) {
    lastProblem = cause;
    window.onLost(slot, cause);
    advance();
  }

  /** Gives up the batches that are older than the timeout. */
  void expire(long nowNanos, Duration timeout) {
    failBefore(
        nowNanos - timeout.toNanos(),
        () ->
            new GyreException(
                ErrorCode.TIMED_OUT,
                keeper
                    .route()
                    .explain(
                        queue.name().partition(),
                        "Gave up after "
                            + Deadline.format(timeout)
                            + "."
                            + (lastProblem == null ? "" : " " + lastProblem.getMessage())),
                lastProblem));
  }

  void failAll(GyreException cause) {
    failBefore(System.nanoTime() + 1, () -> cause);
  }

  private void failBefore(long nanos, Supplier<GyreException> cause) {
    if (window.hasBatchBefore(nanos) && window.hasInFlight()) {
      requireNonNull(queue.lane()).close("it did not answer in time");
    }
    while (window.hasBatchBefore(nanos)) {
      window.failOldest(cause.get());
    }
    for (Batch batch : queue.takeAllBefore(nanos)) {
      batch.failed(cause.get(), false);
      settled.accept(batch);
    }
  }

  /** Returns whether it is retired. */
  private boolean retireIfDue() {
    if (!queue.isRetired() && queue.isSealed() && !window.isInDoubt()) {
      retire.accept(window.takeUnstored());
    }
    return queue.isRetired();
  }

  private boolean hasLeft(Lane lane) {
    return keeper.route().hasLeft(queue.name().partition(), lane.broker());
  }

  private void leaveLane() {
    queue.useLane(null);
    advance();
  }

  private void findOwnerAgain() {
    if (!troubled) {
      troubled = true;
      troubleSinceNanos = System.nanoTime();
    }
    findingOwner = true;
    queue.useLane(null);
    keeper
        .refresh(troubleSinceNanos)
        .whenComplete(
            (route, failure) -> {
              findingOwner = false;
              window.restart();
              GyreException cause = failure == null ? null : GyreException.from(failure);
              if (cause != null && cause.code() == ErrorCode.UNKNOWN_TOPIC) {
                queue.topic().markDeleted();
                failAll(cause);
              } else if (cause != null && cause.code() == ErrorCode.FORBIDDEN) {
                failAll(cause);
              }
              advance();
            });
  }

  private void connect() {
    findingOwner = true;
    keeper
        .connectToOwner(queue.name().partition(), 0)
        .whenComplete(
            (connection, failure) -> {
              if (failure == null) {
                findingOwner = false;
                Lane lane = lanes.apply(connection);
                queue.useLane(lane);
                lane.offer(this);
              } else {
                GyreException cause = GyreException.from(failure);
                lastProblem = cause;
                if (cause.code().barsEntry()) {
                  failAll(cause);
                }
                findOwnerAgain();
              }
            });
  }

  /** Whether the lane may take batches from here. An earlier lane may still have it queued. */
  boolean sendsOn(Lane asking) {
    return !findingOwner && asking.equals(queue.lane());
  }
}
