package dev.gyre.cli.rebalance;

import static dev.gyre.broker.settings.Units.formatBytes;
import static dev.gyre.broker.settings.Units.formatDuration;

import dev.gyre.cli.shell.Table;
import dev.gyre.client.Move;
import dev.gyre.client.RebalancePlan;
import dev.gyre.client.RebalanceStatus;
import dev.gyre.console.report.Balance;
import dev.gyre.console.report.MoveSummary;
import dev.gyre.console.report.Words;
import dev.gyre.protocol.message.LoadInfo;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A plan as people read it. The totals come last, where a long list does not push them away. */
final class PlanText {
  private PlanText() {}

  static List<String> of(RebalancePlan plan, long throttle, int rows) {
    Map<Integer, Long> incoming =
        plan.moves().stream()
            .collect(Collectors.groupingBy(Move::to, Collectors.summingLong(Move::remaining)));
    var lines = new ArrayList<>(MoveText.tables(plan.moves(), plan.adjustments(), rows));
    lines.addAll(brokers(plan, incoming).lines());
    lines.add("");
    LoadInfo load = plan.load();
    if (load.brokers().isEmpty()) {
      lines.add("Before: " + Balance.of(plan.before()));
      lines.add("After:  " + Balance.of(plan.after()));
    } else {
      lines.addAll(LoadText.table(load));
      lines.add("");
      lines.add("Before: " + LoadText.busiest(load, LoadInfo.BrokerLoad::before));
      lines.add("After:  " + LoadText.busiest(load, LoadInfo.BrokerLoad::after));
    }
    lines.add(MoveSummary.of(plan.moves(), plan.adjustments()) + time(incoming, throttle));
    return lines;
  }

  /** What would keep the plan from being carried out, or from reaching its aim. */
  static List<String> warnings(RebalancePlan plan) {
    var warnings = new ArrayList<String>();
    plan.shortages().forEach(shortage -> warnings.add(MoveSummary.of(shortage)));
    warnings.addAll(Blockage.lines(plan.moves(), plan.adjustments()));
    warnings.addAll(LoadText.warnings(plan.load()));
    return warnings;
  }

  private static Table brokers(RebalancePlan plan, Map<Integer, Long> incoming) {
    Map<Integer, MemberInfo> before = byId(plan.before());
    Map<Integer, MemberInfo> after = byId(plan.after());
    var ids = new TreeSet<>(before.keySet());
    ids.addAll(after.keySet());
    var table = new Table("BROKER", "WEIGHT", "LEADERS", "REPLICAS", "REPLICA-SHARE", "RECEIVES");
    for (int id : ids) {
      MemberInfo old = before.get(id);
      MemberInfo next = after.get(id);
      Long bytes = incoming.get(id);
      table.row(
          id,
          change(old, next, member -> member.isDraining() ? 0 : Words.number(member.weight())),
          change(old, next, MemberInfo::leaders),
          change(old, next, MemberInfo::replicas),
          change(old, next, member -> Words.share(member.replicaShare())),
          bytes == null ? "" : formatBytes(bytes));
    }
    return table;
  }

  private static String change(
      @Nullable MemberInfo old, @Nullable MemberInfo next, Function<MemberInfo, Object> figure) {
    String from = old == null ? "0" : figure.apply(old).toString();
    String to = next == null ? "0" : figure.apply(next).toString();
    return from.equals(to) ? from : from + "->" + to;
  }

  /** Only a least time: the senders are throttled too. */
  private static String time(Map<Integer, Long> incoming, long throttle) {
    long seconds = incoming.isEmpty() ? 0 : Collections.max(incoming.values()) / throttle;
    return throttle == RebalanceStatus.UNLIMITED || seconds == 0
        ? ""
        : " At %s, that takes %s or more."
            .formatted(MoveText.speed(throttle), formatDuration(Duration.ofSeconds(seconds)));
  }

  private static Map<Integer, MemberInfo> byId(RingInfo ring) {
    return ring.members().stream().collect(Collectors.toMap(MemberInfo::id, member -> member));
  }
}
