package dev.gyre.cli.admin;

import dev.gyre.client.Admin;
import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Option;

/** The mixin of a command that acts at a place in some or all of a topic's partitions. */
final class PartitionsOption {
  @Option(
      names = "--partition",
      paramLabel = "P",
      split = ",",
      description = "Only these partitions.")
  List<Integer> ids = new ArrayList<>();

  /** In the partitions' order. An offset that the user gave is not checked. */
  Map<TopicPartition, Long> offsetsAt(Admin admin, String topic, Position position) {
    if (position instanceof Position.Time at) {
      return admin.offsetsAt(topic, ids, at.time());
    }
    if (position instanceof Position.Latest) {
      return admin.endOffsets(topic, ids);
    }
    var offsets = new TreeMap<>(admin.startOffsets(topic, ids));
    if (position instanceof Position.Offset exact) {
      offsets.replaceAll((partition, start) -> exact.offset());
    }
    return offsets;
  }
}
