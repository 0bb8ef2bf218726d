package dev.gyre.kafka.wire;

import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** For requests whose parts are answered one by one. */
public final class Parts {
  private Parts() {}

  /** Each part's answer, in order. None may fail. */
  public static <P, A> CompletableFuture<List<A>> answerAll(
      Collection<P> parts, Function<P, CompletableFuture<A>> answer) {
    List<CompletableFuture<A>> answers = parts.stream().map(answer).toList();
    return allOf(answers).thenApply(done -> answers.stream().map(CompletableFuture::join).toList());
  }

  public static CompletableFuture<Void> allOf(Collection<? extends CompletableFuture<?>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
  }
}
