package dev.gyre.producer;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The future of a send that has no callback of its own. */
final class Promise extends CompletableFuture<Receipt> implements Callback {
  @Override
  public void onOutcome(@Nullable Receipt receipt, @Nullable SendException failure) {
    if (receipt != null) {
      complete(receipt);
    } else {
      completeExceptionally(requireNonNull(failure));
    }
  }
}
