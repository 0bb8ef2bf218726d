package dev.gyre.zookeeper;

import java.util.Map;

/** The cluster settings that a user has set, as typed. */
public record SettingsNode(Map<String, String> settings) implements Node {
  static final String PATH = "/settings";

  @Override
  public String path() {
    return PATH;
  }
}
