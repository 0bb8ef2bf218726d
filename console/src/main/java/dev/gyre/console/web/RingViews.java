package dev.gyre.console.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.client.KeyOwner;
import dev.gyre.console.report.OwnerReason;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.PartitionInfo;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import dev.gyre.protocol.message.TopicInfo;
import dev.gyre.ring.KeyPartitioner;
import dev.gyre.ring.KeyRange;
import dev.gyre.ring.PartitionId;
import dev.gyre.ring.Ring;
import dev.gyre.ring.Vnode;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ring as it is drawn. Long lists go by column, which takes a third of the bytes. */
final class RingViews {
  /** More than a screen has pixels for. */
  private static final int MAX_VNODES = 4_096;

  private static final int MAX_WALK = 24;

  record Layout(ClusterViews.Brokers brokers, Vnodes vnodes, List<Placed> topics) {}

  /** In clockwise order. Of very many, it is a sample. */
  record Vnodes(int total, List<Integer> brokers, List<Float> positions) {
    static Vnodes of(RingInfo ring) {
      List<Vnode> drawn = ring.toRing().sample(MAX_VNODES);
      return new Vnodes(
          ring.members().stream().mapToInt(MemberInfo::vnodes).sum(),
          drawn.stream().map(Vnode::broker).toList(),
          drawn.stream().map(vnode -> (float) vnode.position()).toList());
    }
  }

  /** A topic's partitions, by id. */
  record Placed(
      String name,
      boolean internal,
      List<Float> positions,
      List<Integer> leaders,
      List<List<Integer>> replicas) {
    static Placed of(TopicInfo topic) {
      List<PartitionInfo> partitions = topic.partitions();
      return new Placed(
          topic.name(),
          topic.name().equals(Groups.TOPIC),
          partitions.stream()
              .map(one -> (float) Ring.position(new PartitionId(topic.name(), one.id())))
              .toList(),
          partitions.stream().map(PartitionInfo::leader).toList(),
          partitions.stream().map(PartitionInfo::replicas).toList());
    }
  }

  /**
   * A key's way to its owner.
   *
   * @param reason why the owner is not the first clockwise, or null if it is
   */
  record Trace(
      String topic,
      Content key,
      long point,
      KeyRange range,
      int partition,
      double position,
      List<Vnode> walk,
      List<Integer> clockwise,
      List<Integer> replicas,
      int leader,
      @Nullable String reason) {}

  private RingViews() {}

  static Layout layout(Call call) {
    RingInfo ring = call.admin().ring();
    Metadata metadata = call.admin().metadata();
    return new Layout(
        ClusterViews.Brokers.of(ring, metadata),
        Vnodes.of(ring),
        metadata.topics().stream()
            .map(Placed::of)
            .sorted(Comparator.comparing(Placed::name))
            .toList());
  }

  static Trace owner(Call call) {
    String topic = call.text("topic");
    byte[] key =
        call.optional("hex", HexFormat.of()::parseHex)
            .orElseGet(() -> call.text("key").getBytes(UTF_8));
    KeyOwner found = call.admin().owner(topic, key);
    RingInfo ring = call.admin().ring();
    var partition = new PartitionId(topic, found.partition());
    return new Trace(
        topic,
        Content.of(key, Content.GLIMPSE_BYTES),
        KeyPartitioner.point(key),
        found.range(),
        found.partition(),
        Ring.position(partition),
        ring.toRing().walk(partition, MAX_WALK),
        found.clockwise(),
        found.replicas(),
        found.leader(),
        OwnerReason.of(found, ring, isKnownToMove(call, partition)));
  }

  /** The rest is worth showing while ZooKeeper is out of reach. */
  private static boolean isKnownToMove(Call call, PartitionId partition) {
    try {
      return call.admin().rebalanceStatus().isMoving(partition.topic(), partition.index());
    } catch (GyreException unknown) {
      return false;
    }
  }
}
