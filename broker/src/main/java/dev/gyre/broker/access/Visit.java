package dev.gyre.broker.access;

import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.GyreException;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One caller's use of the services: what it may do now, and what it has running. */
final class Visit {
  private final Accounts accounts;
  private final Caller caller;
  private final Consumer<GyreException> dismiss;
  private final Intake intake;
  private final @Nullable Quota consumeQuota;

  /** One for each open stream, and one for each contact that has joined a group. */
  private final Set<Runnable> reviews = ConcurrentHashMap.newKeySet();

  Visit(Accounts accounts, Caller caller, Consumer<GyreException> dismiss) {
    this.accounts = accounts;
    this.caller = caller;
    this.dismiss = dismiss;
    Accounts.Entry entry;
    try {
      entry = accounts.entryOf(caller);
    } catch (GyreException refusal) {
      // Each of its requests is refused.
      entry = null;
    }
    intake = new Intake(entry == null ? null : entry.produce());
    consumeQuota = entry == null ? null : entry.consume();
  }

  Accounts accounts() {
    return accounts;
  }

  Caller caller() {
    return caller;
  }

  /** Throws {@link GyreException} if the caller has not logged in, or its login is void. */
  Rights rights() {
    Accounts.Entry entry = accounts.entryOf(caller);
    return entry == null ? Rights.UNLIMITED : entry.rights();
  }

  /** Runs a guarded call. A refusal that it throws fails the result. */
  <R> CompletableFuture<R> attempt(Function<Rights, CompletableFuture<R>> call) {
    try {
      return call.apply(rights());
    } catch (GyreException refusal) {
      return CompletableFuture.failedFuture(refusal);
    }
  }

  Intake intake() {
    return intake;
  }

  Quota consumeQuota() {
    return requireNonNull(consumeQuota);
  }

  /** Runs the review after each change of the user. It must neither block nor throw. */
  void addReview(Runnable review) {
    reviews.add(review);
  }

  void removeReview(Runnable review) {
    reviews.remove(review);
  }

  void review() {
    try {
      rights();
      reviews.forEach(Runnable::run);
    } catch (GyreException voided) {
      dismiss.accept(voided);
    }
  }

  void close() {
    accounts.unwatch(this);
    intake.close();
  }
}
