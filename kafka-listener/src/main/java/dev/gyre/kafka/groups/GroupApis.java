package dev.gyre.kafka.groups;

import dev.gyre.broker.access.Services;
import dev.gyre.broker.group.Assemblies.Summary;
import dev.gyre.broker.group.Contact;
import dev.gyre.broker.group.Generation;
import dev.gyre.kafka.wire.Brokers;
import dev.gyre.kafka.wire.Call;
import dev.gyre.kafka.wire.Codes;
import dev.gyre.kafka.wire.Parts;
import dev.gyre.kafka.wire.Topics;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.DeleteGroup;
import dev.gyre.protocol.message.DescribeGroup;
import dev.gyre.protocol.message.Metadata;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.message.DeleteGroupsResponseData.DeletableGroupResult;
import org.apache.kafka.common.message.DescribeGroupsRequestData;
import org.apache.kafka.common.message.DescribeGroupsResponseData;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroup;
import org.apache.kafka.common.message.DescribeGroupsResponseData.DescribedGroupMember;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.FindCoordinatorResponseData.Coordinator;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.ListGroupsResponseData.ListedGroup;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Finds, lists, describes and deletes groups. Those of Gyre's own consumers show as stable consumer
 * groups.
 */
public record GroupApis(Services services, Brokers brokers, Topics topics) {
  private static final int FIRST_FIND_WITH_LIST = 4;
  private static final int FIRST_DESCRIBE_WITH_NOT_FOUND = 6;
  private static final String TYPE = "classic";

  public CompletableFuture<FindCoordinatorResponseData> findCoordinator(
      FindCoordinatorRequestData request, Call call) {
    boolean listed = call.version() >= FIRST_FIND_WITH_LIST;
    List<String> keys = listed ? request.coordinatorKeys() : List.of(request.key());
    CompletableFuture<List<Coordinator>> found =
        request.keyType() != 0
            ? CompletableFuture.completedFuture(
                keys.stream().map(key -> notServed(key, call)).toList())
            : services
                .admin()
                .metadata(List.of(Groups.TOPIC), true)
                .handle(
                    (metadata, failure) ->
                        keys.stream().map(key -> coordinatorOf(key, metadata)).toList());
    return found.thenApply(
        all ->
            listed
                ? new FindCoordinatorResponseData().setCoordinators(all)
                : new FindCoordinatorResponseData()
                    .setErrorCode(all.get(0).errorCode())
                    .setErrorMessage(all.get(0).errorMessage())
                    .setNodeId(all.get(0).nodeId())
                    .setHost(all.get(0).host())
                    .setPort(all.get(0).port()));
  }

  /** Each broker lists the groups that it coordinates. */
  public CompletableFuture<ListGroupsResponseData> list(ListGroupsRequestData request, Call call) {
    return Parts.answerAll(IntStream.range(0, Groups.PARTITIONS).boxed().toList(), this::list)
        .thenApply(
            lists ->
                new ListGroupsResponseData()
                    .setGroups(
                        lists.stream()
                            .flatMap(List::stream)
                            .filter(
                                group ->
                                    passes(request.statesFilter(), stateOf(group))
                                        && passes(request.typesFilter(), TYPE))
                            .map(
                                group ->
                                    new ListedGroup()
                                        .setGroupId(group.name())
                                        .setProtocolType(kindOf(group))
                                        .setGroupState(stateOf(group))
                                        .setGroupType(TYPE))
                            .toList()))
        .exceptionally(
            failure ->
                new ListGroupsResponseData()
                    .setErrorCode(Errors.COORDINATOR_LOAD_IN_PROGRESS.code()));
  }

  public CompletableFuture<DescribeGroupsResponseData> describe(
      DescribeGroupsRequestData request, Call call) {
    return Parts.answerAll(
            request.groups(),
            group ->
                services
                    .assemblies()
                    .describe(group)
                    .thenCompose(
                        found ->
                            found
                                .map(this::describe)
                                .orElseGet(
                                    () ->
                                        CompletableFuture.completedFuture(
                                            unknown(group, call.version()))))
                    .exceptionally(
                        failure ->
                            new DescribedGroup()
                                .setGroupId(group)
                                .setErrorCode(Codes.ofGroup(failure))))
        .thenApply(new DescribeGroupsResponseData()::setGroups);
  }

  public CompletableFuture<DeleteGroupsResponseData> delete(
      DeleteGroupsRequestData request, Call call) {
    return Parts.answerAll(
            request.groupsNames(),
            group ->
                services
                    .groups()
                    .answer(Contact.NOBODY, new DeleteGroup(group))
                    .handle(
                        (done, failure) ->
                            new DeletableGroupResult()
                                .setGroupId(group)
                                .setErrorCode(Codes.ofGroup(failure))))
        .thenApply(
            results -> {
              var reply = new DeleteGroupsResponseData();
              reply.results().addAll(results);
              return reply;
            });
  }

  private Coordinator coordinatorOf(String group, @Nullable Metadata metadata) {
    if (!services.rights().seesGroup(group)) {
      return nobody(group, Errors.GROUP_AUTHORIZATION_FAILED);
    }
    Brokers.Node node =
        metadata == null || metadata.topics().isEmpty()
            ? null
            : brokers
                .live()
                .get(metadata.topics().get(0).partitions().get(Groups.partitionOf(group)).leader());
    return node == null
        ? nobody(group, Errors.COORDINATOR_NOT_AVAILABLE)
        : new Coordinator()
            .setKey(group)
            .setNodeId(node.id())
            .setHost(node.host())
            .setPort(node.port());
  }

  /** Each library shows the message, and gives up at once, only for its own one of these codes. */
  private static Coordinator notServed(String key, Call call) {
    boolean isJava = call.software().equals("apache-kafka-java");
    return nobody(
            key, isJava ? Errors.UNSUPPORTED_VERSION : Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED)
        .setErrorMessage(
            "Gyre serves neither transactions nor share groups. Leave transactional.id unset.");
  }

  private static Coordinator nobody(String key, Errors error) {
    return new Coordinator().setKey(key).setNodeId(-1).setPort(-1).setErrorCode(error.code());
  }

  private CompletableFuture<List<Summary>> list(int partition) {
    return services
        .assemblies()
        .list(partition)
        .exceptionallyCompose(
            failure ->
                GyreException.from(failure).code() == ErrorCode.NOT_LEADER
                    ? CompletableFuture.completedFuture(List.of())
                    : CompletableFuture.failedFuture(failure));
  }

  private CompletableFuture<DescribedGroup> describe(Summary group) {
    var reply =
        new DescribedGroup()
            .setGroupId(group.name())
            .setGroupState(stateOf(group))
            .setProtocolType(kindOf(group));
    if (group.ownMembers() > 0) {
      return services
          .groups()
          .answer(Contact.NOBODY, new DescribeGroup(group.name()))
          .thenApply(
              own ->
                  reply.setProtocolData("gyre").setMembers(membersOf((DescribeGroup.Reply) own)));
    }
    Generation generation = group.generation();
    String method = generation.phase() == Generation.Phase.STABLE ? generation.method() : "";
    return CompletableFuture.completedFuture(
        reply
            .setProtocolData(method)
            .setMembers(
                generation.members().stream()
                    .map(
                        member ->
                            new DescribedGroupMember()
                                .setMemberId(member.id())
                                .setGroupInstanceId(member.instance())
                                .setClientId(member.client())
                                .setClientHost(member.host())
                                .setMemberMetadata(member.wishes(method).array())
                                .setMemberAssignment(member.part().array()))
                    .toList()));
  }

  private List<DescribedGroupMember> membersOf(DescribeGroup.Reply group) {
    var owned = new HashMap<Integer, List<TopicPartition>>();
    group.topics().stream()
        .filter(topic -> topics.isListed(topic.name()))
        .forEach(
            topic ->
                topic
                    .partitions()
                    .forEach(
                        partition ->
                            owned
                                .computeIfAbsent(partition.owner(), unused -> new ArrayList<>())
                                .add(new TopicPartition(topic.name(), partition.id()))));
    return IntStream.range(0, group.members().size())
        .mapToObj(
            index -> {
              DescribeGroup.Member member = group.members().get(index);
              ByteBuffer assignment =
                  ConsumerProtocol.serializeAssignment(
                      new ConsumerPartitionAssignor.Assignment(
                          owned.getOrDefault(index, List.of())));
              return new DescribedGroupMember()
                  .setMemberId(member.id().toString())
                  .setClientId(member.name())
                  .setClientHost(member.address())
                  .setMemberAssignment(ByteBufUtil.getBytes(Unpooled.wrappedBuffer(assignment)));
            })
        .toList();
  }

  private static DescribedGroup unknown(String group, short version) {
    var reply = new DescribedGroup().setGroupId(group).setGroupState("Dead");
    return version < FIRST_DESCRIBE_WITH_NOT_FOUND
        ? reply
        : reply
            .setErrorCode(Errors.GROUP_ID_NOT_FOUND.code())
            .setErrorMessage("There is no such group.");
  }

  private static String stateOf(Summary group) {
    return switch (group.generation().phase()) {
      case EMPTY -> group.ownMembers() > 0 ? "Stable" : "Empty";
      case GATHERING -> "PreparingRebalance";
      case DIVIDING -> "CompletingRebalance";
      case STABLE -> "Stable";
    };
  }

  private static String kindOf(Summary group) {
    return group.ownMembers() > 0 ? ConsumerProtocol.PROTOCOL_TYPE : group.generation().kind();
  }

  private static boolean passes(List<String> filter, String value) {
    return filter.isEmpty()
        || filter.stream().anyMatch(wanted -> wanted.strip().equalsIgnoreCase(value));
  }
}
