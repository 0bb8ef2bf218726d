package dev.gyre.consumer;

/** The function of a {@link Handler}. As many threads call it at once as the concurrency says. */
@FunctionalInterface
public interface RecordHandler<K, V> {
  /** The record is finished when this returns. Whatever it throws is a failure of that record. */
  void handle(Message<K, V> message) throws Exception;
}
