package dev.gyre.bench;

import dev.gyre.cli.bench.Load;
import java.util.Map;

/** What a {@link Worker} is told to do: one line of JSON. */
record Order(Step step, Job job) {
  /** A round is {@code PREPARE}, {@code RUN} and {@code FINISH}, perhaps with steps between. */
  enum Step {
    /** Has the row use the topic of its own name, which exists. */
    ADOPT,
    /** Writes the topic that all of a row's rounds read or move. */
    FILL,
    VERIFY_FILL,
    PREPARE,
    /** Starts the sends that a fault will meet. */
    BEGIN,
    /** Takes the figures of those sends so far, and starts them afresh. */
    LAP,
    RUN,
    VERIFY,
    FINISH,
    END_ROW
  }

  /** A round, with the settings of Kafka's clients. Gyre's have their defaults. */
  record Job(
      String row,
      Row.Work work,
      int partitions,
      int replicas,
      Load load,
      Map<String, String> settings) {}
}
