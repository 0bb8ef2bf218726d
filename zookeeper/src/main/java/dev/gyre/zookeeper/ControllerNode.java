package dev.gyre.zookeeper;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Names the controller. A broker takes over by replacing this node, and checks its version in every
 * write that it makes as controller, so a deposed controller can write nothing.
 *
 * @param incarnation null until the first broker has taken over
 */
public record ControllerNode(long epoch, int broker, @Nullable UUID incarnation) implements Node {
  static final String PATH = "/controller";

  @Override
  public String path() {
    return PATH;
  }
}
