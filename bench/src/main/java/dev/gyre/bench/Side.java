package dev.gyre.bench;

/** The two systems. */
enum Side {
  GYRE("Gyre"),
  KAFKA("Kafka");

  final String title;

  Side(String title) {
    this.title = title;
  }
}
