package dev.gyre.kafka.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;

/** The usual form of the requests that many scenarios send. */
final class Requests {
  static final long LATEST = -1;
  static final long EARLIEST = -2;
  static final long TIME = 1_700_000_000_000L;

  private Requests() {}

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  /** Records with the same key, a second apart. */
  static SimpleRecord[] records(String... values) {
    return IntStream.range(0, values.length)
        .mapToObj(at -> new SimpleRecord(TIME + 1000L * at, bytes("key"), bytes(values[at])))
        .toArray(SimpleRecord[]::new);
  }

  static MemoryRecords batch(String... values) {
    return MemoryRecords.withRecords(Compression.NONE, records(values));
  }

  static ProduceRequestData produce(String topic, int partition, MemoryRecords batch) {
    var request = new ProduceRequestData().setAcks((short) -1).setTimeoutMs(30_000);
    request
        .topicData()
        .add(
            new ProduceRequestData.TopicProduceData()
                .setName(topic)
                .setPartitionData(
                    new ArrayList<>(
                        List.of(
                            new ProduceRequestData.PartitionProduceData()
                                .setIndex(partition)
                                .setRecords(batch)))));
    return request;
  }

  static FetchRequestData.FetchPartition from(int partition, long offset) {
    return new FetchRequestData.FetchPartition()
        .setPartition(partition)
        .setFetchOffset(offset)
        .setPartitionMaxBytes(8 << 20);
  }

  static FetchRequestData fetch(String topic, FetchRequestData.FetchPartition... partitions) {
    return new FetchRequestData()
        .setMinBytes(1)
        .setTopics(
            List.of(
                new FetchRequestData.FetchTopic()
                    .setTopic(topic)
                    .setPartitions(List.of(partitions))));
  }

  static ListOffsetsRequestData listOffsets(String topic, int partition, long time) {
    return listOffsets(
        topic,
        new ListOffsetsRequestData.ListOffsetsPartition()
            .setPartitionIndex(partition)
            .setTimestamp(time));
  }

  static ListOffsetsRequestData listOffsets(
      String topic, ListOffsetsRequestData.ListOffsetsPartition... partitions) {
    return new ListOffsetsRequestData()
        .setReplicaId(-1)
        .setTopics(
            List.of(
                new ListOffsetsRequestData.ListOffsetsTopic()
                    .setName(topic)
                    .setPartitions(List.of(partitions))));
  }

  static MetadataRequestData metadata(String... topics) {
    return new MetadataRequestData()
        .setTopics(
            Stream.of(topics)
                .map(topic -> new MetadataRequestData.MetadataRequestTopic().setName(topic))
                .toList());
  }

  static CreateTopicsRequestData create(
      String topic, int partitions, int replicas, String... settings) {
    var wanted =
        new CreateTopicsRequestData.CreatableTopic()
            .setName(topic)
            .setNumPartitions(partitions)
            .setReplicationFactor((short) replicas);
    for (String setting : settings) {
      wanted
          .configs()
          .add(
              new CreateTopicsRequestData.CreatableTopicConfig()
                  .setName(setting.split("=")[0])
                  .setValue(setting.split("=")[1]));
    }
    var request = new CreateTopicsRequestData();
    request.topics().add(wanted);
    return request;
  }

  static DeleteRecordsRequestData trim(String topic, int partition, long offset) {
    return new DeleteRecordsRequestData()
        .setTimeoutMs(30_000)
        .setTopics(
            List.of(
                new DeleteRecordsRequestData.DeleteRecordsTopic()
                    .setName(topic)
                    .setPartitions(
                        List.of(
                            new DeleteRecordsRequestData.DeleteRecordsPartition()
                                .setPartitionIndex(partition)
                                .setOffset(offset)))));
  }

  static DescribeGroupsRequestData describe(String... groups) {
    return new DescribeGroupsRequestData().setGroups(List.of(groups));
  }
}
