package dev.gyre.bench;

import dev.gyre.cli.bench.Load;
import java.util.Map;

/** What a {@link Worker} is told to do: one line of JSON. */
record Order(Step step, Job job) {
  /** A round is {@code PREPARE}, {@code RUN}, perhaps {@code VERIFY}, and {@code FINISH}. */
  enum Step {
    /** Writes the topic that all of a row's rounds read. */
    FILL,
    PREPARE,
    RUN,
    VERIFY,
    FINISH,
    END_ROW
  }

  /** A round, with the settings of Kafka's clients. Gyre's have their defaults. */
  record Job(Row.Work work, int partitions, Load load, Map<String, String> settings) {}
}
