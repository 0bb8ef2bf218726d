package dev.gyre.zookeeper;

import java.util.UUID;

/** The cluster's root. Its format is the cluster's: a broker that cannot read it does not start. */
public record IdentityNode(UUID cluster) implements Node {
  static final String PATH = "";

  @Override
  public String path() {
    return PATH;
  }
}
