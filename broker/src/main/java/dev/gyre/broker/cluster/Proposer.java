package dev.gyre.broker.cluster;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.broker.controller.ReconcileLoop;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.Write;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Commits what this broker's replicas propose. It reads no outcome: they see that in the next view.
 */
final class Proposer {
  private final Session session;
  private final Supplier<CompletableFuture<List<List<Write>>>> source;
  private final ReconcileLoop loop;
  private @Nullable CompletableFuture<List<List<Write>>> asked;

  Proposer(int broker, Session session, Supplier<CompletableFuture<List<List<Write>>>> source) {
    this.session = session;
    this.source = source;
    loop = new ReconcileLoop("gyre-proposer-" + broker, this::step);
  }

  ReconcileLoop loop() {
    return loop;
  }

  private Duration step() {
    CompletableFuture<List<List<Write>>> answer = asked == null ? source.get() : asked;
    List<List<Write>> transactions;
    try {
      transactions = answer.get(ReconcileLoop.RETRY.toNanos(), NANOSECONDS);
    } catch (TimeoutException e) {
      // The replicas' thread may hang with the disk.
      asked = answer;
      return Duration.ZERO;
    } catch (ExecutionException storeStopped) {
      transactions = List.of();
    } catch (InterruptedException e) {
      throw GyreException.interrupted("the replicas", e);
    }
    // An answer that came late may predate the last wake-up.
    boolean again = asked != null || !transactions.isEmpty();
    asked = null;
    transactions.forEach(session::commit);
    return again ? ReconcileLoop.RETRY : ReconcileLoop.IDLE;
  }
}
