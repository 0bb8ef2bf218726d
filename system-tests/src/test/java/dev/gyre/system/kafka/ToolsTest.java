package dev.gyre.system.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.TopicSummary;
import dev.gyre.system.process.Child;
import java.util.ArrayList;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * The programs behind Kafka's scripts. Some exit with 0 after a failure, so effects are checked.
 */
class ToolsTest extends ListenerTest {
  @Test
  void kafkaTopicsCreatesGrowsDescribesAndDeletes() {
    topics(
        "--create --topic made --partitions 2 --replication-factor 3 --config retention.ms=60000");
    topics("--alter --topic made --partitions 4");

    assertThat(topics("--list").lines()).contains("made");
    assertThat(topics("--describe --topic made"))
        .contains(
            "PartitionCount: 4", "ReplicationFactor: 3", "retention.ms=60000", "Partition: 3");

    topics("--delete --topic made");
    assertThat(admin.listTopics()).extracting(TopicSummary::name).doesNotContain("made");
  }

  @Test
  void kafkaConfigsAltersAndDescribesATopic() {
    String topic = newTopic();
    configs("--alter --add-config retention.ms=120000 --topic " + topic);

    assertThat(configs("--describe --topic " + topic)).contains("retention.ms=120000");
  }

  @Test
  void kafkaConsumerGroupsDescribesResetsAndDeletes() {
    String topic = newTopic();
    String group = " --group " + topic;
    kafka.send(topic, values(0, 100));
    try (var member = kafka.member(topic, "client.id=reader")) {
      KafkaClients.take(member, 100);
      member.commitSync();

      assertThat(groups("--list").lines()).contains(topic);
      // After the group, the topic and the partition: the offset, the same end, and no lag.
      assertThat(groups("--describe" + group).lines().filter(line -> line.startsWith(topic)))
          .hasSize(PARTITIONS)
          .allMatch(line -> line.matches("\\S+ +\\S+ +\\d +(\\d+) +\\1 +0 +reader-.*"));
    }

    groups("--reset-offsets --to-earliest --all-topics --execute" + group);
    try (var member = kafka.member(topic)) {
      assertThat(KafkaClients.takeValues(member, 100))
          .containsExactlyInAnyOrderElementsOf(values(0, 100));
    }

    assertThat(groups("--delete" + group)).contains("successful");
    assertThat(admin.listGroups()).noneMatch(listed -> listed.toString().contains(topic));
  }

  @Test
  void aSplitTopicAndItsGroupDoNotDisturbTheTools() {
    String plain = newTopic();
    String elastic = newTopic(Map.of("elastic", "true"));
    admin.splitPartition(elastic, 0);
    try (var producer = gyreProducer().connect()) {
      producer.send(plain, "key", "value");
      producer.send(elastic, "key", "value");
    }

    assertThat(topics("--list").lines()).contains(plain).doesNotContain(elastic);
    assertThat(topics("--describe")).contains(plain);
    try (var member = gyreConsumer(plain).topics(plain, elastic).group("mixed").connect()) {
      var read = new ArrayList<>();
      repeatUntil("both records", () -> read.addAll(member.poll(POLL)), () -> read.size() == 2);
      member.commit();
      assertThat(groups("--describe --group mixed")).contains(plain).doesNotContain(elastic);
    }
  }

  @Test
  void thePerformanceToolsSendAndReadEveryRecord() {
    String topic = newTopic();
    String common = "--num-records 20000 --topic " + topic;

    assertThat(tool("ProducerPerformance", common + " --record-size 100 --throughput -1"))
        .contains("20000 records sent");
    assertThat(stored(topic)).hasSize(20_000);
    assertThat(tool("ConsumerPerformance", common + " --timeout 60000")).contains(", 20000, ");
  }

  private String topics(String arguments) {
    return tool("TopicCommand", arguments);
  }

  private String groups(String arguments) {
    return tool("consumer.group.ConsumerGroupCommand", arguments);
  }

  private String configs(String arguments) {
    return tool("ConfigCommand", arguments);
  }

  private String tool(String name, String arguments) {
    String mainClass = "org.apache.kafka.tools." + name;
    String line = "--bootstrap-server " + kafka.servers() + " " + arguments;
    Child tool = new Jvm(terminal).start(mainClass, (Object[]) line.split(" "));
    assertThat(tool.succeeds().out()).doesNotContain("Error");
    return tool.out();
  }
}
