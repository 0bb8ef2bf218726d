package dev.gyre.kafka.admin;

import dev.gyre.broker.cluster.ReplicaCountException;
import dev.gyre.kafka.wire.Codes;
import dev.gyre.protocol.GyreException;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** How one item of an admin request ended. */
record Verdict(Errors error, @Nullable String message) {
  static final Verdict DONE = new Verdict(Errors.NONE, null);

  static Verdict of(@Nullable Throwable failure) {
    if (failure == null) {
      return DONE;
    }
    GyreException cause = GyreException.from(failure);
    Errors error =
        cause instanceof ReplicaCountException
            ? Errors.INVALID_REPLICATION_FACTOR
            : Errors.forCode(Codes.of(cause));
    // There is no leader to look up here. Admin clients know a timeout as worth another try.
    return new Verdict(
        error == Errors.NOT_LEADER_OR_FOLLOWER ? Errors.REQUEST_TIMED_OUT : error,
        cause.getMessage());
  }

  static CompletableFuture<Verdict> on(CompletableFuture<?> change) {
    return change.handle((done, failure) -> of(failure));
  }

  static CompletableFuture<Verdict> refuse(Errors error, String message) {
    return CompletableFuture.completedFuture(new Verdict(error, message));
  }

  static CompletableFuture<Verdict> refuseAssignment() {
    return refuse(
        Errors.INVALID_REPLICA_ASSIGNMENT,
        "Gyre places replicas by its ring, so they cannot be assigned. Give only the counts.");
  }

  /** The same, with a code that is more exact for the request at hand. */
  Verdict recode(Errors from, Errors to) {
    return error == from ? new Verdict(to, message) : this;
  }

  /** To Kafka, a name that no topic can have is just one that no topic has. */
  Verdict ofExistingTopic() {
    return recode(Errors.INVALID_TOPIC_EXCEPTION, Errors.UNKNOWN_TOPIC_OR_PARTITION);
  }

  boolean isDone() {
    return error == Errors.NONE;
  }

  short code() {
    return error.code();
  }
}
