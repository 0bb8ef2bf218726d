package dev.gyre.consumer;

import dev.gyre.client.Serde;
import org.jspecify.annotations.Nullable;

/**
 * Makes an attempt at a record, on a worker's thread.
 *
 * @param onFatal hears what {@code onFailure} throws
 */
record Attempts<K, V>(
    Serde<K> keys,
    Serde<V> values,
    RecordHandler<K, V> function,
    @Nullable DeadLetters deadLetters,
    java.util.function.Consumer<HandlerFailure> onFailure,
    java.util.function.Consumer<Throwable> onFatal) {

  /** Returns whether the record is finished. */
  boolean make(Task task) {
    try {
      function.handle(decode(task.raw));
      return true;
    } catch (Throwable cause) {
      // Errors too: one record can overflow a stack.
      HandlerFailure failure = giveUpIfDue(task, cause);
      try {
        onFailure.accept(failure);
      } catch (Throwable e) {
        onFatal.accept(e);
      }
      return failure.deadLettered();
    }
  }

  private HandlerFailure giveUpIfDue(Task task, Throwable cause) {
    Message<byte[], byte[]> raw = task.raw;
    int attempt = task.attempts;
    // A closed lane's record is the next owner's, and may only have failed for being interrupted.
    if (deadLetters == null || !deadLetters.isDue(attempt) || task.lane.closed) {
      return new HandlerFailure(raw, attempt, cause, false);
    }
    try {
      // An interrupt that the function has left behind would fail the send.
      Thread.interrupted();
      deadLetters.store(raw, attempt, cause);
      return new HandlerFailure(raw, attempt, cause, true);
    } catch (Throwable e) {
      return new HandlerFailure(raw, attempt, e, false);
    }
  }

  /** A serde may keep its array and the function change it, so each attempt gets copies. */
  private Message<K, V> decode(Message<byte[], byte[]> raw) {
    try {
      return new Message<>(
          raw.topic(),
          raw.partition(),
          raw.offset(),
          raw.timestamp(),
          raw.key() == null ? null : keys.deserialize(raw.key().clone()),
          raw.value() == null ? null : values.deserialize(raw.value().clone()),
          raw.headers());
    } catch (Exception e) {
      throw new UnreadableRecordException(raw, e, "");
    }
  }
}
