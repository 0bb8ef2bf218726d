package dev.gyre.zookeeper;

/**
 * Counts the topics in use and their partitions. Every creation and deletion changes it, so limits
 * hold however many brokers create topics at once.
 */
public record CatalogNode(int topics, int partitions) implements Node {
  static final String PATH = "/topics";

  public CatalogNode plus(TopicNode topic) {
    return new CatalogNode(topics + 1, partitions + topic.partitions());
  }

  public CatalogNode minus(TopicNode topic) {
    return new CatalogNode(topics - 1, partitions - topic.partitions());
  }

  @Override
  public String path() {
    return PATH;
  }
}
