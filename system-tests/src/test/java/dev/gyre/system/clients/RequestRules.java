package dev.gyre.system.clients;

import static dev.gyre.protocol.message.Right.ADMIN;
import static dev.gyre.protocol.message.Right.READ;
import static dev.gyre.protocol.message.Right.WRITE;

import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.AddPartitions;
import dev.gyre.protocol.message.AlterSettings;
import dev.gyre.protocol.message.AlterTopic;
import dev.gyre.protocol.message.CatchUp;
import dev.gyre.protocol.message.CommitOffsets;
import dev.gyre.protocol.message.CreateTopic;
import dev.gyre.protocol.message.DeleteGroup;
import dev.gyre.protocol.message.DeleteRecords;
import dev.gyre.protocol.message.DeleteTopic;
import dev.gyre.protocol.message.DescribeGroup;
import dev.gyre.protocol.message.FetchBrokers;
import dev.gyre.protocol.message.FetchCopies;
import dev.gyre.protocol.message.FetchEpochs;
import dev.gyre.protocol.message.FetchMetadata;
import dev.gyre.protocol.message.FetchMoves;
import dev.gyre.protocol.message.FetchOffsets;
import dev.gyre.protocol.message.FetchRing;
import dev.gyre.protocol.message.FetchSettings;
import dev.gyre.protocol.message.FetchTraffic;
import dev.gyre.protocol.message.FetchUser;
import dev.gyre.protocol.message.Heartbeat;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.LeaveGroup;
import dev.gyre.protocol.message.ListGroups;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.ListTopics;
import dev.gyre.protocol.message.ListUsers;
import dev.gyre.protocol.message.PartitionOffset;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.PauseMoves;
import dev.gyre.protocol.message.Ping;
import dev.gyre.protocol.message.PlanRebalance;
import dev.gyre.protocol.message.Produce;
import dev.gyre.protocol.message.Rebalance;
import dev.gyre.protocol.message.Recover;
import dev.gyre.protocol.message.ReleasePartitions;
import dev.gyre.protocol.message.Request;
import dev.gyre.protocol.message.ReshapeTopic;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.protocol.message.SetOffsets;
import dev.gyre.protocol.message.UserChange;
import dev.gyre.ring.Reshape;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;

/** Who is served each kind of request, of those who have a single right to topic t or group g. */
final class RequestRules {
  enum Who {
    NOBODY(null, null),
    TOPIC_READER(Resource.topicPrefix("t"), READ),
    TOPIC_WRITER(Resource.topicPrefix("t"), WRITE),
    TOPIC_ADMIN(Resource.topicPrefix("t"), ADMIN),
    GROUP_READER(Resource.group("g"), READ),
    GROUP_WRITER(Resource.group("g"), WRITE),
    GROUP_ADMIN(Resource.group("g"), ADMIN),
    WATCHER(Resource.CLUSTER, READ),
    OPERATOR(Resource.CLUSTER, ADMIN),
    BUILT_IN(null, null),
    BROKER(null, null);

    final Resource resource;
    final Right right;

    Who(Resource resource, Right right) {
      this.resource = resource;
      this.right = right;
    }
  }

  static final Set<Who> ALL = EnumSet.allOf(Who.class);
  private static final Set<Who> SEE_TOPIC =
      only(Who.TOPIC_READER, Who.TOPIC_WRITER, Who.TOPIC_ADMIN, Who.WATCHER, Who.OPERATOR);
  private static final Set<Who> SEE_GROUP =
      only(Who.GROUP_READER, Who.GROUP_WRITER, Who.GROUP_ADMIN, Who.WATCHER, Who.OPERATOR);

  private RequestRules() {}

  /** Those that would change something are made to fail for another reason, or to do nothing. */
  static Map<Request<?>, Set<Who>> about(PartitionRef partition) {
    UUID member = UUID.randomUUID();
    var rules = new LinkedHashMap<Request<?>, Set<Who>>();
    BiConsumer<Set<Who>, List<Request<?>>> allow =
        (who, requests) -> requests.forEach(request -> rules.put(request, who));
    // What these list is filtered, which AccessTest shows.
    allow.accept(
        ALL,
        List.of(
            new Ping(),
            new FetchBrokers(),
            new FetchRing(),
            new FetchSettings(),
            new FetchMoves(),
            new ListTopics(0),
            new ListGroups(0),
            new ListUsers(""),
            new FetchTraffic(null),
            new FetchMetadata(List.of(), false),
            new FetchMetadata(List.of(Groups.TOPIC), true)));
    allow.accept(
        SEE_TOPIC,
        List.of(
            new FetchMetadata(List.of("t"), false),
            new FetchEpochs(List.of(partition.topicId())),
            new FetchCopies(List.of(partition)),
            new ListOffsets(List.of(partition), ListOffsets.NO_TIME, 0)));
    allow.accept(
        only(Who.TOPIC_WRITER), List.of(new Produce(List.of(new Produce.Part(partition, 0)))));
    allow.accept(
        only(Who.TOPIC_ADMIN),
        List.of(
            new CreateTopic("t", 1, 1, Map.of()),
            new AlterTopic("t2", 0, Map.of()),
            new AddPartitions("t2", 2),
            new ReshapeTopic("t2", member, Reshape.split(0, 1)),
            new Recover("t2", List.of()),
            new DeleteTopic("t2"),
            new DeleteRecords(List.of(new PartitionOffset(partition, -1)))));
    allow.accept(SEE_GROUP, List.of(new DescribeGroup("g"), new FetchOffsets("g", List.of())));
    allow.accept(
        only(Who.GROUP_READER),
        List.of(
            new JoinGroup(
                "g", member, 1, true, new JoinGroup.Profile("m", List.of(), 1, 1), List.of()),
            new Heartbeat("g", member),
            new CommitOffsets("g", member, List.of()),
            new ReleasePartitions("g", member, List.of()),
            new LeaveGroup("g", member),
            new SetOffsets("g", List.of(), true)));
    allow.accept(only(Who.GROUP_WRITER), List.of(new SetOffsets("g", List.of(), false)));
    allow.accept(only(Who.GROUP_ADMIN), List.of(new DeleteGroup("g")));
    allow.accept(only(Who.WATCHER, Who.OPERATOR), List.of(new PlanRebalance(RingChange.NONE)));
    allow.accept(
        only(Who.OPERATOR),
        List.of(
            new AlterSettings(Map.of("no-such", "setting")),
            new Rebalance(RingChange.NONE, "no speed"),
            new PauseMoves(false),
            new FetchUser("absent"),
            new UserChange.SetLogin("absent", "", false),
            new UserChange.SetAcls("absent", List.of(), true),
            new UserChange.SetQuotas("absent", 0, 0),
            new UserChange.Delete("absent")));
    allow.accept(Set.of(Who.BROKER), List.of(new CatchUp()));
    return rules;
  }

  /** These, and those who have every right. */
  static Set<Who> only(Who... some) {
    Set<Who> all = EnumSet.of(Who.BUILT_IN, Who.BROKER);
    all.addAll(List.of(some));
    return all;
  }
}
