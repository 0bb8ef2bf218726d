package dev.gyre.broker.vitals;

/** The kinds of request that are timed apart. They are few, since each costs a histogram. */
public enum RequestKind {
  PRODUCE,
  /** Of Kafka's clients only. Gyre's own are sent records without asking. */
  FETCH,
  COMMIT,
  METADATA,
  OTHER
}
