package dev.gyre.console.metrics;

import dev.gyre.broker.Instruments;
import dev.gyre.broker.access.Rights;
import dev.gyre.broker.vitals.Flow;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import java.util.Comparator;
import java.util.List;

/** The traffic and size of the topics that a broker holds a part of. */
record TopicFigures(Instruments broker, ClusterState state, int limit) {
  private record Row(String topic, long records, long received, long sent, long stored) {}

  /** Beyond the limit it keeps the busiest. Totals only grow, so that choice seldom changes. */
  int writeTo(Sheet sheet, Rights rights) {
    List<Row> rows =
        state
            .topicsAt(TopicNode.Stage.IN_USE)
            .map(Stored::node)
            .filter(topic -> !topic.name().equals(Groups.TOPIC) && rights.seesTopic(topic.name()))
            .filter(this::isHeld)
            .map(this::read)
            .sorted(
                Comparator.<Row>comparingLong(row -> -row.received - row.sent)
                    .thenComparing(Row::topic))
            .toList();
    for (Row row : rows.subList(0, Math.min(limit, rows.size()))) {
      sheet.put(Metric.TOPIC_RECEIVED_RECORDS_TOTAL, row.records, row.topic);
      sheet.put(Metric.TOPIC_RECEIVED_BYTES_TOTAL, row.received, row.topic);
      sheet.put(Metric.TOPIC_SENT_BYTES_TOTAL, row.sent, row.topic);
      sheet.put(Metric.TOPIC_STORED_BYTES, row.stored, row.topic);
    }
    return Math.max(0, rows.size() - limit);
  }

  private boolean isHeld(TopicNode topic) {
    return state.partitionsOf(topic).stream()
        .anyMatch(partition -> partition.node().replicas().contains(broker.settings().id()));
  }

  private Row read(TopicNode topic) {
    Flow flow = broker.vitals().flowOf(topic.id());
    return new Row(
        topic.name(),
        flow.receivedRecords().sum(),
        flow.receivedBytes().sum(),
        flow.sentBytes().sum(),
        state.partitionsOf(topic).stream()
            .map(partition -> new PartitionRef(topic.id(), partition.node().index()))
            .mapToLong(broker.store()::sizeOf)
            .sum());
  }
}
