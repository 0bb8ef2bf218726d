package dev.gyre.broker.server;

import dev.gyre.broker.access.Access;

/** A wire protocol whose frames each begin with their length. */
public interface Protocol {
  /**
   * Sets up a connection that has just been accepted, and has TLS if the broker is secured, on its
   * event loop.
   */
  void serve(Wire wire, Access access);
}
