package dev.gyre.kafka.conformance;

import static dev.gyre.kafka.conformance.Requests.LATEST;
import static dev.gyre.kafka.conformance.Requests.TIME;
import static dev.gyre.kafka.conformance.Requests.batch;
import static dev.gyre.kafka.conformance.Requests.bytes;
import static dev.gyre.kafka.conformance.Requests.fetch;
import static dev.gyre.kafka.conformance.Requests.from;
import static dev.gyre.kafka.conformance.Requests.listOffsets;
import static dev.gyre.kafka.conformance.Requests.produce;
import static dev.gyre.kafka.conformance.Requests.records;
import static dev.gyre.kafka.conformance.Scenario.inEveryVersion;
import static dev.gyre.kafka.conformance.Scenario.once;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

final class ProduceScenarios {
  static final List<Scenario> ALL =
      List.of(
          inEveryVersion(ApiKeys.PRODUCE, "writes are stored in order", ProduceScenarios::writes),
          inEveryVersion(
              ApiKeys.PRODUCE, "every codec is stored as it came", ProduceScenarios::codecs),
          once("the versions before record batches are refused", ProduceScenarios::oldVersions),
          once("a write without acks is not answered", ProduceScenarios::noAcks),
          once("bad batches are refused", ProduceScenarios::badBatches),
          once("a topic's limits hold", ProduceScenarios::limits),
          once("a batch without its latest time gets one", ProduceScenarios::missingMaxTime),
          once("retries are stored once", ProduceScenarios::idempotence),
          inEveryVersion(ApiKeys.INIT_PRODUCER_ID, "producers get ids", ProduceScenarios::ids));

  private static final int CRC_AT = 17;
  private static final int ATTRIBUTES_AT = 21;
  private static final int MAX_TIME_AT = 35;
  private static final int COUNT_AT = 57;

  private ProduceScenarios() {}

  private static void writes(Trial trial) throws IOException {
    String topic = trial.topic(2);
    trial.ask("acks=all", produce(topic, 0, batch("a", "b")));
    trial.ask("acks=1", produce(topic, 0, batch("c")).setAcks((short) 1));
    trial.refused("acks=2", produce(topic, 0, batch("d")).setAcks((short) 2));
    trial.refused("unknown topic", produce("absent", 0, batch("e")));
    trial.refused("negative partition", produce(topic, -1, batch("f")));
    ProduceRequestData mixed = produce(topic, 1, batch("g"));
    mixed
        .topicData()
        .iterator()
        .next()
        .partitionData()
        .add(new ProduceRequestData.PartitionProduceData().setIndex(2).setRecords(batch("h")));
    trial.refused("one partition of two is unknown", mixed);
    trial.ask("read", fetch(topic, from(0, 0), from(1, 0)));
  }

  private static void codecs(Trial trial) throws IOException {
    String topic = trial.topic(1);
    for (CompressionType codec : CompressionType.values()) {
      ProduceRequestData request =
          produce(
              topic,
              0,
              MemoryRecords.withRecords(Compression.of(codec).build(), records("a", "b")));
      if (codec == CompressionType.ZSTD && trial.version(ApiKeys.PRODUCE) < 7) {
        trial.ask("read", fetch(topic, from(0, 0)));
        trial.refused("zstd is too new", request);
        trial
            .differs(
                Difference.LENIENCE, "errorCode", Errors.NONE, Errors.UNSUPPORTED_COMPRESSION_TYPE)
            .andSoDoesTheRest();
        return;
      }
      trial.ask(codec.name, request);
    }
    trial.ask("read", fetch(topic, from(0, 0)));
  }

  private static void oldVersions(Trial trial) throws IOException {
    String topic = trial.topic(1);
    for (int version = 0; version < 3; version++) {
      trial.note(
          "hangs up",
          trial.send(trial.connect(), produce(topic, 0, batch("a")), version, 3).isHungUp());
    }
    trial.ask("nothing is stored", listOffsets(topic, 0, LATEST));
  }

  private static void noAcks(Trial trial) throws IOException {
    String topic = trial.topic(1);
    Line line = trial.begin(produce(topic, 0, batch("a")).setAcks((short) 0));
    trial.granted("the next write", trial.send(line, produce(topic, 0, batch("b"))));
    trial.send(line, produce(topic, 0, batch("c")));
    trial.send(line, fetch(topic, from(0, 0)));
    trial.granted("a write with a read behind it", line);
    trial.granted("that read", line);
    trial.note(
        "a refusal hangs up",
        trial.send(line, produce(topic, 9, batch("d")).setAcks((short) 0)).isHungUp());
  }

  private static void badBatches(Trial trial) throws IOException {
    String topic = trial.topic(1);
    MemoryRecords damaged = batch("a");
    damaged.buffer().put(damaged.sizeInBytes() - 2, (byte) '!');
    trial.refused("bad checksum", produce(topic, 0, damaged));
    saysWhereTheLogStarts(trial);
    trial.refused("no batch", produce(topic, 0, MemoryRecords.EMPTY));
    saysWhereTheLogStarts(trial);
    trial.refused(
        "cut short",
        produce(topic, 0, MemoryRecords.readableRecords(batch("a").buffer().limit(65))));
    saysWhereTheLogStarts(trial);
    ByteBuffer one = batch("a").buffer();
    trial.refused(
        "two batches",
        produce(
            topic,
            0,
            MemoryRecords.readableRecords(
                ByteBuffer.allocate(2 * one.remaining()).put(one.duplicate()).put(one).flip())));
    saysWhereTheLogStarts(trial);
    trial.refused(
        "wrong count",
        produce(topic, 0, edited(batch("a", "b"), bytes -> bytes.putInt(COUNT_AT, 3))));
    trial.refused(
        "old format",
        produce(
            topic,
            0,
            MemoryRecords.withRecords((byte) 1, Compression.NONE, records("a".repeat(100)))));
    saysWhereTheLogStarts(trial);
    trial.refused(
        "control batch",
        produce(
            topic, 0, edited(batch("a"), bytes -> bytes.putShort(ATTRIBUTES_AT, (short) 0x20))));
    trial.ask("nothing is stored", listOffsets(topic, 0, LATEST));
  }

  private static void limits(Trial trial) throws IOException {
    String small = trial.topic(1, "max.message.bytes=2048");
    trial.ask("within the limit", produce(small, 0, batch("x".repeat(1500))));
    trial.refused("a large record", produce(small, 0, batch("x".repeat(3000))));
    saysWhereTheLogStarts(trial);
    trial.refused(
        "a large batch of small records",
        produce(small, 0, batch("x".repeat(1500), "x".repeat(1500))));
    trial
        .differs(Difference.RECORD_LIMIT, "errorCode", Errors.NONE, Errors.MESSAGE_TOO_LARGE)
        .andSoDoesTheRest();
    trial.ask(
        "a large record that compresses well",
        produce(
            small,
            0,
            MemoryRecords.withRecords(Compression.lz4().build(), records("x".repeat(3000)))));
    trial
        .differs(Difference.RECORD_LIMIT, "errorCode", Errors.MESSAGE_TOO_LARGE, Errors.NONE)
        .andSoDoesTheRest();
    String compacted = trial.topic(1, "cleanup.policy=compact");
    trial.refused(
        "no key",
        produce(
            compacted,
            0,
            MemoryRecords.withRecords(Compression.NONE, new SimpleRecord(TIME, bytes("a")))));
    trial.differs(Difference.REFUSAL_DETAILS, "recordErrors.size", 0, 1);
    trial.keepOnly(path -> !path.contains("recordErrors"));
    trial.ask(
        "a tombstone",
        produce(
            compacted,
            0,
            MemoryRecords.withRecords(
                Compression.NONE, new SimpleRecord(TIME, bytes("key"), null))));
    trial.refused(
        "a time far ahead",
        produce(
            compacted,
            0,
            MemoryRecords.withRecords(
                Compression.NONE, new SimpleRecord(4 * TIME, bytes("key"), null))));
    trial
        .differs(Difference.ANY_TIME, "errorCode", Errors.NONE, Errors.INVALID_TIMESTAMP)
        .andSoDoesTheRest();
  }

  /** Some clients leave the field to the broker. */
  private static void missingMaxTime(Trial trial) throws IOException {
    String topic = trial.topic(1);
    for (Compression codec : List.of(Compression.NONE, Compression.lz4().build())) {
      trial.ask(
          "write",
          produce(
              topic,
              0,
              edited(
                  MemoryRecords.withRecords(codec, records("a", "b")),
                  bytes -> bytes.putLong(MAX_TIME_AT, -1))));
    }
    trial.ask("read", fetch(topic, from(0, 0)));
    trial.ask("search", listOffsets(topic, 0, TIME + 1));
  }

  private static void idempotence(Trial trial) throws IOException {
    String topic = trial.topic(1);

    trial.ask("first", numbered(topic, 7, 0, 0));
    trial.ask("second", numbered(topic, 7, 0, 2));
    trial.ask("first again", numbered(topic, 7, 0, 0));
    trial.differs(Difference.NO_APPEND_TIME, "logAppendTimeMs", -1, TIME + 1000);
    trial.refused("a gap", numbered(topic, 7, 0, 6));
    trial.refused("an overlap", numbered(topic, 7, 0, 3));
    trial.refused("a new epoch that starts late", numbered(topic, 7, 1, 4));
    trial.ask("a new epoch", numbered(topic, 7, 1, 0));
    trial.refused("the old epoch", numbered(topic, 7, 0, 4));
    for (int sequence = 2; sequence <= 8; sequence += 2) {
      trial.ask("more", numbered(topic, 7, 1, sequence));
    }
    trial.ask("the fifth last again", numbered(topic, 7, 1, 0));
    trial.differs(Difference.NO_APPEND_TIME, "logAppendTimeMs", -1, TIME + 1000);
    trial.ask("read", fetch(topic, from(0, 0)));
    trial.ask("an unknown producer that starts late", numbered(topic, 8, 0, 4));
    trial
        .differs(Difference.UNKNOWN_PRODUCER, "errorCode", Errors.UNKNOWN_PRODUCER_ID, Errors.NONE)
        .andSoDoesTheRest();
  }

  private static void ids(Trial trial) throws IOException {
    var request = new InitProducerIdRequestData().setTransactionalId(null);
    InitProducerIdResponseData first = trial.ask("first", request);
    if (trial.version(ApiKeys.INIT_PRODUCER_ID) >= 3) {
      request.setProducerId(first.producerId()).setProducerEpoch(first.producerEpoch());
    }
    InitProducerIdResponseData second = trial.ask("second", request);
    trial.note("they differ", first.producerId() != second.producerId());
  }

  private static void saysWhereTheLogStarts(Trial trial) {
    trial.differs(Difference.REFUSAL_DETAILS, "logStartOffset", 0, -1);
  }

  private static ProduceRequestData numbered(String topic, long producer, int epoch, int sequence) {
    return produce(
        topic,
        0,
        MemoryRecords.withIdempotentRecords(
            Compression.NONE, producer, (short) epoch, sequence, records("a", "b")));
  }

  /** Changes a batch, and gives it the checksum that fits. */
  private static MemoryRecords edited(MemoryRecords batch, Consumer<ByteBuffer> edit) {
    edit.accept(batch.buffer());
    var crc = new CRC32C();
    crc.update(batch.buffer().position(ATTRIBUTES_AT));
    batch.buffer().putInt(CRC_AT, (int) crc.getValue());
    return batch;
  }
}
