package dev.gyre.broker.cluster;

import dev.gyre.broker.controller.Standing;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.ring.Member;
import dev.gyre.ring.Ring;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.TopicNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Works an operator's change into the ring, or refuses it with the reason. */
final class RingEditor {
  /**
   * The ring's node has to stay under ZooKeeper's 1 MB. Beyond this, the oldest id that has stopped
   * may join again.
   */
  private static final int MAX_DRAINED = 1_000;

  private final Standing standing;
  private final RingNode before;
  private final Map<Integer, Member> members = new TreeMap<>();
  private final Map<Integer, Member> drained = new LinkedHashMap<>();

  private RingEditor(Standing standing) {
    this.standing = standing;
    before = standing.state().ring().node();
    before.members().forEach(member -> members.put(member.id(), member));
    before.drained().forEach(member -> drained.put(member.id(), member));
  }

  /** A change that has been made already changes nothing. */
  static RingNode apply(Standing standing, RingChange change) {
    return apply(standing, change, List.of());
  }

  /** Only a preview has brokers that join: real ones put themselves on the ring. */
  static RingNode apply(Standing standing, RingChange change, List<Member> joining) {
    try {
      var editor = new RingEditor(standing);
      joining.forEach(editor::admit);
      return editor.edit(change);
    } catch (IllegalArgumentException pastLimit) {
      throw refuse(String.valueOf(pastLimit.getMessage()));
    }
  }

  private RingNode edit(RingChange change) {
    for (int broker : change.drain()) {
      if (change.undrain().contains(broker) || change.weights().containsKey(broker)) {
        throw refuse("Broker %d cannot be drained, and be given a share too.".formatted(broker));
      }
      shift(broker, members, drained);
    }
    change.undrain().forEach(broker -> shift(broker, drained, members));
    change.weights().forEach(this::weigh);
    List.copyOf(drained.keySet()).stream()
        .filter(broker -> before.hasDrained(broker) && !standing.isRegistered(broker))
        .limit(Math.max(0, drained.size() - MAX_DRAINED))
        .forEach(drained::remove);
    RingNode after = before.with(members.values(), before.lost(), List.copyOf(drained.values()));
    Ring left = after.toRing();
    if (change.drain().stream().anyMatch(before::has)) {
      checkEnoughLeft(left);
    }
    return after;
  }

  private void admit(Member broker) {
    if (drained.containsKey(broker.id()) || members.putIfAbsent(broker.id(), broker) != null) {
      throw refuse(
          "There is a broker %d already. Give the new one another id.".formatted(broker.id()));
    }
  }

  private void shift(int broker, Map<Integer, Member> from, Map<Integer, Member> to) {
    checkKnown(broker);
    Member member = from.remove(broker);
    if (member != null) {
      to.put(broker, member);
    }
  }

  private void weigh(int broker, double weight) {
    checkKnown(broker);
    Member member = members.get(broker);
    if (member == null) {
      throw refuse("Broker %d is drained, and has no share. Add --undrain %1$d.".formatted(broker));
    }
    members.put(broker, new Member(broker, member.rack(), weight));
  }

  private void checkKnown(int broker) {
    if (!before.knows(broker)) {
      throw refuse(
          "There is no broker %d on the ring. `gyre ring` shows those that are.".formatted(broker));
    }
  }

  /** Only brokers that run can take the replicas. */
  private void checkEnoughLeft(Ring left) {
    Ring running =
        Ring.of(
            0,
            1,
            left.members().stream().filter(member -> standing.isUsable(member.id())).toList());
    int brokers = running.members().size();
    if (brokers == 0) {
      throw refuse("The drain would leave no running broker on the ring. Start another first.");
    }
    TopicNode widest = standing.state().widestTopicBut(Groups.TOPIC).orElse(null);
    if (widest != null && widest.replicas() > brokers) {
      throw refuse(
          "The drain would leave %s running, and topic %s has %d replicas. Start another broker first, or lower the count with `gyre topic alter %2$s --replicas %d`."
              .formatted(count(brokers, "broker"), widest.name(), widest.replicas(), brokers));
    }
    int racks = Ring.of(0, 1, before.active()).racks();
    if (widest != null && running.racks() < Math.min(widest.replicas(), racks)) {
      throw refuse(
          "The drain would leave running brokers in %s, and the %d replicas of topic %s are spread over %d. Start a broker in another rack first."
              .formatted(
                  count(running.racks(), "rack"),
                  widest.replicas(),
                  widest.name(),
                  Math.min(widest.replicas(), racks)));
    }
  }

  private static String count(int count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  private static GyreException refuse(String reason) {
    return new GyreException(ErrorCode.INVALID_REQUEST, reason + " Nothing was changed.");
  }
}
