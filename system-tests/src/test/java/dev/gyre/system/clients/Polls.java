package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.gyre.client.net.Deadline;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Polls until something holds. */
final class Polls {
  private Polls() {}

  /** Polls the consumers in turn, and returns what they gave meanwhile. */
  static <K, V> List<Message<K, V>> until(
      BooleanSupplier condition, List<Consumer<K, V>> consumers) {
    var messages = new ArrayList<Message<K, V>>();
    Deadline deadline = Deadline.after(Duration.ofSeconds(60));
    while (!condition.getAsBoolean()) {
      assertThat(deadline.remainingNanos()).as("the time left for the condition").isPositive();
      consumers.forEach(consumer -> messages.addAll(consumer.poll(Duration.ofMillis(5))));
    }
    return messages;
  }

  static <K, V> List<Message<K, V>> untilItOwns(int partitions, Consumer<K, V> consumer) {
    return until(() -> consumer.assignment().size() == partitions, List.of(consumer));
  }

  /** Polls until a poll throws. */
  static <T extends Throwable, K, V> T untilThrown(Class<T> type, Consumer<K, V> consumer) {
    return catchThrowableOfType(type, () -> until(() -> false, List.of(consumer)));
  }
}
