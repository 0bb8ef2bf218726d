package dev.gyre.zookeeper;

/**
 * The parent of the users' nodes, made with the first of them. Every creation and deletion changes
 * it, so the limit holds however many brokers create users at once.
 */
public record UserCountNode(int users) implements Node {
  static final String PATH = "/users";

  @Override
  public String path() {
    return PATH;
  }
}
