package dev.gyre.kafka.conformance;

import static dev.gyre.kafka.conformance.Requests.LATEST;

import java.util.List;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;

/** A request of each kind about one topic, one group, or both. */
record Probes(String topic, String group) {
  private static final byte TOPIC = ConfigResource.Type.TOPIC.id();

  ApiMessage of(ApiKeys key, int version) {
    return switch (key) {
      case PRODUCE -> Requests.produce(topic, 0, Requests.batch("probe"));
      case FETCH -> Requests.fetch(topic, Requests.from(0, 0));
      case LIST_OFFSETS -> Requests.listOffsets(topic, 0, LATEST);
      case OFFSET_FOR_LEADER_EPOCH -> endOfEpoch();
      case METADATA -> Requests.metadata(topic);
      case DELETE_RECORDS -> Requests.trim(topic, 0, 1);
      case CREATE_TOPICS -> Requests.create(topic, 1, 1);
      case DELETE_TOPICS ->
          version < 6
              ? new DeleteTopicsRequestData().setTopicNames(List.of(topic))
              : new DeleteTopicsRequestData()
                  .setTopics(
                      List.of(new DeleteTopicsRequestData.DeleteTopicState().setName(topic)));
      case CREATE_PARTITIONS -> grow();
      case DESCRIBE_CONFIGS ->
          new DescribeConfigsRequestData()
              .setResources(
                  List.of(
                      new DescribeConfigsRequestData.DescribeConfigsResource()
                          .setResourceType(TOPIC)
                          .setResourceName(topic)));
      case ALTER_CONFIGS -> replaceSettings();
      case INCREMENTAL_ALTER_CONFIGS -> alterSettings();
      case FIND_COORDINATOR ->
          version < 4
              ? new FindCoordinatorRequestData().setKey(group)
              : new FindCoordinatorRequestData().setCoordinatorKeys(List.of(group));
      case JOIN_GROUP ->
          new JoinGroupRequestData()
              .setGroupId(group)
              .setProtocolType("consumer")
              .setSessionTimeoutMs(30_000);
      case SYNC_GROUP -> new SyncGroupRequestData().setGroupId(group);
      case HEARTBEAT -> new HeartbeatRequestData().setGroupId(group);
      case LEAVE_GROUP ->
          version < 3
              ? new LeaveGroupRequestData().setGroupId(group).setMemberId("member")
              : new LeaveGroupRequestData()
                  .setGroupId(group)
                  .setMembers(
                      List.of(new LeaveGroupRequestData.MemberIdentity().setMemberId("member")));
      case OFFSET_COMMIT -> commit(topic);
      case OFFSET_FETCH -> offsets(version);
      case OFFSET_DELETE -> deleteOffsets();
      case DESCRIBE_GROUPS -> Requests.describe(group);
      case DELETE_GROUPS -> new DeleteGroupsRequestData().setGroupsNames(List.of(group));
      default -> throw new AssertionError("Nothing shows who may send " + key.name);
    };
  }

  OffsetCommitRequestData commit(String... topics) {
    var request = new OffsetCommitRequestData().setGroupId(group);
    for (String name : topics) {
      request
          .topics()
          .add(
              new OffsetCommitRequestData.OffsetCommitRequestTopic()
                  .setName(name)
                  .setPartitions(
                      List.of(
                          new OffsetCommitRequestData.OffsetCommitRequestPartition()
                              .setCommittedOffset(1))));
    }
    return request;
  }

  private ApiMessage offsets(int version) {
    return version < 8
        ? new OffsetFetchRequestData()
            .setGroupId(group)
            .setTopics(
                List.of(
                    new OffsetFetchRequestData.OffsetFetchRequestTopic()
                        .setName(topic)
                        .setPartitionIndexes(List.of(0))))
        : new OffsetFetchRequestData()
            .setGroups(
                List.of(
                    new OffsetFetchRequestData.OffsetFetchRequestGroup()
                        .setGroupId(group)
                        .setTopics(
                            List.of(
                                new OffsetFetchRequestData.OffsetFetchRequestTopics()
                                    .setName(topic)
                                    .setPartitionIndexes(List.of(0))))));
  }

  private ApiMessage deleteOffsets() {
    var request = new OffsetDeleteRequestData().setGroupId(group);
    request
        .topics()
        .add(
            new OffsetDeleteRequestData.OffsetDeleteRequestTopic()
                .setName(topic)
                .setPartitions(
                    List.of(new OffsetDeleteRequestData.OffsetDeleteRequestPartition())));
    return request;
  }

  private ApiMessage endOfEpoch() {
    var request = new OffsetForLeaderEpochRequestData();
    request
        .topics()
        .add(
            new OffsetForLeaderEpochRequestData.OffsetForLeaderTopic()
                .setTopic(topic)
                .setPartitions(
                    List.of(new OffsetForLeaderEpochRequestData.OffsetForLeaderPartition())));
    return request;
  }

  private ApiMessage grow() {
    var request = new CreatePartitionsRequestData();
    request
        .topics()
        .add(new CreatePartitionsRequestData.CreatePartitionsTopic().setName(topic).setCount(5));
    return request;
  }

  private ApiMessage replaceSettings() {
    var request = new AlterConfigsRequestData();
    request
        .resources()
        .add(
            new AlterConfigsRequestData.AlterConfigsResource()
                .setResourceType(TOPIC)
                .setResourceName(topic));
    return request;
  }

  private ApiMessage alterSettings() {
    var request = new IncrementalAlterConfigsRequestData();
    request
        .resources()
        .add(
            new IncrementalAlterConfigsRequestData.AlterConfigsResource()
                .setResourceType(TOPIC)
                .setResourceName(topic));
    return request;
  }
}
