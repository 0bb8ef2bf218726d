package dev.gyre.kafka.conformance;

import static dev.gyre.kafka.conformance.Requests.bytes;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;

/** A member of a trial's group. It builds requests, and remembers its id and generation. */
final class Member {
  String id = "";
  int generation = -1;
  String instance;
  String kind = "workers";
  List<String> methods = List.of("range");
  byte[] wishes;
  int sessionMillis = 120_000;
  int rebalanceMillis = 120_000;

  private final Trial trial;
  private final String name;
  private Line joining;
  private String method = "range";

  Member(Trial trial, String name) {
    this.trial = trial;
    this.name = name;
    wishes = bytes("wishes of " + name);
  }

  static Member instance(Trial trial, String name) {
    var member = new Member(trial, name);
    member.instance = name;
    return member;
  }

  /** Makes a stable group of these, which the first one leads. */
  static void form(Member... members) throws IOException {
    members[0].join();
    for (int count = 2; count <= members.length; count++) {
      members[count - 1].beginJoin();
      members[0].awaitRebalance();
      List<Member> all = List.of(members).subList(0, count);
      for (Member earlier : all.subList(0, count - 1)) {
        earlier.beginJoin();
      }
      for (Member member : all) {
        member.endJoin();
      }
    }
    for (Member member : members) {
      member.trial.ask(
          member.name + " syncs", member == members[0] ? member.sync(members) : member.sync());
    }
  }

  void join() throws IOException {
    beginJoin();
    endJoin();
  }

  void beginJoin() throws IOException {
    if (id.isEmpty() && instance == null && trial.version(ApiKeys.JOIN_GROUP) >= 4) {
      id = trial.<JoinGroupResponseData>refused(name + " is given an id", joining()).memberId();
    }
    joining = trial.begin(joining());
  }

  void endJoin() throws IOException {
    JoinGroupResponseData reply = trial.granted(name + " joins", joining);
    id = reply.memberId();
    generation = reply.generationId();
    method = reply.protocolName();
  }

  void awaitRebalance() {
    trial.until(heartbeat(), "errorCode", Errors.REBALANCE_IN_PROGRESS);
  }

  JoinGroupRequestData joining() {
    var request =
        new JoinGroupRequestData()
            .setGroupId(trial.name)
            .setMemberId(id)
            .setGroupInstanceId(instance)
            .setProtocolType(kind)
            .setSessionTimeoutMs(sessionMillis)
            .setRebalanceTimeoutMs(rebalanceMillis);
    methods.forEach(
        method ->
            request
                .protocols()
                .add(
                    new JoinGroupRequestData.JoinGroupRequestProtocol()
                        .setName(method)
                        .setMetadata(wishes)));
    return request;
  }

  SyncGroupRequestData sync(Member... given) {
    return new SyncGroupRequestData()
        .setGroupId(trial.name)
        .setMemberId(id)
        .setGroupInstanceId(instance)
        .setGenerationId(generation)
        .setProtocolType(kind)
        .setProtocolName(method)
        .setAssignments(
            Stream.of(given)
                .map(
                    member ->
                        new SyncGroupRequestData.SyncGroupRequestAssignment()
                            .setMemberId(member.id)
                            .setAssignment(bytes("part of " + member.name)))
                .toList());
  }

  HeartbeatRequestData heartbeat() {
    return new HeartbeatRequestData()
        .setGroupId(trial.name)
        .setMemberId(id)
        .setGroupInstanceId(instance)
        .setGenerationId(generation);
  }

  LeaveGroupRequestData leave() {
    var request = new LeaveGroupRequestData().setGroupId(trial.name);
    return trial.version(ApiKeys.LEAVE_GROUP) < 3
        ? request.setMemberId(id)
        : request.setMembers(
            List.of(
                new LeaveGroupRequestData.MemberIdentity()
                    .setMemberId(id)
                    .setGroupInstanceId(instance)));
  }

  OffsetCommitRequestData commit(String topic, int partition, long offset, String note) {
    return new OffsetCommitRequestData()
        .setGroupId(trial.name)
        .setMemberId(id)
        .setGroupInstanceId(instance)
        .setGenerationIdOrMemberEpoch(generation)
        .setTopics(
            List.of(
                new OffsetCommitRequestData.OffsetCommitRequestTopic()
                    .setName(topic)
                    .setPartitions(
                        List.of(
                            new OffsetCommitRequestData.OffsetCommitRequestPartition()
                                .setPartitionIndex(partition)
                                .setCommittedOffset(offset)
                                .setCommittedLeaderEpoch(0)
                                .setCommittedMetadata(note)))));
  }
}
