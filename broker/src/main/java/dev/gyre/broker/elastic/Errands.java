package dev.gyre.broker.elastic;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One kind of order for one topic, a set at a time. Each kind of failure is reported once, until a
 * whole set succeeds. For one thread.
 */
final class Errands {
  private final Consumer<String> report;
  private final Set<ErrorCode> reported = EnumSet.noneOf(ErrorCode.class);
  private List<CompletableFuture<Void>> running = List.of();

  Errands(Consumer<String> report) {
    this.report = report;
  }

  /** Whether the last set has ended. It then reports what failed. */
  boolean settle() {
    if (!running.stream().allMatch(CompletableFuture::isDone)) {
      return false;
    }
    if (!running.isEmpty()
        && running.stream().noneMatch(CompletableFuture::isCompletedExceptionally)) {
      reported.clear();
    }
    for (CompletableFuture<Void> ended : running) {
      Throwable failure = ended.handle((done, cause) -> cause).join();
      GyreException refusal = failure == null ? null : GyreException.from(failure);
      if (refusal != null && reported.add(refusal.code())) {
        report.accept(String.valueOf(refusal.getMessage()));
      }
    }
    running = List.of();
    return true;
  }

  /** The last set has to be settled. */
  void begin(List<CompletableFuture<Void>> orders) {
    running = orders;
  }
}
