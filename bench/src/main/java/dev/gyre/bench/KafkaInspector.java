package dev.gyre.bench;

import static dev.gyre.bench.KafkaDriver.await;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartitionInfo;

/** Kafka moves leaders back only every five minutes, so this asks it to. */
final class KafkaInspector implements Inspector {
  private final Admin admin;

  KafkaInspector(String servers) {
    admin = connect(servers);
  }

  static Admin connect(String servers) {
    return Admin.create(Map.of("bootstrap.servers", servers, "enable.metrics.push", "false"));
  }

  @Override
  public int controller() {
    // describeCluster names a broker at random.
    return await(admin.describeMetadataQuorum().quorumInfo()).leaderId();
  }

  @Override
  public boolean isWhole() {
    // A broker that has just thawed describes the cluster as it was. The controller answers for an
    // election, and lists only the partitions that needed one.
    if (!await(admin.electLeaders(ElectionType.PREFERRED, null).partitions()).isEmpty()) {
      return false;
    }
    Set<String> topics = await(admin.listTopics().names());
    List<TopicPartitionInfo> partitions =
        await(admin.describeTopics(topics).allTopicNames()).values().stream()
            .flatMap(topic -> topic.partitions().stream())
            .toList();
    return partitions.stream()
        .allMatch(
            partition ->
                partition.replicas().get(0).equals(partition.leader())
                    && partition.isr().containsAll(partition.replicas()));
  }

  @Override
  public void close() {
    admin.close();
  }
}
