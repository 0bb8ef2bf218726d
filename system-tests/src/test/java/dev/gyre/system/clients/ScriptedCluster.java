package dev.gyre.system.clients;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.message.BrokerInfo;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.PartitionInfo;
import dev.gyre.protocol.message.TopicInfo;
import dev.gyre.ring.Lineage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Three scripted brokers with one topic, whose one partition broker 1 leads at first. */
final class ScriptedCluster implements BeforeEachCallback, AfterEachCallback {
  static final String TOPIC = "t";
  private static final UUID ID = new UUID(1, 1);
  private static final List<Integer> ALL = List.of(1, 2, 3);

  private final List<ScriptedBroker> brokers = new ArrayList<>();

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    while (brokers.size() < ALL.size()) {
      brokers.add(new ScriptedBroker());
    }
    tellAll(led(0, 1, 1));
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    for (ScriptedBroker broker : brokers) {
      broker.close();
    }
  }

  ScriptedBroker broker(int id) {
    return brokers.get(id - 1);
  }

  /** Broker 1 alone, so that it is the first to be asked. */
  String seed() {
    return broker(1).address().toString();
  }

  static PartitionInfo led(int partition, int leader, int epoch) {
    return new PartitionInfo(partition, leader, epoch, ALL, ALL, "");
  }

  static PartitionInfo offline(int partition, int epoch) {
    return new PartitionInfo(partition, -1, epoch, ALL, ALL, "It waits for broker 1.");
  }

  static Failure failure(ErrorCode code) {
    return new Failure(code, code + ".");
  }

  void tellAll(PartitionInfo... partitions) {
    tell(ALL, partitions);
  }

  void tellAll(Lineage lineage, PartitionInfo... partitions) {
    tell(ALL, lineage, partitions);
  }

  void tell(List<Integer> ids, PartitionInfo... partitions) {
    tell(ids, Lineage.of(partitions.length), partitions);
  }

  void tell(List<Integer> ids, Lineage lineage, PartitionInfo... partitions) {
    var view =
        new Metadata(
            ID,
            1,
            ALL.stream()
                .map(id -> new BrokerInfo(id, "127.0.0.1", broker(id).address().port()))
                .toList(),
            List.of(new TopicInfo(TOPIC, ID, 1 << 20, Map.of(), List.of(partitions), lineage)));
    ids.forEach(id -> broker(id).view = view);
  }

  /** From now on the broker says that each partition ends there. */
  void giveOffsets(int id, long end) {
    Consumer<ScriptedBroker.Received> rest = broker(id).script;
    broker(id).script =
        received -> {
          if (received.message() instanceof ListOffsets list) {
            var offsets = new Offsets(0, end, end, 0, null);
            received.reply(
                new ListOffsets.Reply(Collections.nCopies(list.partitions().size(), offsets)));
          } else {
            rest.accept(received);
          }
        };
  }

  long count(Class<? extends Control> type) {
    return brokers.stream().mapToLong(broker -> broker.count(type)).sum();
  }
}
