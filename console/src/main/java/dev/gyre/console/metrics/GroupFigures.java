package dev.gyre.console.metrics;

import dev.gyre.broker.Instruments;
import dev.gyre.broker.access.Rights;
import dev.gyre.broker.cluster.ClusterView;
import dev.gyre.broker.cluster.Topic;
import dev.gyre.client.GroupDescription.Partition;
import dev.gyre.client.net.GroupLag;
import dev.gyre.protocol.message.DescribeGroup;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;

/** The lag of the groups that a broker coordinates, so that one broker reports each group. */
record GroupFigures(Instruments broker, ClusterView view, int limit) {
  /**
   * What was left out.
   *
   * @param unanswered groups, or topics of groups, whose lag is not wholly known. A part of it
   *     would look like good news.
   */
  record Omitted(int beyondLimit, int unanswered) {}

  /** A group that has no offsets has a row without a topic, for the count of its members. */
  private record Row(String group, int members, String topic, long lag, long missed) {}

  /** Beyond the limit it keeps the largest lags, which are what alerts need. */
  Omitted writeTo(Sheet sheet, Rights rights) {
    var survey = new GroupSurvey(broker, view);
    Map<String, DescribeGroup.Reply> groups = survey.groups(rights::seesGroup);
    // After the groups' offsets, so that none of those lies beyond its end.
    Map<UUID, Map<Integer, Offsets>> logs =
        survey.offsets(
            groups.values().stream()
                .flatMap(group -> group.topics().stream())
                .filter(topic -> rights.seesTopic(topic.name()))
                .map(DescribeGroup.Topic::id)
                .collect(Collectors.toSet()));
    var rows = new ArrayList<Row>();
    groups.forEach((name, group) -> rows.addAll(rowsOf(name, group, logs, rights)));
    rows.sort(
        Comparator.<Row>comparingLong(row -> -row.lag)
            .thenComparing(Row::group)
            .thenComparing(Row::topic));
    rows.stream()
        .limit(limit)
        .collect(Collectors.groupingBy(Row::group))
        .values()
        .forEach(ofGroup -> write(sheet, ofGroup));
    return new Omitted(
        Math.max(0, rows.size() - limit),
        survey.unanswered() + (int) rows.stream().filter(row -> row.lag < 0).count());
  }

  private List<Row> rowsOf(
      String name,
      DescribeGroup.Reply group,
      Map<UUID, Map<Integer, Offsets>> logs,
      Rights rights) {
    int members = group.members().size();
    var rows = new ArrayList<Row>();
    for (DescribeGroup.Topic read : group.topics()) {
      Topic topic = view.topic(read.id()).orElse(null);
      if (topic != null && rights.seesTopic(topic.name())) {
        List<Partition> partitions =
            new GroupLag(read, topic.lineage(), group.members())
                .against(logs.getOrDefault(topic.id(), Map.of()));
        boolean known = partitions.stream().allMatch(partition -> partition.lag() >= 0);
        rows.add(
            new Row(
                name,
                members,
                topic.name(),
                known ? partitions.stream().mapToLong(Partition::lag).sum() : -1,
                partitions.stream().mapToLong(Partition::missed).sum()));
      }
    }
    return rows.isEmpty() ? List.of(new Row(name, members, "", 0, 0)) : rows;
  }

  private static void write(Sheet sheet, List<Row> ofGroup) {
    sheet.put(Metric.GROUP_MEMBERS, ofGroup.get(0).members, ofGroup.get(0).group);
    for (Row row : ofGroup) {
      if (!row.topic.isEmpty() && row.lag >= 0) {
        sheet.put(Metric.GROUP_LAG_RECORDS, row.lag, row.group, row.topic);
        sheet.put(Metric.GROUP_MISSED_RECORDS, row.missed, row.group, row.topic);
      }
    }
  }
}
