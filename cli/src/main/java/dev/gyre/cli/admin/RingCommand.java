package dev.gyre.cli.admin;

import dev.gyre.cli.rebalance.RingText;
import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.JsonOption;
import dev.gyre.cli.shell.ServerOption;
import dev.gyre.cli.shell.Shell;
import dev.gyre.cli.shell.Table;
import dev.gyre.client.Admin;
import dev.gyre.client.KeyOwner;
import dev.gyre.console.report.OwnerReason;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.ring.KeyPartitioner;
import dev.gyre.ring.KeyRange;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code gyre ring}. */
@Command(
    name = "ring",
    description = "Show the hash ring, find a key's broker, or simulate a change.",
    subcommands = SimulateCommand.class)
public final class RingCommand implements Runnable {
  @Mixin ServerOption serverOfShow;
  @Mixin JsonOption jsonOfShow;
  @Spec CommandSpec spec;

  private final Shell shell;

  record Owner(
      String topic,
      String key,
      int partition,
      long point,
      KeyRange range,
      List<Integer> clockwise,
      List<Integer> replicas,
      int owner,
      @Nullable String reason) {}

  public RingCommand(Shell shell) {
    this.shell = shell;
  }

  @Override
  public void run() {
    print(serverOfShow, jsonOfShow);
  }

  @Command(
      description =
          "Show the brokers on the ring, with what each holds and its share. This is the default.")
  void show(@Mixin ServerOption server, @Mixin JsonOption json) {
    refuseMisplacedOptions();
    print(server, json);
  }

  @Command(description = "Show a key's partition, and the broker that owns it.")
  void owner(
      @Parameters(paramLabel = "TOPIC", description = "The topic.") String topic,
      @Parameters(paramLabel = "KEY", description = "The key, as a line of `gyre produce` has it.")
          String key,
      @Mixin ServerOption server,
      @Mixin JsonOption json) {
    refuseMisplacedOptions();
    try (Admin admin = server.admin()) {
      byte[] bytes = shell.bytesOf(key);
      KeyOwner found = admin.owner(topic, bytes);
      var owner =
          new Owner(
              topic,
              key,
              found.partition(),
              KeyPartitioner.point(bytes),
              found.range(),
              found.clockwise(),
              found.replicas(),
              found.leader(),
              reason(server, topic, found, admin.ring()));
      json.print(shell, owner, () -> text(owner));
    }
  }

  Shell shell() {
    return shell;
  }

  /** Passing over a {@code --server} would quietly ask another cluster. */
  void refuseMisplacedOptions() {
    if (spec.commandLine().getParseResult().matchedOptions().stream()
        .anyMatch(option -> !option.inherited())) {
      throw CommandException.wrongCall("Put --server, --json and the login after the subcommand.");
    }
  }

  private void print(ServerOption server, JsonOption json) {
    try (Admin admin = server.admin()) {
      RingInfo ring = admin.ring();
      json.print(shell, ring, () -> RingText.of(ring));
    }
  }

  private static @Nullable String reason(
      ServerOption server, String topic, KeyOwner found, RingInfo ring) {
    boolean moving =
        server
            .movesIfKnown()
            .filter(status -> status.isMoving(topic, found.partition()))
            .isPresent();
    return OwnerReason.of(found, ring, moving);
  }

  private static List<String> text(Owner owner) {
    List<String> lines = new ArrayList<>();
    lines.add("key        " + owner.key());
    lines.add("partition  " + owner.topic() + "/" + owner.partition());
    if (!owner.range().equals(KeyRange.whole(owner.partition()))) {
      lines.add("point      %08x, in %s".formatted(owner.point(), TopicText.range(owner.range())));
    }
    lines.add("clockwise  " + Table.cell(owner.clockwise()));
    lines.add("owner      " + (owner.owner() < 0 ? "none" : "broker " + owner.owner()));
    if (owner.reason() != null) {
      lines.add("why        " + owner.reason());
    }
    return lines;
  }
}
