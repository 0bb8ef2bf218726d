package dev.gyre.cli.rebalance;

import dev.gyre.cli.shell.Table;
import dev.gyre.protocol.message.LoadInfo;
import dev.gyre.protocol.message.LoadInfo.BrokerLoad;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.ToLongFunction;

/** What a plan does to the traffic, as people read it. */
final class LoadText {
  private static final int MAX_NAMED = 5;

  private LoadText() {}

  static List<String> table(LoadInfo load) {
    var table = new Table("BROKER", "TRAFFIC", "AFTER", "TRAFFIC-SHARE");
    for (BrokerLoad broker : load.brokers()) {
      table.row(
          broker.id(),
          MoveText.speed(broker.before()),
          MoveText.speed(broker.after()),
          MoveText.speed(broker.share()));
    }
    return table.lines();
  }

  /** One sentence on the broker that is furthest above its share. */
  static String busiest(LoadInfo load, ToLongFunction<BrokerLoad> traffic) {
    return load.brokers().stream()
        .filter(broker -> broker.share() > 0)
        .max(Comparator.comparingDouble(broker -> level(broker, traffic)))
        .map(
            broker ->
                String.format(
                    Locale.ROOT,
                    "Broker %d is the busiest, with %.2fx its share of the traffic.",
                    broker.id(),
                    level(broker, traffic)))
        .orElse("No broker can take any traffic.");
  }

  static List<String> warnings(LoadInfo load) {
    long largest = load.brokers().stream().mapToLong(BrokerLoad::share).max().orElse(0);
    var warnings = new ArrayList<String>();
    load.tooHot().stream()
        .limit(MAX_NAMED)
        .forEach(
            hot ->
                warnings.add(
                    "%s/%d is too hot for any placement: it takes %s, and no broker's share is above %s. `gyre topic hot %1$s` shows whether a split would help."
                        .formatted(
                            hot.topic(),
                            hot.partition(),
                            MoveText.speed(hot.bytesPerSecond()),
                            MoveText.speed(largest))));
    if (load.tooHot().size() > MAX_NAMED) {
      warnings.add(
          "%d partitions are too hot in all. With --json, all are listed."
              .formatted(load.tooHot().size()));
    }
    return warnings;
  }

  private static double level(BrokerLoad broker, ToLongFunction<BrokerLoad> traffic) {
    return (double) traffic.applyAsLong(broker) / broker.share();
  }
}
