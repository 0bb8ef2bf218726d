package dev.gyre.zookeeper;

/**
 * Its version counts the transactions that have changed a {@linkplain Node#isDeclared declared}
 * node. {@link Session} rewrites it in each, whatever its version, so that none conflict over it.
 */
public record ChangesNode() implements Node {
  static final String PATH = HistoryNode.PATH + "/changes";

  @Override
  public String path() {
    return PATH;
  }
}
