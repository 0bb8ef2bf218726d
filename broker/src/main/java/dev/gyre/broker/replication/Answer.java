package dev.gyre.broker.replication;

import dev.gyre.protocol.GyreException;

/** Takes the outcome of an append or a question, once. It must not block. */
public interface Answer {
  void give(long offset);

  void refuse(GyreException cause);
}
