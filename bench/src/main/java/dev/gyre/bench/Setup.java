package dev.gyre.bench;

/** The servers that a row runs on. The rows of one setup share them, in this order. */
enum Setup {
  ONE_BROKER(1),
  /** Kafka is not started. */
  GYRE_ALONE(1),
  THREE_BROKERS(3),
  /** Kafka has its timeouts tuned down. Gyre keeps its defaults. */
  SHORT_TIMEOUTS(3);

  /** Also each topic's count of replicas. */
  final int brokers;

  Setup(int brokers) {
    this.brokers = brokers;
  }
}
