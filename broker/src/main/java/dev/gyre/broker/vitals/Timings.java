package dev.gyre.broker.vitals;

/** Takes durations, on threads that commits wait for. It must be quick, and must not throw. */
public interface Timings {
  Timings NONE = new Timings() {};

  /** From when a request was read until its reply was ready. */
  default void onAnswered(Door door, RequestKind kind, long nanos) {}

  /** One write to the journal, with its sync. */
  default void onSynced(long nanos) {}
}
