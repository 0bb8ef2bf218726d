package dev.gyre.zookeeper;

import dev.gyre.ring.Member;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Says that a broker is alive, for as long as its session lasts. It counts only while the broker's
 * {@link BindingNode} names the same incarnation. Each session has a path of its own, so a broker
 * never has to delete, or wait for, the node of an earlier one.
 */
public record RegistrationNode(
    Member member,
    UUID directory,
    UUID incarnation,
    long session,
    String host,
    int port,
    @Nullable Endpoint kafka)
    implements Node {
  /** Where a broker serves another protocol. */
  public record Endpoint(String host, int port) {}

  static final String PARENT = "/registrations";

  @Override
  public String path() {
    return PARENT + "/" + member.id() + "-" + Long.toHexString(session);
  }
}
