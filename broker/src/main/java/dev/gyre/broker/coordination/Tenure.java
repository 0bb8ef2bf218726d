package dev.gyre.broker.coordination;

import dev.gyre.broker.group.Catalog;
import dev.gyre.broker.group.Contact;
import dev.gyre.broker.group.Coordinator;
import dev.gyre.broker.group.Roster;
import dev.gyre.broker.replication.Answer;
import dev.gyre.broker.replication.Term;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This broker's time as the coordinator of one partition: it reads the log, and then serves. */
final class Tenure {
  private static final Logger LOG = LoggerFactory.getLogger(Tenure.class);
  private static final int RETRY_TICKS = 5;

  /** How long requests wait for the log to be read. */
  private static final int PATIENCE_TICKS = 10;

  private final LedLog log;
  private final Executor loader;
  private final Supplier<Catalog> catalog;
  private final AtomicLong serial;
  private final List<Early> early = new ArrayList<>();
  private @Nullable Coordinator coordinator;
  private @Nullable GyreException loadFailure;
  private int ticks;
  private boolean ended;

  /** A request that came while the log was being read. */
  private record Early(
      @Nullable Contact from, Consumer<Coordinator> request, CompletableFuture<?> reply) {}

  Tenure(LedLog log, Executor loader, Supplier<Catalog> catalog, AtomicLong serial) {
    this.serial = serial;
    this.log = log;
    this.loader = loader;
    this.catalog = catalog;
    load();
  }

  boolean isOver() {
    return log.term().committed().hasEnded();
  }

  void onRequest(
      @Nullable Contact from, Consumer<Coordinator> request, CompletableFuture<?> reply) {
    if (coordinator != null) {
      request.accept(coordinator);
    } else if (loadFailure != null) {
      reply.completeExceptionally(loadFailure);
    } else {
      early.add(new Early(from, request, reply));
    }
  }

  void onClosed(Contact contact) {
    ifServing(serving -> serving.onClosed(contact));
    early.removeIf(
        one -> contact.equals(one.from) && one.reply.completeExceptionally(Term.notLeader()));
  }

  void ifServing(Consumer<Coordinator> event) {
    if (coordinator != null) {
      event.accept(coordinator);
    }
  }

  void onTick() {
    if (coordinator != null) {
      coordinator.onTick();
    } else if (++ticks >= RETRY_TICKS && loadFailure != null) {
      load();
    } else if (ticks % PATIENCE_TICKS == 0) {
      refuseEarly(unavailable("Its coordinator is still reading it."));
    }
  }

  void end() {
    ended = true;
    ifServing(Coordinator::end);
    coordinator = null;
    refuseEarly(Term.notLeader());
  }

  /**
   * A confirmed end covers all that earlier leaders left in the log, and nothing else writes to it.
   */
  private void load() {
    loadFailure = null;
    var end = new CompletableFuture<Long>();
    log.confirm(Answer.into(end));
    end.thenApplyAsync(log::read, loader)
        .whenCompleteAsync(
            (roster, failure) -> {
              if (ended) {
                return;
              }
              if (failure == null) {
                serve(roster);
              } else {
                onFailure(GyreException.from(failure));
              }
            },
            log.groupsThread());
  }

  private void serve(Roster roster) {
    coordinator = new Coordinator(roster, serial, catalog.get(), log, System::currentTimeMillis);
    early.forEach(one -> onRequest(one.from, one.request, one.reply));
    early.clear();
  }

  private void onFailure(GyreException cause) {
    if (!cause.code().isPassing()) {
      LOG.error(
          "Cannot read the groups of {}/{}. {}",
          Groups.TOPIC,
          log.partition().partition(),
          cause.getMessage());
    }
    ticks = 0;
    loadFailure = unavailable(String.valueOf(cause.getMessage()));
    refuseEarly(loadFailure);
  }

  private void refuseEarly(GyreException cause) {
    early.forEach(one -> one.reply.completeExceptionally(cause));
    early.clear();
  }

  private GyreException unavailable(String reason) {
    return new GyreException(
        ErrorCode.UNAVAILABLE,
        "The group is stored in %s/%d, which does not serve yet. %s"
            .formatted(Groups.TOPIC, log.partition().partition(), reason));
  }
}
