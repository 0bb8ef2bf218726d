package dev.gyre.zookeeper;

import java.util.List;

/**
 * Says whether and how often the state has been rebuilt.
 *
 * @param rebuildingFrom the brokers whose directories an unfinished rebuild was given. Nothing else
 *     uses the state until this is empty.
 */
public record HistoryNode(long rebuilds, List<Integer> rebuildingFrom) implements Node {
  static final String PATH = "/history";

  @Override
  public String path() {
    return PATH;
  }
}
