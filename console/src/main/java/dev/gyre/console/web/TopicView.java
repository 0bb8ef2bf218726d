package dev.gyre.console.web;

import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.client.TopicDescription;
import dev.gyre.client.TopicDescription.Partition;
import dev.gyre.console.report.HotSpots;
import java.util.List;

/** A topic, as {@code gyre topic describe} and {@code gyre topic hot} show it. */
record TopicView(TopicDescription topic, HotSpots traffic, Totals totals) {
  /**
   * The sums over the partitions whose leaders answer.
   *
   * @param offsets in a compacted topic they can be more than the records
   * @param unwell how many partitions do not serve
   */
  record Totals(long offsets, long bytes, long bytesPerSecond, long unwell, boolean elastic) {}

  static TopicView of(Call call) {
    TopicDescription topic = call.admin().describeTopic(call.text("name"));
    HotSpots traffic = HotSpots.of(call.admin().measureTraffic(topic.name()));
    List<Partition> known =
        topic.partitions().stream().filter(one -> one.endOffset() >= 0).toList();
    return new TopicView(
        topic,
        traffic,
        new Totals(
            known.stream().mapToLong(one -> one.endOffset() - one.startOffset()).sum(),
            known.stream().mapToLong(Partition::bytes).sum(),
            traffic.bytesPerSecond(),
            topic.partitions().stream().filter(one -> one.problem() != null).count(),
            TopicSettings.stored(topic.settings()).elastic()));
  }
}
