package dev.gyre.kafka.conformance;

import static dev.gyre.kafka.conformance.Requests.LATEST;
import static dev.gyre.kafka.conformance.Requests.batch;
import static dev.gyre.kafka.conformance.Requests.create;
import static dev.gyre.kafka.conformance.Requests.listOffsets;
import static dev.gyre.kafka.conformance.Requests.metadata;
import static dev.gyre.kafka.conformance.Requests.produce;
import static dev.gyre.kafka.conformance.Requests.trim;
import static dev.gyre.kafka.conformance.Scenario.inEveryVersion;

import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

final class AdminScenarios {
  static final List<Scenario> ALL =
      List.of(
          inEveryVersion(ApiKeys.CREATE_TOPICS, "topics are created", AdminScenarios::creation),
          inEveryVersion(ApiKeys.DELETE_TOPICS, "topics are deleted", AdminScenarios::deletion),
          inEveryVersion(ApiKeys.CREATE_PARTITIONS, "topics grow", AdminScenarios::growth),
          inEveryVersion(ApiKeys.DELETE_RECORDS, "records are deleted", AdminScenarios::trimming),
          inEveryVersion(
              ApiKeys.DESCRIBE_CONFIGS, "settings are described", AdminScenarios::description),
          inEveryVersion(
              ApiKeys.ALTER_CONFIGS, "settings are replaced", AdminScenarios::replacement),
          inEveryVersion(
              ApiKeys.INCREMENTAL_ALTER_CONFIGS, "settings are changed", AdminScenarios::changes));

  private static final byte TOPIC = 2;
  private static final int PATIENCE_MILLIS = 30_000;

  private AdminScenarios() {}

  static DeleteTopicsRequestData delete(Trial trial, String topic) {
    var request = new DeleteTopicsRequestData().setTimeoutMs(PATIENCE_MILLIS);
    return trial.version(ApiKeys.DELETE_TOPICS) < 6
        ? request.setTopicNames(List.of(topic))
        : request.setTopics(List.of(new DeleteTopicsRequestData.DeleteTopicState().setName(topic)));
  }

  private static void creation(Trial trial) throws IOException {
    String topic = trial.name;
    // Kafka has settings that Gyre has not.
    Predicate<String> shared =
        path -> !path.contains(".configs") || path.contains("[retention.ms]");
    trial.ask("only checked", create(topic, 3, 1, "retention.ms=60000").setValidateOnly(true));
    trial.keepOnly(shared);
    if (trial.version(ApiKeys.CREATE_TOPICS) >= 7) {
      trial.differs(Difference.NO_TOPIC_NO_ID, "topicId", "none", "some");
    }
    trial.refused("no partitions", create(topic, 0, 1));
    trial.refused("no replicas", create(topic, 1, 0));
    trial.refused("more replicas than brokers", create(topic, 1, 2));
    trial.refused("an invalid name", create("a b", 1, 1));
    trial.refused("an unknown setting", create(topic, 1, 1, "colour=red"));
    trial.refused("a bad value", create(topic, 1, 1, "retention.ms=soon"));
    CreateTopicsRequestData twice = create(topic, 1, 1);
    twice.topics().add(twice.topics().iterator().next().duplicate());
    trial.refused("twice at once", twice);
    trial.ask("with defaults", create(topic, -1, -1, "retention.ms=60000"));
    trial.keepOnly(shared);
    trial.refused("again", create(topic, 1, 1));
    trial.untilGranted(metadata(topic).setAllowAutoTopicCreation(false));
    trial.ask("describe", metadata(topic));
    trial.ask(
        "a setting that Gyre cannot honour",
        create(topic + "-stamped", 1, 1, "message.timestamp.type=LogAppendTime"));
    trial
        .differs(Difference.SETTINGS, "].errorCode", Errors.INVALID_CONFIG, Errors.NONE)
        .andSoDoesTheRest();
  }

  private static void deletion(Trial trial) throws IOException {
    String topic = trial.topic(1);
    trial.ask("delete", delete(trial, topic));
    trial.refused("again", delete(trial, topic));
    trial.until(
        metadata(topic).setAllowAutoTopicCreation(false),
        "errorCode",
        Errors.UNKNOWN_TOPIC_OR_PARTITION);
    if (trial.version(ApiKeys.DELETE_TOPICS) >= 6) {
      Uuid id =
          trial
              .<MetadataResponseData>quietly(metadata(trial.topic(1)))
              .topics()
              .iterator()
              .next()
              .topicId();
      DeleteTopicsRequestData byId = delete(trial, topic);
      byId.topics().get(0).setName(null).setTopicId(id);
      trial.ask("by id", byId);
      trial.refused("by id again", byId);
    }
  }

  private static void growth(Trial trial) throws IOException {
    String topic = trial.topic(2);
    trial.ask("only checked", grow(topic, 4).setValidateOnly(true));
    trial.refused("fewer", grow(topic, 1));
    trial.refused("as many", grow(topic, 2));
    trial.refused("unknown topic", grow("absent", 3));
    trial.ask("more", grow(topic, 3));
    trial.untilGranted(listOffsets(topic, 2, LATEST));
    trial.ask("describe", metadata(topic));
    trial.ask("write", produce(topic, 2, batch("a")));
  }

  private static void trimming(Trial trial) throws IOException {
    String topic = trial.topic(1);
    trial.ask("write", produce(topic, 0, batch("a", "b", "c")));
    trial.ask("some", trim(topic, 0, 2));
    trial.ask("fewer", trim(topic, 0, 1));
    trial.refused("past the end", trim(topic, 0, 4));
    trial.refused("negative", trim(topic, 0, -2));
    trial.refused("unknown partition", trim(topic, 1, 0));
    trial.refused("unknown topic", trim("absent", 0, 0));
    trial.ask("all", trim(topic, 0, LATEST));
    trial.ask("write", produce(topic, 0, batch("d")));
    trial.refused("compacted", trim(trial.topic(1, "cleanup.policy=compact"), 0, 0));
  }

  private static void description(Trial trial) throws IOException {
    String topic = trial.topic(1, "retention.ms=60000", "cleanup.policy=compact,delete");
    trial.ask("given", settings(topic, "retention.ms", "cleanup.policy", "colour"));
    trial.ask(
        "defaults",
        settings(topic, "retention.bytes", "delete.retention.ms", "message.timestamp.type"));
    trial.refused("unknown topic", settings("absent", "retention.ms"));
    trial.refused("an invalid name", settings("a b", "retention.ms"));
  }

  private static void replacement(Trial trial) throws IOException {
    String topic = trial.topic(1, "retention.ms=60000");
    trial.ask("only checked", replace(topic, "retention.ms", "70000").setValidateOnly(true));
    trial.refused("an unknown setting", replace(topic, "colour", "red"));
    trial.refused("a bad value", replace(topic, "retention.ms", "soon"));
    trial.refused("unknown topic", replace("absent", "retention.ms", "70000"));
    trial.ask("unchanged", settings(topic, "retention.ms"));
    trial.ask("replace", replace(topic, "delete.retention.ms", "70000"));
    trial.until(settings(topic, "delete.retention.ms"), "value", 70_000);
    trial.ask(
        "the other is back at its default", settings(topic, "retention.ms", "delete.retention.ms"));
    trial.keepOnly(path -> path.endsWith("value"));
  }

  private static void changes(Trial trial) throws IOException {
    String topic = trial.topic(1, "retention.ms=60000", "retention.bytes=1000000000");
    trial.ask(
        "only checked", change(topic, OpType.SET, "retention.ms", "70000").setValidateOnly(true));
    trial.refused("an unknown setting", change(topic, OpType.SET, "colour", "red"));
    trial.refused("a bad value", change(topic, OpType.SET, "retention.ms", "soon"));
    trial.refused("not a list", change(topic, OpType.APPEND, "retention.ms", "1"));
    trial.refused("unknown topic", change("absent", OpType.SET, "retention.ms", "70000"));
    trial.ask("delete", change(topic, OpType.DELETE, "retention.bytes", null));
    trial.ask("set", change(topic, OpType.SET, "delete.retention.ms", "70000"));
    trial.until(settings(topic, "delete.retention.ms"), "value", 70_000);
    trial.ask(
        "describe", settings(topic, "retention.ms", "retention.bytes", "delete.retention.ms"));
  }

  private static CreatePartitionsRequestData grow(String topic, int count) {
    var request = new CreatePartitionsRequestData().setTimeoutMs(PATIENCE_MILLIS);
    request
        .topics()
        .add(
            new CreatePartitionsRequestData.CreatePartitionsTopic()
                .setName(topic)
                .setCount(count)
                .setAssignments(null));
    return request;
  }

  private static DescribeConfigsRequestData settings(String topic, String... keys) {
    return new DescribeConfigsRequestData()
        .setResources(
            List.of(
                new DescribeConfigsRequestData.DescribeConfigsResource()
                    .setResourceType(TOPIC)
                    .setResourceName(topic)
                    .setConfigurationKeys(List.of(keys))));
  }

  private static AlterConfigsRequestData replace(String topic, String key, String value) {
    var resource =
        new AlterConfigsRequestData.AlterConfigsResource()
            .setResourceType(TOPIC)
            .setResourceName(topic);
    resource
        .configs()
        .add(new AlterConfigsRequestData.AlterableConfig().setName(key).setValue(value));
    var request = new AlterConfigsRequestData();
    request.resources().add(resource);
    return request;
  }

  private static IncrementalAlterConfigsRequestData change(
      String topic, OpType operation, String key, String value) {
    var resource =
        new IncrementalAlterConfigsRequestData.AlterConfigsResource()
            .setResourceType(TOPIC)
            .setResourceName(topic);
    resource
        .configs()
        .add(
            new IncrementalAlterConfigsRequestData.AlterableConfig()
                .setName(key)
                .setConfigOperation(operation.id())
                .setValue(value));
    var request = new IncrementalAlterConfigsRequestData();
    request.resources().add(resource);
    return request;
  }
}
