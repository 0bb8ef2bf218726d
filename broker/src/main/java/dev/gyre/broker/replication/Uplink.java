package dev.gyre.broker.replication;

import dev.gyre.protocol.message.FromFollower;

/**
 * A connection that this broker opened to another, to follow it. Messages arrive in order, up to
 * where it breaks.
 */
public interface Uplink {
  int broker();

  void send(FromFollower message);
}
