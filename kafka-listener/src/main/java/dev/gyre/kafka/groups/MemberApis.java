package dev.gyre.kafka.groups;

import dev.gyre.broker.access.GuardedAssemblies;
import dev.gyre.broker.group.Assemblies.Caller;
import dev.gyre.broker.group.Assemblies.Welcome;
import dev.gyre.broker.group.Generation;
import dev.gyre.broker.group.Generation.Participant;
import dev.gyre.broker.group.Opaque;
import dev.gyre.kafka.wire.Call;
import dev.gyre.kafka.wire.Codes;
import dev.gyre.kafka.wire.Notices;
import dev.gyre.kafka.wire.Parts;
import java.util.HashMap;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.HeartbeatRequestData;
import org.apache.kafka.common.message.HeartbeatResponseData;
import org.apache.kafka.common.message.JoinGroupRequestData;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.message.JoinGroupResponseData.JoinGroupResponseMember;
import org.apache.kafka.common.message.LeaveGroupRequestData;
import org.apache.kafka.common.message.LeaveGroupRequestData.MemberIdentity;
import org.apache.kafka.common.message.LeaveGroupResponseData;
import org.apache.kafka.common.message.LeaveGroupResponseData.MemberResponse;
import org.apache.kafka.common.message.SyncGroupRequestData;
import org.apache.kafka.common.message.SyncGroupResponseData;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Joining a group, staying in it and leaving it. */
public record MemberApis(GuardedAssemblies groups, Notices notices) {
  private static final int FIRST_JOIN_WITH_INVITATION = 4;
  private static final int FIRST_JOIN_WITH_NULLS = 7;
  private static final int FIRST_JOIN_WITH_SKIP = 9;
  private static final int FIRST_LEAVE_WITH_LIST = 3;
  private static final int MAX_ID_PREFIX_CHARS = 255;

  public CompletableFuture<JoinGroupResponseData> join(JoinGroupRequestData request, Call call) {
    String group = request.groupId();
    boolean isNew = request.memberId().isEmpty();
    Participant member = participantOf(request, call);
    var refusal =
        new JoinGroupResponseData()
            .setMemberId(request.memberId())
            .setProtocolName(call.version() >= FIRST_JOIN_WITH_NULLS ? null : "");
    CompletableFuture<JoinGroupResponseData> answer =
        isNew && member.instance() == null && call.version() >= FIRST_JOIN_WITH_INVITATION
            ? groups
                .invite(group, request.protocolType(), member)
                .thenApply(
                    invited ->
                        refusal
                            .setMemberId(member.id())
                            .setErrorCode(Errors.MEMBER_ID_REQUIRED.code()))
            : groups
                .join(group, request.protocolType(), member, isNew)
                .thenApply(welcome -> replyOf(welcome, call.version()));
    return answer.exceptionally(
        failure -> refusal.setErrorCode(notices.ofGroup(call, group, failure)));
  }

  public CompletableFuture<SyncGroupResponseData> sync(SyncGroupRequestData request, Call call) {
    var caller =
        new Caller(
            request.memberId(), instanceOf(request.groupInstanceId()), request.generationId());
    var parts = new HashMap<String, Opaque>();
    request
        .assignments()
        .forEach(part -> parts.put(part.memberId(), new Opaque(part.assignment())));
    return groups
        .sync(request.groupId(), caller, request.protocolType(), request.protocolName(), parts)
        .thenApply(
            part ->
                new SyncGroupResponseData()
                    .setProtocolType(part.kind())
                    .setProtocolName(part.method())
                    .setAssignment(part.bytes().array()))
        .exceptionally(
            failure ->
                new SyncGroupResponseData()
                    .setErrorCode(notices.ofGroup(call, request.groupId(), failure)));
  }

  public CompletableFuture<HeartbeatResponseData> heartbeat(
      HeartbeatRequestData request, Call call) {
    var caller =
        new Caller(
            request.memberId(), instanceOf(request.groupInstanceId()), request.generationId());
    return groups
        .heartbeat(request.groupId(), caller)
        .handle(
            (done, failure) -> new HeartbeatResponseData().setErrorCode(Codes.ofGroup(failure)));
  }

  public CompletableFuture<LeaveGroupResponseData> leave(LeaveGroupRequestData request, Call call) {
    boolean listed = call.version() >= FIRST_LEAVE_WITH_LIST;
    return Parts.answerAll(
            listed
                ? request.members()
                : List.of(new MemberIdentity().setMemberId(request.memberId())),
            member -> leave(request.groupId(), member))
        .thenApply(
            answers -> {
              // What is wrong with the group, and not with one member, belongs at the top.
              short error =
                  answers.stream()
                      .map(MemberResponse::errorCode)
                      .filter(
                          code ->
                              code != 0
                                  && (!listed
                                      || (code != Errors.UNKNOWN_MEMBER_ID.code()
                                          && code != Errors.FENCED_INSTANCE_ID.code())))
                      .findFirst()
                      .orElse(Errors.NONE.code());
              return new LeaveGroupResponseData()
                  .setErrorCode(error)
                  .setMembers(listed && error == 0 ? answers : List.of());
            });
  }

  static @Nullable String instanceOf(@Nullable String given) {
    return given == null || given.isEmpty() ? null : given;
  }

  private CompletableFuture<MemberResponse> leave(String group, MemberIdentity member) {
    return groups
        .leave(group, member.memberId(), instanceOf(member.groupInstanceId()))
        .handle(
            (done, failure) ->
                new MemberResponse()
                    .setMemberId(member.memberId())
                    .setGroupInstanceId(member.groupInstanceId())
                    .setErrorCode(Codes.ofGroup(failure)));
  }

  private static Participant participantOf(JoinGroupRequestData request, Call call) {
    String instance = instanceOf(request.groupInstanceId());
    String prefix = instance == null ? call.clientId() : instance;
    return new Participant(
        request.memberId().isEmpty()
            ? prefix.substring(0, Math.min(prefix.length(), MAX_ID_PREFIX_CHARS))
                + "-"
                + UUID.randomUUID()
            : request.memberId(),
        instance,
        call.clientId(),
        call.host(),
        request.sessionTimeoutMs(),
        request.rebalanceTimeoutMs() < 0
            ? request.sessionTimeoutMs()
            : request.rebalanceTimeoutMs(),
        request.protocols().stream()
            .map(
                protocol -> new Generation.Method(protocol.name(), new Opaque(protocol.metadata())))
            .toList(),
        Opaque.EMPTY);
  }

  /**
   * A leader that has only been restarted must not divide again. One too old to be told so is not
   * told that it leads.
   */
  private static JoinGroupResponseData replyOf(Welcome welcome, short version) {
    Generation generation = welcome.generation();
    var reply =
        new JoinGroupResponseData()
            .setGenerationId(generation.number())
            .setProtocolType(generation.kind())
            .setProtocolName(generation.method())
            .setLeader(generation.leader())
            .setMemberId(welcome.id());
    if (!generation.leader().equals(welcome.id())) {
      return reply;
    }
    boolean divided = generation.phase() == Generation.Phase.STABLE;
    if (divided && version < FIRST_JOIN_WITH_SKIP) {
      return reply.setLeader("former-" + welcome.id());
    }
    return reply
        .setSkipAssignment(divided)
        .setMembers(
            generation.members().stream()
                .map(
                    member ->
                        new JoinGroupResponseMember()
                            .setMemberId(member.id())
                            .setGroupInstanceId(member.instance())
                            .setMetadata(member.wishes(generation.method()).array()))
                .toList());
  }
}
