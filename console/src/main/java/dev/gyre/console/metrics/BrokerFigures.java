package dev.gyre.console.metrics;

import dev.gyre.broker.Instruments;
import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.journal.JournalGauge;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.server.Listener;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.broker.vitals.Door;
import dev.gyre.broker.vitals.Vitals;
import dev.gyre.console.health.Readiness;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.zookeeper.ControllerNode;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** One broker's roles, traffic, disk and connections. */
record BrokerFigures(Instruments broker, Standing standing) {
  /** A rate misses the first value of a series, so those that alerts go by start at 0. */
  private static final Set<ErrorCode> GRAVE =
      Set.of(ErrorCode.DISK_FULL, ErrorCode.TOO_MANY_PRODUCERS, ErrorCode.NOT_ENOUGH_REPLICAS);

  void writeTo(Sheet sheet) {
    writeRoles(sheet);
    writeTraffic(sheet);
    writeDisk(sheet);
    writeConnections(sheet);
  }

  private void writeRoles(Sheet sheet) {
    int id = broker.settings().id();
    UUID incarnation = broker.cluster().incarnation();
    var readiness = new Readiness(standing, id, incarnation);
    ControllerNode controller = standing.state().controller().node();
    List<PartitionNode> held =
        standing
            .state()
            .partitionsAt(TopicNode.Stage.IN_USE)
            .map(Stored::node)
            .filter(partition -> partition.replicas().contains(id))
            .toList();
    List<PartitionRef> incoming =
        held.stream()
            .filter(partition -> partition.isCopiedTo(id))
            .map(partition -> new PartitionRef(partition.topic(), partition.index()))
            .toList();
    sheet.put(
        Metric.BROKER_IDENTITY, 1, id, broker.settings().rack(), standing.state().clusterId());
    sheet.put(Metric.BROKER_READY, readiness.obstacle().isEmpty());
    sheet.put(Metric.BROKER_CONTROLLER, incarnation.equals(controller.incarnation()));
    sheet.put(Metric.BROKER_ZOOKEEPER_CONNECTED, broker.cluster().isConnected());
    sheet.put(
        Metric.BROKER_LEADERS,
        held.stream().filter(one -> incarnation.equals(one.leaderIncarnation())).count());
    sheet.put(Metric.BROKER_REPLICAS, held.size());
    sheet.put(Metric.BROKER_REPLICAS_BEHIND, readiness.replicasBehind());
    sheet.put(Metric.BROKER_IN_SYNC_DROPS_TOTAL, broker.vitals().lostSeats());
    sheet.put(Metric.BROKER_INCOMING_COPIES, incoming.size());
    sheet.put(
        Metric.BROKER_INCOMING_BYTES, incoming.stream().mapToLong(broker.store()::sizeOf).sum());
  }

  private void writeTraffic(Sheet sheet) {
    Vitals vitals = broker.vitals();
    sheet.put(Metric.RECEIVED_RECORDS_TOTAL, vitals.total().receivedRecords().sum());
    sheet.put(Metric.RECEIVED_BYTES_TOTAL, vitals.total().receivedBytes().sum());
    sheet.put(Metric.SENT_BYTES_TOTAL, vitals.total().sentBytes().sum());
    for (ErrorCode reason : ErrorCode.values()) {
      long refused = vitals.refusedBatches().of(reason);
      if (refused > 0 || GRAVE.contains(reason)) {
        sheet.put(Metric.REFUSED_BATCHES_TOTAL, refused, reason);
      }
    }
  }

  private void writeDisk(Sheet sheet) {
    JournalGauge journal = broker.store().journal();
    sheet.put(Metric.JOURNAL_WRITTEN_BYTES_TOTAL, journal.durableBytes());
    sheet.put(Metric.JOURNAL_HELD_BYTES, journal.heldBytes());
    sheet.put(Metric.JOURNAL_LIMIT_BYTES, journal.maxHeldBytes());
    sheet.put(
        Metric.DISK_STORED_BYTES,
        broker.store().readable().stream().mapToLong(PartitionLog::sizeInBytes).sum());
    sheet.put(Metric.DISK_MIN_FREE_BYTES, broker.settings().minFreeBytes());
    try {
      sheet.put(Metric.DISK_FREE_BYTES, broker.disk().usableBytes(broker.settings().data()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void writeConnections(Sheet sheet) {
    Vitals vitals = broker.vitals();
    for (Door door : Door.values()) {
      sheet.put(Metric.CONNECTIONS, vitals.connections().of(door), door);
      sheet.put(Metric.REFUSED_CONNECTIONS_TOTAL, vitals.refusedConnections().of(door), door);
    }
    Listener listener = broker.listener();
    BrokerSettings settings = broker.settings();
    sheet.put(Metric.CONNECTIONS_LIMIT, listener.maxConnections());
    sheet.put(Metric.MEMORY_USED_BYTES, listener.requestBytes(), "request");
    sheet.put(Metric.MEMORY_USED_BYTES, listener.deliveryBytes(), "delivery");
    sheet.put(Metric.MEMORY_LIMIT_BYTES, settings.requestMemoryBytes(), "request");
    sheet.put(Metric.MEMORY_LIMIT_BYTES, settings.deliveryMemoryBytes(), "delivery");
  }
}
