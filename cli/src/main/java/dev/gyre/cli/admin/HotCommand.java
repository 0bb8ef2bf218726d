package dev.gyre.cli.admin;

import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.cli.shell.JsonOption;
import dev.gyre.cli.shell.ServerOption;
import dev.gyre.client.Admin;
import dev.gyre.client.TopicTraffic;
import dev.gyre.console.report.HotSpots;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

/** {@code gyre topic hot}. */
@Command(
    name = "hot",
    description = "Show which partitions, keys and brokers take a topic's traffic.")
final class HotCommand implements Runnable {
  @ParentCommand TopicCommand parent;

  @Parameters(paramLabel = "NAME", description = "The topic.")
  String name;

  @Mixin ServerOption server;
  @Mixin JsonOption json;

  record Result(
      String name,
      long bytesPerSecond,
      List<HotSpots.Partition> partitions,
      List<HotSpots.Key> keys,
      List<HotSpots.Broker> brokers,
      List<String> advice) {}

  @Override
  public void run() {
    try (Admin admin = server.admin()) {
      TopicTraffic traffic = admin.measureTraffic(name);
      HotSpots spots = HotSpots.of(traffic);
      List<String> advice = HotText.advice(spots, TopicSettings.stored(traffic.settings()));
      json.print(
          parent.shell(),
          new Result(
              name,
              spots.bytesPerSecond(),
              spots.partitions(),
              spots.keys(),
              spots.brokers(),
              advice),
          () -> HotText.lines(spots, advice));
    }
  }
}
