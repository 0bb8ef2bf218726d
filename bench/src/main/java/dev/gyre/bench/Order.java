package dev.gyre.bench;

import dev.gyre.cli.bench.Load;
import java.util.Map;

/** What a {@link Worker} is told to do: one line of JSON. */
record Order(Step step, Job job) {
  /** A round is {@code PREPARE}, {@code RUN} and {@code FINISH}, perhaps with steps between. */
  enum Step {
    /** Writes the topic that all of a row's rounds read. */
    FILL,
    PREPARE,
    /** Starts the sends that a fault will meet. */
    BEGIN,
    RUN,
    VERIFY,
    FINISH,
    END_ROW
  }

  /** A round, with the settings of Kafka's clients. Gyre's have their defaults. */
  record Job(
      Row.Work work, int partitions, int replicas, Load load, Map<String, String> settings) {}
}
