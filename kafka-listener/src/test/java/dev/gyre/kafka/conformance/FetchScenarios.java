package dev.gyre.kafka.conformance;

import static dev.gyre.kafka.conformance.Requests.EARLIEST;
import static dev.gyre.kafka.conformance.Requests.LATEST;
import static dev.gyre.kafka.conformance.Requests.TIME;
import static dev.gyre.kafka.conformance.Requests.batch;
import static dev.gyre.kafka.conformance.Requests.fetch;
import static dev.gyre.kafka.conformance.Requests.from;
import static dev.gyre.kafka.conformance.Requests.listOffsets;
import static dev.gyre.kafka.conformance.Requests.produce;
import static dev.gyre.kafka.conformance.Requests.records;
import static dev.gyre.kafka.conformance.Requests.trim;
import static dev.gyre.kafka.conformance.Scenario.inEveryVersion;
import static dev.gyre.kafka.conformance.Scenario.once;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.errors.InvalidMetadataException;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;

final class FetchScenarios {
  static final List<Scenario> ALL =
      List.of(
          inEveryVersion(
              ApiKeys.FETCH,
              "reads start at the batch that holds the offset",
              FetchScenarios::reads),
          once("limits hold, except for the first batch", FetchScenarios::limits),
          once("a fetch waits for enough bytes", FetchScenarios::waiting),
          once("a waiting fetch hears that its topic is gone", FetchScenarios::deletion),
          inEveryVersion(ApiKeys.FETCH, "sessions", FetchScenarios::sessions).from(7),
          inEveryVersion(ApiKeys.LIST_OFFSETS, "offsets are found by time", FetchScenarios::times),
          inEveryVersion(
              ApiKeys.OFFSET_FOR_LEADER_EPOCH, "epochs have ends", FetchScenarios::epochs));

  /** Longer than a connection's patience, so a fetch that waits it out fails the scenario. */
  private static final int FOREVER_MILLIS = 600_000;

  private FetchScenarios() {}

  private static void reads(Trial trial) throws IOException {
    String topic = trial.topic(2);
    trial.ask("write", produce(topic, 0, batch("a", "b", "c")));
    trial.ask("write", produce(topic, 0, batch("d")));
    for (long offset : new long[] {0, 1, 3, 4}) {
      trial.ask("from " + offset, fetch(topic, from(0, offset), from(1, 0)));
    }
    trial.ask("committed only", fetch(topic, from(0, 0)).setIsolationLevel((byte) 1));
    trial.refused("past the end", fetch(topic, from(0, 5)).setMaxWaitMs(FOREVER_MILLIS));
    trial.refused("negative", fetch(topic, from(0, -1)));
    trial.refused("unknown partition", fetch(topic, from(0, 0), from(2, 0)));
    trial.refused("unknown topic", fetch("absent", from(0, 0)));
    trial.ask("nothing", fetch(topic).setTopics(List.of()));
    if (trial.version(ApiKeys.FETCH) >= 9) {
      trial.ask("the leader's epoch", fetch(topic, from(0, 0).setCurrentLeaderEpoch(0)));
      trial.refused("a later epoch", fetch(topic, from(0, 0).setCurrentLeaderEpoch(1)));
    }
    trial.ask("trim", trim(topic, 0, 2));
    trial.refused("before the start", fetch(topic, from(0, 1)));
    trial.ask("from the start", fetch(topic, from(0, 2)));
    trial.ask(
        "write zstd",
        produce(topic, 1, MemoryRecords.withRecords(Compression.zstd().build(), records("z"))));
    trial.ask("read zstd", fetch(topic, from(1, 0)));
  }

  private static void limits(Trial trial) throws IOException {
    String topic = trial.topic(2);
    String value = "x".repeat(1000);
    int size = batch(value).sizeInBytes();
    for (int i = 0; i < 8; i++) {
      trial.ask("write", produce(topic, i % 2, batch(value)));
    }
    for (int limit : new int[] {0, 1, size, 2 * size - 1, 2 * size + 100, 5 * size + 200}) {
      trial.ask(limit + " in all", fetch(topic, from(0, 0), from(1, 0)).setMaxBytes(limit));
      trial.ask(
          limit + " each",
          fetch(
              topic,
              from(0, 0).setPartitionMaxBytes(limit),
              from(1, 0).setPartitionMaxBytes(limit)));
    }
    trial.ask("the first has nothing", fetch(topic, from(0, 4), from(1, 0)).setMaxBytes(1));
    trial.ask("in the order asked", fetch(topic, from(1, 0), from(0, 0)).setMaxBytes(1));
    for (int offset = 0; offset <= 4; offset++) {
      trial.ask("straight on", fetch(topic, from(0, offset)).setMaxBytes(size + 100));
    }
  }

  private static void waiting(Trial trial) throws IOException {
    String topic = trial.topic(2);
    long before = System.nanoTime();
    trial.ask("nothing comes", fetch(topic, from(0, 0)).setMaxWaitMs(300));
    trial.note("it has waited", System.nanoTime() - before > Duration.ofMillis(250).toNanos());
    trial.ask("no minimum", fetch(topic, from(0, 0)).setMinBytes(0).setMaxWaitMs(FOREVER_MILLIS));
    Line any = trial.begin(fetch(topic, from(0, 0)).setMaxWaitMs(FOREVER_MILLIS));
    Line much =
        trial.begin(
            fetch(topic, from(0, 0), from(1, 0)).setMinBytes(1000).setMaxWaitMs(FOREVER_MILLIS));
    trial.ask("a little", produce(topic, 0, batch("x".repeat(600))));
    trial.granted("the fetch for anything", any);
    trial.ask("too little in time", fetch(topic, from(0, 0)).setMinBytes(1000).setMaxWaitMs(200));
    trial.note("the fetch for more is answered", much.hasReply());
    trial.ask("enough", produce(topic, 1, batch("x".repeat(600))));
    trial.granted("the fetch for more", much);
  }

  private static void deletion(Trial trial) throws IOException {
    String topic = trial.topic(1);
    Line waiting = trial.begin(fetch(topic, from(0, 0)).setMaxWaitMs(FOREVER_MILLIS));
    trial.ask("a shorter wait", fetch(topic, from(0, 0)).setMaxWaitMs(200));
    trial.ask("delete", AdminScenarios.delete(trial, topic));
    // Either of two codes, by how far the deletion has come. Both send a client to the metadata.
    short code =
        waiting.<FetchResponseData>receive().responses().get(0).partitions().get(0).errorCode();
    trial.note(
        "it looks the topic up",
        Errors.forCode(code).exception() instanceof InvalidMetadataException);
  }

  private static void sessions(Trial trial) throws IOException {
    String topic = trial.topic(1);
    FetchResponseData opened =
        trial.send(trial.connect(), fetch(topic, from(0, 0)).setSessionEpoch(0)).receive();
    trial.note("a session is opened", opened.sessionId() != 0);
    trial.differs(Difference.NO_FETCH_SESSIONS, "outcome", false, true);
    trial.ask("closing it", fetch(topic, from(0, 0)).setSessionId(opened.sessionId()));
    trial.refused("an unknown one", fetch(topic, from(0, 0)).setSessionId(7).setSessionEpoch(1));
    trial.refused("going on with none", fetch(topic, from(0, 0)).setSessionEpoch(1));
  }

  private static void times(Trial trial) throws IOException {
    String topic = trial.topic(2);
    trial.ask("write", produce(topic, 0, batch("a", "b", "c")));
    trial.ask(
        "write",
        produce(
            topic,
            0,
            MemoryRecords.withRecords(Compression.lz4().build(), records("d", "e", "f", "g"))));
    for (long time : new long[] {EARLIEST, LATEST, 0, TIME, TIME + 1, TIME + 2500, TIME + 3001}) {
      trial.ask("at " + time, listOffsets(topic, 0, time));
      trial.ask("empty, at " + time, listOffsets(topic, 1, time));
    }
    trial.refused("unknown partition", listOffsets(topic, 2, LATEST));
    trial.refused("unknown topic", listOffsets("absent", 0, LATEST));
    trial.refused("a newer version's question", listOffsets(topic, 0, -4));
    var latest = new ListOffsetsRequestData.ListOffsetsPartition().setTimestamp(LATEST);
    trial.refused("a partition twice", listOffsets(topic, latest, latest));
    trial
        .differs(Difference.LENIENCE, "errorCode", Errors.NONE, Errors.INVALID_REQUEST)
        .andSoDoesTheRest();
    if (trial.version(ApiKeys.LIST_OFFSETS) >= 4) {
      trial.ask("committed only", listOffsets(topic, latest).setIsolationLevel((byte) 1));
      trial.refused("a later epoch", listOffsets(topic, latest.setCurrentLeaderEpoch(1)));
    }
    if (trial.version(ApiKeys.LIST_OFFSETS) >= 7) {
      trial.ask("the latest time", listOffsets(topic, 0, -3));
      trial.ask("the latest time of nothing", listOffsets(topic, 1, -3));
    }
    trial.ask("trim", trim(topic, 0, 2));
    trial.ask("the start", listOffsets(topic, 0, EARLIEST));
    trial.ask("a time before the start", listOffsets(topic, 0, 0));
  }

  private static void epochs(Trial trial) throws IOException {
    String topic = trial.topic(1);
    trial.ask("empty", endOf(topic, 0, 0, -1));
    trial.ask("write", produce(topic, 0, batch("a", "b")));
    for (int epoch = -1; epoch <= 1; epoch++) {
      trial.ask("epoch " + epoch, endOf(topic, 0, epoch, 0));
    }
    trial.refused("a later leader", endOf(topic, 0, 0, 1));
    trial.refused("unknown partition", endOf(topic, 1, 0, -1));
    trial.refused("unknown topic", endOf("absent", 0, 0, -1));
  }

  private static OffsetForLeaderEpochRequestData endOf(
      String topic, int partition, int epoch, int believed) {
    var request = new OffsetForLeaderEpochRequestData().setReplicaId(-1);
    request
        .topics()
        .add(
            new OffsetForLeaderEpochRequestData.OffsetForLeaderTopic()
                .setTopic(topic)
                .setPartitions(
                    List.of(
                        new OffsetForLeaderEpochRequestData.OffsetForLeaderPartition()
                            .setPartition(partition)
                            .setLeaderEpoch(epoch)
                            .setCurrentLeaderEpoch(believed))));
    return request;
  }
}
