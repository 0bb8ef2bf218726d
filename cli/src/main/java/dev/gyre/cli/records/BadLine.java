package dev.gyre.cli.records;

/** A line that cannot become a record. Whoever catches it adds the line's number. */
final class BadLine extends Exception {
  BadLine(String why) {
    super(why);
  }
}
