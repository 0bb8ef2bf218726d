package dev.gyre.zookeeper;

import java.util.UUID;

/**
 * Ties a broker id to a data directory, and says which run of that broker is the current one.
 *
 * @param incarnation chosen at random each time the broker starts
 */
public record BindingNode(int broker, UUID directory, UUID incarnation) implements Node {
  static final String PARENT = "/brokers";

  @Override
  public String path() {
    return PARENT + "/" + broker;
  }
}
