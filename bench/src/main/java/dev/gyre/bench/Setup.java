package dev.gyre.bench;

/** The servers that a row runs on. The rows of one setup share them, in this order. */
enum Setup {
  ONE_BROKER(1),
  /** Both systems are driven by Kafka's clients. */
  KAFKA_CLIENTS(1),
  /** The members of Kafka's groups have their heartbeats tuned down. Gyre keeps its defaults. */
  QUICK_HEARTBEATS(1),
  /** Kafka is not started. */
  GYRE_ALONE(1),
  THREE_BROKERS(3),
  /** Kafka has its timeouts tuned down. Gyre keeps its defaults. */
  SHORT_TIMEOUTS(3),
  /** Partitions move between them. Kafka's controller quorum is its first broker alone. */
  FOUR_BROKERS(4),
  /** Kafka is not started. Partitions, or more brokers, come and go. */
  GROWING(3),
  NO_SERVERS(0);

  final int brokers;

  Setup(int brokers) {
    this.brokers = brokers;
  }

  boolean hasKafka() {
    return this != GYRE_ALONE && this != GROWING && this != NO_SERVERS;
  }
}
