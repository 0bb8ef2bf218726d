package dev.gyre.zookeeper;

/**
 * How far one broker's directory has followed the cluster's state. Only that broker advances it. So
 * it gives a restored backup away even once others have made more changes to that than it lacks.
 */
public record KeptNode(int broker, Stamp stamp) implements Node {
  @Override
  public String path() {
    return HistoryNode.PATH + "/" + broker;
  }
}
