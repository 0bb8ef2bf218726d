package dev.gyre.console.web;

import dev.gyre.client.GroupDescription;
import java.util.List;

/** A group, as {@code gyre group describe} shows it. */
record GroupView(GroupDescription group, Totals totals) {
  record Totals(List<String> topics, long lag, boolean lagKnown) {}

  static GroupView of(Call call) {
    GroupDescription group = call.admin().describeGroup(call.text("name"));
    return new GroupView(
        group,
        new Totals(
            group.partitions().stream().map(GroupDescription.Partition::topic).distinct().toList(),
            group.lag(),
            group.knowsAllLag()));
  }
}
