package dev.gyre.kafka.conformance;

import static dev.gyre.kafka.conformance.Requests.describe;
import static dev.gyre.kafka.conformance.Scenario.inEveryVersion;
import static dev.gyre.kafka.conformance.Scenario.once;

import java.io.IOException;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Utils;

final class OffsetScenarios {
  static final List<Scenario> ALL =
      List.of(
          inEveryVersion(
              ApiKeys.OFFSET_COMMIT, "anyone commits to an empty group", OffsetScenarios::commits),
          inEveryVersion(
              ApiKeys.OFFSET_COMMIT,
              "only members commit to others",
              OffsetScenarios::memberCommits),
          inEveryVersion(ApiKeys.OFFSET_FETCH, "offsets are read back", OffsetScenarios::reads),
          inEveryVersion(ApiKeys.OFFSET_DELETE, "offsets are deleted", OffsetScenarios::deletions),
          inEveryVersion(ApiKeys.LIST_GROUPS, "groups are listed", OffsetScenarios::listing),
          inEveryVersion(
              ApiKeys.DESCRIBE_GROUPS, "groups are described", OffsetScenarios::description),
          inEveryVersion(
              ApiKeys.DELETE_GROUPS, "empty groups are deleted", OffsetScenarios::groupDeletion),
          once("groups' names", OffsetScenarios::names));

  private OffsetScenarios() {}

  private static void commits(Trial trial) throws IOException {
    String topic = trial.topic(2);
    var anyone = new Member(trial, "anyone");
    trial.refused(
        "a member of no group",
        anyone.commit(topic, 0, 1, "").setMemberId("nobody").setGenerationIdOrMemberEpoch(1));
    trial.differs(
        Difference.NO_GROUP_NO_MEMBER,
        "errorCode",
        Errors.UNKNOWN_MEMBER_ID,
        trial.version(ApiKeys.OFFSET_COMMIT) < 9
            ? Errors.ILLEGAL_GENERATION
            : Errors.GROUP_ID_NOT_FOUND);
    trial.ask("with a note", anyone.commit(topic, 0, 5, "né".repeat(2048)));
    trial.ask("without", anyone.commit(topic, 1, 7, null));
    trial.refused("a long note", anyone.commit(topic, 1, 8, "n".repeat(4097)));
    trial.refused("unknown partition", anyone.commit(topic, 2, 1, ""));
    trial.refused("unknown topic", anyone.commit("absent", 0, 1, ""));
    trial.refused(
        "a member of an empty group",
        anyone.commit(topic, 0, 1, "").setMemberId("nobody").setGenerationIdOrMemberEpoch(1));
    trial.ask("read", offsets(trial, topic, 0, 1));
    trial.ask("backwards", anyone.commit(topic, 0, 2, ""));
    trial.ask("read", offsets(trial, topic, 0, 1));
  }

  private static void memberCommits(Trial trial) throws IOException {
    String topic = trial.topic(1);
    var a = new Member(trial, "a");
    a.join();
    trial.refused("while dividing", a.commit(topic, 0, 1, ""));
    trial.ask("sync", a.sync(a));
    trial.ask("stable", a.commit(topic, 0, 2, ""));
    trial.refused("stale", a.commit(topic, 0, 3, "").setGenerationIdOrMemberEpoch(0));
    trial.refused("unknown", a.commit(topic, 0, 4, "").setMemberId("nobody"));
    trial.refused("an outsider", new Member(trial, "outsider").commit(topic, 0, 5, ""));
    trial.ask("read", offsets(trial, topic, 0));
    new Member(trial, "b").beginJoin();
    a.awaitRebalance();
    trial.ask("while gathering", a.commit(topic, 0, 6, ""));
    trial.ask("read", offsets(trial, topic, 0));
  }

  private static void reads(Trial trial) throws IOException {
    String topic = trial.topic(2);
    trial.ask("no such group", offsets(trial, topic, 0));
    var anyone = new Member(trial, "anyone");
    trial.ask("commit", anyone.commit(topic, 1, 5, "note"));
    trial.ask("some without", offsets(trial, topic, 0, 1, 2));
    trial.ask("unknown topic", offsets(trial, "absent", 0));
    if (trial.version(ApiKeys.OFFSET_FETCH) >= 2) {
      trial.ask("all", offsets(trial, null));
    }
    if (trial.version(ApiKeys.OFFSET_FETCH) >= 8) {
      OffsetFetchRequestData two = offsets(trial, null).setRequireStable(true);
      two.groups()
          .add(
              new OffsetFetchRequestData.OffsetFetchRequestGroup()
                  .setGroupId("absent")
                  .setTopics(null));
      trial.ask("two groups", two);
    }
  }

  private static void deletions(Trial trial) throws IOException {
    String read = trial.topic(1);
    String other = trial.topic(2);
    trial.refused("no such group", forget(trial, read, 0));
    trial.refused("no group", forget(trial, read, 0).setGroupId(""));
    var a = new Member(trial, "a");
    a.kind = "consumer";
    a.wishes =
        Utils.toArray(
            ConsumerProtocol.serializeSubscription(
                new ConsumerPartitionAssignor.Subscription(List.of(read))));
    Member.form(a);
    trial.ask("commit", a.commit(read, 0, 1, ""));
    trial.ask("commit", a.commit(other, 0, 2, ""));
    trial.refused("subscribed", forget(trial, read, 0));
    trial.ask("not subscribed", forget(trial, other, 0));
    trial.ask("never committed", forget(trial, other, 1));
    trial.refused("unknown partition", forget(trial, other, 2));
    trial.ask("read", offsets(trial, null));
    trial.ask("leave", a.leave());
    var worker = new Member(trial, "worker");
    Member.form(worker);
    trial.refused("members of another kind", forget(trial, read, 0));
    trial.ask("leave", worker.leave());
    var garbled = new Member(trial, "garbled");
    garbled.kind = "consumer";
    Member.form(garbled);
    trial.refused("a subscription that cannot be read", forget(trial, read, 0));
    trial.ask("leave", garbled.leave());
    trial.ask("empty", forget(trial, read, 0));
    trial.ask("read", offsets(trial, null));
  }

  private static void listing(Trial trial) throws IOException {
    trial.ask("commit", new Member(trial, "anyone").commit(trial.topic(1), 0, 1, ""));
    list(trial, "only offsets", new ListGroupsRequestData());
    Member.form(new Member(trial, "a"));
    list(trial, "stable", new ListGroupsRequestData());
    if (trial.version(ApiKeys.LIST_GROUPS) >= 4) {
      list(trial, "in its state", new ListGroupsRequestData().setStatesFilter(List.of("STABLE")));
      list(trial, "in another", new ListGroupsRequestData().setStatesFilter(List.of("Empty")));
    }
    if (trial.version(ApiKeys.LIST_GROUPS) >= 5) {
      list(trial, "of its type", new ListGroupsRequestData().setTypesFilter(List.of("Classic")));
      list(trial, "of another", new ListGroupsRequestData().setTypesFilter(List.of("consumer")));
    }
  }

  private static void description(Trial trial) throws IOException {
    trial.observe(
        "no such group",
        trial.begin(describe(trial.name)).receive(),
        trial.version(ApiKeys.DESCRIBE_GROUPS) >= 6);
    Member a = Member.instance(trial, "a");
    a.join();
    trial.ask("dividing", describe(trial.name));
    trial.ask("sync", a.sync(a));
    trial.ask("stable", describe(trial.name));
    var b = new Member(trial, "b");
    b.beginJoin();
    a.awaitRebalance();
    trial.ask("gathering", describe(trial.name));
    trial.ask("leave", b.leave());
    trial.ask("leave", a.leave());
    trial.ask("empty", describe(trial.name));
  }

  private static void groupDeletion(Trial trial) throws IOException {
    var delete = new DeleteGroupsRequestData().setGroupsNames(List.of(trial.name));
    trial.refused("no such group", delete);
    var a = new Member(trial, "a");
    Member.form(a);
    trial.ask("commit", a.commit(trial.topic(1), 0, 1, ""));
    trial.refused("with a member", delete);
    trial.ask("leave", a.leave());
    trial.ask("empty", delete);
    trial.ask("its offsets are gone", offsets(trial, null));
    trial.refused("again", delete);
    new Member(trial, "b").join();
  }

  private static void names(Trial trial) throws IOException {
    OffsetCommitRequestData commit = new Member(trial, "anyone").commit(trial.topic(1), 0, 1, "");
    trial.ask("any script", commit.setGroupId("группа / 1"));
    for (String name : List.of("", "two\nlines", "g".repeat(256))) {
      trial.ask("unusual", commit.setGroupId(name));
      trial.differs(Difference.GROUP_NAMES, "errorCode", Errors.INVALID_GROUP_ID, Errors.NONE);
    }
  }

  private static void list(Trial trial, String step, ListGroupsRequestData request)
      throws IOException {
    trial.ask(step, request);
    trial.keepOnly(path -> !path.startsWith("groups") || path.contains("[" + trial.name + "]"));
  }

  /** Without a topic, all of the group's. */
  private static OffsetFetchRequestData offsets(Trial trial, String topic, Integer... partitions) {
    var request = new OffsetFetchRequestData();
    if (trial.version(ApiKeys.OFFSET_FETCH) < 8) {
      return request
          .setGroupId(trial.name)
          .setTopics(
              topic == null
                  ? null
                  : List.of(
                      new OffsetFetchRequestData.OffsetFetchRequestTopic()
                          .setName(topic)
                          .setPartitionIndexes(List.of(partitions))));
    }
    request
        .groups()
        .add(
            new OffsetFetchRequestData.OffsetFetchRequestGroup()
                .setGroupId(trial.name)
                .setTopics(
                    topic == null
                        ? null
                        : List.of(
                            new OffsetFetchRequestData.OffsetFetchRequestTopics()
                                .setName(topic)
                                .setPartitionIndexes(List.of(partitions)))));
    return request;
  }

  private static OffsetDeleteRequestData forget(Trial trial, String topic, int partition) {
    var request = new OffsetDeleteRequestData().setGroupId(trial.name);
    request
        .topics()
        .add(
            new OffsetDeleteRequestData.OffsetDeleteRequestTopic()
                .setName(topic)
                .setPartitions(
                    List.of(
                        new OffsetDeleteRequestData.OffsetDeleteRequestPartition()
                            .setPartitionIndex(partition))));
    return request;
  }
}
