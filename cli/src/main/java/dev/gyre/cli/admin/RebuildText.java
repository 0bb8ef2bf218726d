package dev.gyre.cli.admin;

import dev.gyre.broker.recovery.Rebuild;
import dev.gyre.cli.shell.Table;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A rebuild's plan, for people and for scripts. */
record RebuildText(Rebuild plan) {

  /** What {@code --json} prints. */
  record Result(
      String cluster,
      boolean needed,
      List<Integer> missing,
      List<Topic> topics,
      List<String> users,
      List<String> warnings) {}

  record Topic(String name, String id, Map<String, String> settings, List<Partition> partitions) {}

  /** The candidates are the brokers that may lead it; none if it stays offline. */
  record Partition(
      int id,
      List<Integer> replicas,
      List<Integer> candidates,
      long endOffset,
      List<Integer> lacking) {}

  Result result() {
    Map<String, List<Partition>> byTopic =
        plan.partitions().stream()
            .collect(
                Collectors.groupingBy(
                    Rebuild.Partition::topic,
                    Collectors.mapping(RebuildText::partitionOf, Collectors.toList())));
    return new Result(
        plan.cluster().toString(),
        plan.isNeeded(),
        List.copyOf(plan.missing()),
        plan.topics().stream()
            .map(
                topic ->
                    new Topic(
                        topic.name(),
                        topic.id().toString(),
                        new TreeMap<>(topic.settings()),
                        byTopic.getOrDefault(topic.name(), List.of())))
            .toList(),
        plan.users(),
        plan.warnings());
  }

  /** A row for each topic, and then one for each partition that stays offline. */
  List<String> lines() {
    var topics = new Table("TOPIC", "PARTITIONS", "OFFLINE", "ENDS", "SETTINGS");
    var offline = new Table("OFFLINE", "END", "LACKS");
    for (Topic topic : result().topics()) {
      List<Partition> stuck =
          topic.partitions.stream().filter(partition -> partition.candidates.isEmpty()).toList();
      topics.row(
          topic.name,
          topic.partitions.size(),
          stuck.size(),
          topic.partitions.stream().mapToLong(Partition::endOffset).sum(),
          topic.settings.entrySet());
      stuck.forEach(
          partition ->
              offline.row(topic.name + "/" + partition.id, partition.endOffset, partition.lacking));
    }
    var lines = new ArrayList<>(topics.lines());
    if (offlineCount() > 0) {
      lines.add("");
      lines.addAll(offline.lines());
    }
    return lines;
  }

  String summary() {
    String state =
        "Cluster %s gets these topics, and the settings, users (%d) and rights of the latest copy of its state. "
            .formatted(plan.cluster(), plan.users().size());
    return state
        + (offlineCount() == 0
            ? "Every partition will be led by a copy that has all its acknowledged records."
            : "The partitions listed as offline may lack acknowledged records, and stay offline until `gyre recover TOPIC` accepts that.");
  }

  private long offlineCount() {
    return plan.partitions().stream().filter(partition -> !partition.isWhole()).count();
  }

  private static Partition partitionOf(Rebuild.Partition planned) {
    PartitionNode node = planned.node();
    return new Partition(
        node.index(),
        node.replicas(),
        planned.isWhole() ? node.inSync().stream().map(Seat::broker).toList() : List.of(),
        planned.endOffset(),
        planned.lacking());
  }
}
