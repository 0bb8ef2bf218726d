package dev.gyre.zookeeper;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The users that have been read. There is no count before there has been a user. */
public record Users(@Nullable Stored<UserCountNode> count, Map<String, Stored<UserNode>> byName) {
  public static final Users NONE = new Users(null, Map.of());
}
