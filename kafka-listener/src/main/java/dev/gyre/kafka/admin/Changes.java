package dev.gyre.kafka.admin;

import dev.gyre.kafka.wire.Call;
import dev.gyre.kafka.wire.Parts;
import dev.gyre.protocol.GyreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.kafka.common.protocol.Errors;

/**
 * Makes the changes of one request a few at a time, so that a long request neither overflows the
 * broker's admin queue nor keeps others out of it.
 */
final class Changes {
  private static final int AT_ONCE = 32;
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private Changes() {}

  /**
   * One answer for each subject, in order. As in Kafka, a subject that is named twice is refused.
   *
   * @param change may throw {@link GyreException}
   */
  static <I, A> CompletableFuture<List<A>> make(
      Call call,
      Collection<I> items,
      Function<I, ?> subject,
      Function<I, CompletableFuture<Verdict>> change,
      BiFunction<I, Verdict, A> answer) {
    Map<Object, List<I>> bySubject = new LinkedHashMap<>();
    items.forEach(
        item -> bySubject.computeIfAbsent(subject.apply(item), key -> new ArrayList<>()).add(item));
    long began = System.nanoTime();
    List<CompletableFuture<A>> answers = new ArrayList<>();
    for (List<I> same : bySubject.values()) {
      I item = same.get(0);
      CompletableFuture<?> turn =
          answers.size() < AT_ONCE
              ? CompletableFuture.completedFuture(null)
              : answers.get(answers.size() - AT_ONCE);
      answers.add(
          turn.thenCompose(
                  free -> {
                    if (same.size() > 1) {
                      return Verdict.refuse(
                          Errors.INVALID_REQUEST, "The request names this more than once.");
                    }
                    if (System.nanoTime() - began > PATIENCE.toNanos()
                        || !call.wire().channel().isActive()) {
                      return Verdict.refuse(
                          Errors.REQUEST_TIMED_OUT,
                          "The request ran out of time before this change. Ask for it again.");
                    }
                    return change.apply(item);
                  })
              .exceptionally(Verdict::of)
              .thenApply(verdict -> answer.apply(item, verdict)));
    }
    return Parts.answerAll(answers, Function.identity());
  }
}
