package dev.gyre.cli.rebalance;

import dev.gyre.cli.shell.Table;
import dev.gyre.console.report.Balance;
import dev.gyre.console.report.Words;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import java.util.ArrayList;
import java.util.List;

/** The ring and its balance, as people read them. */
public final class RingText {
  private RingText() {}

  public static List<String> of(RingInfo ring) {
    var table =
        new Table(
            "BROKER",
            "RACK",
            "WEIGHT",
            "VNODES",
            "ALIVE",
            "LEADERS",
            "REPLICAS",
            "LEADER-SHARE",
            "REPLICA-SHARE",
            "STATE");
    for (MemberInfo member : ring.members()) {
      table.row(
          member.id(),
          member.rack(),
          Words.number(member.weight()),
          member.vnodes(),
          member.alive() ? "yes" : "no",
          member.leaders(),
          member.replicas(),
          Words.share(member.leaderShare()),
          Words.share(member.replicaShare()),
          Balance.stateOf(member));
    }
    List<String> lines = new ArrayList<>(List.of("Ring version " + ring.version()));
    lines.addAll(table.lines());
    lines.add(Balance.of(ring));
    lines.addAll(uncounted(ring));
    lines.addAll(drained(ring));
    return lines;
  }

  /** One line, or none. */
  private static List<String> uncounted(RingInfo ring) {
    return ring.pinned() + ring.sealed() == 0
        ? List.of()
        : List.of(
            "Partitions pinned by load: %d. Sealed: %d. They add to the shares of the brokers that have them."
                .formatted(ring.pinned(), ring.sealed()));
  }

  /** One line, or none. */
  static List<String> drained(RingInfo ring) {
    return ring.drained().isEmpty()
        ? List.of()
        : List.of(
            "Drained, empty and safe to stop: %s. `gyre rebalance --undrain BROKER` puts one back."
                .formatted(MoveText.brokers(ring.drained())));
  }
}
