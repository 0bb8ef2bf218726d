package dev.gyre.cli.records;

import dev.gyre.producer.Callback;
import dev.gyre.producer.SendException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Follows the lines that were sent, so that a failure can say what is stored. Lines in flight to
 * other partitions go on when one fails. Failures arrive on the producer's threads.
 */
final class Outcome {
  private final CompletableFuture<Void> anyFailed = new CompletableFuture<>();

  // The main thread's.
  private long sent;
  private long lastSentLine;

  // Guarded by this.
  private long failed;
  private long firstFailedLine = Long.MAX_VALUE;
  private @Nullable SendException firstFailure;

  /** The callback for a line that is about to be sent. */
  Callback track(long line) {
    sent++;
    lastSentLine = line;
    return (receipt, failure) -> {
      if (failure != null) {
        fail(line, failure);
      }
    };
  }

  CompletableFuture<Void> anyFailed() {
    return anyFailed;
  }

  long sent() {
    return sent;
  }

  /** Once every send is settled: the first that failed, and what became of the others. */
  synchronized @Nullable String describeFailure() {
    if (firstFailure == null) {
      return null;
    }
    // The producer's "Nothing was stored" is about one record, and would read as about all.
    String why =
        firstFailure.mayBeStored()
            ? String.valueOf(firstFailure.getMessage())
            : firstFailure.reason();
    if (lastSentLine == firstFailedLine && !firstFailure.mayBeStored()) {
      return stoppedAt(firstFailedLine, why);
    }
    return "Line %s: %s %s Of the %s records sent, up to line %s, %s were acknowledged and %s failed."
        .formatted(
            firstFailedLine,
            why,
            firstFailedLine == 1 ? "It is the first line." : before(firstFailedLine) + ".",
            sent,
            lastSentLine,
            sent - failed,
            failed);
  }

  /** For a line that was not sent, when all before it are acknowledged. */
  static String stoppedAt(long line, String why) {
    return "Line %s: %s %s"
        .formatted(
            line, why, line == 1 ? "Nothing was stored." : before(line) + ", and no others.");
  }

  private static String before(long line) {
    return line == 2 ? "Line 1 is stored" : "Lines 1 to " + (line - 1) + " are stored";
  }

  private synchronized void fail(long line, SendException failure) {
    failed++;
    if (line < firstFailedLine) {
      firstFailedLine = line;
      firstFailure = failure;
    }
    anyFailed.complete(null);
  }
}
