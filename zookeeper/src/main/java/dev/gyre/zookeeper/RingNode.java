package dev.gyre.zookeeper;

import dev.gyre.ring.Member;
import dev.gyre.ring.Ring;
import java.util.List;

/** The ring. Only the controller changes it. */
public record RingNode(long version, int vnodesPerWeight, List<Member> members) implements Node {
  static final String PATH = "/ring";

  public static RingNode of(Ring ring) {
    return new RingNode(ring.version(), ring.vnodesPerWeight(), ring.members());
  }

  /** Builds the ring, which hashes every vnode. */
  public Ring toRing() {
    return Ring.of(version, vnodesPerWeight, members);
  }

  public boolean has(int broker) {
    return members.stream().anyMatch(member -> member.id() == broker);
  }

  @Override
  public String path() {
    return PATH;
  }
}
