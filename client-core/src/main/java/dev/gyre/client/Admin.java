package dev.gyre.client;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.Queries;
import dev.gyre.client.net.Route;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.AddPartitions;
import dev.gyre.protocol.message.AlterSettings;
import dev.gyre.protocol.message.AlterTopic;
import dev.gyre.protocol.message.Command;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.CreateTopic;
import dev.gyre.protocol.message.DeleteTopic;
import dev.gyre.protocol.message.FetchMetadata;
import dev.gyre.protocol.message.FetchRing;
import dev.gyre.protocol.message.FetchSettings;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.PartitionInfo;
import dev.gyre.protocol.message.PartitionOffset;
import dev.gyre.protocol.message.PauseMoves;
import dev.gyre.protocol.message.PlanRebalance;
import dev.gyre.protocol.message.Rebalance;
import dev.gyre.protocol.message.Recover;
import dev.gyre.protocol.message.Request;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.ring.Member;
import dev.gyre.ring.PartitionId;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Manages topics, groups, settings and moves, and looks into a cluster. Thread-safe. Every call
 * blocks for the timeout at most, and reports a failure as {@link GyreException}. The caller closes
 * it.
 */
public final class Admin implements AutoCloseable {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(60);

  /** How long an owner may take to answer before it is reported as not serving. */
  private static final Duration SILENCE = Duration.ofSeconds(3);

  private final ClusterLink link;
  private final Duration timeout;

  private Admin(ClusterLink link, Duration timeout) {
    this.link = link;
    this.timeout = timeout;
  }

  /** Connects with a timeout of one minute. {@code servers} is {@code HOST:PORT[,...]}. */
  public static Admin connect(String servers) {
    return connect(servers, DEFAULT_TIMEOUT);
  }

  /** Connects, or fails within seconds if none of the servers is a broker. */
  public static Admin connect(String servers, Duration timeout) {
    return connect(servers, Credentials.none(), timeout);
  }

  /** Connects to a secured cluster, with a timeout of one minute. */
  public static Admin connect(String servers, Credentials credentials) {
    return connect(servers, credentials, DEFAULT_TIMEOUT);
  }

  /** Connects to a secured cluster. A refused login or certificate fails at once. */
  public static Admin connect(String servers, Credentials credentials, Duration timeout) {
    Deadline.checkPositive("timeout", timeout);
    return new Admin(
        ClusterLink.connect(Address.parseAll(servers), credentials, "gyre-admin"), timeout);
  }

  /** Creates a topic with the default replica count and settings. */
  public void createTopic(String name, int partitions) {
    createTopic(name, partitions, 0, Map.of());
  }

  /** Creates a topic, and returns once it is placed. A count of 0 stands for the default. */
  public void createTopic(String name, int partitions, int replicas, Map<String, String> settings) {
    order(new CreateTopic(name, partitions, replicas, Map.copyOf(settings)));
  }

  /** Changes the given settings, and leaves the others. */
  public void alterTopic(String name, Map<String, String> settings) {
    alterTopic(name, 0, settings);
  }

  /**
   * Also changes the replica count, unless that is 0. It returns once the order is stored, and
   * {@link #rebalanceStatus} shows the moves that carry it out.
   */
  public void alterTopic(String name, int replicas, Map<String, String> settings) {
    order(new AlterTopic(name, replicas, Map.copyOf(settings)));
  }

  /**
   * Raises a topic's number of partitions to {@code total}, and returns once they are placed. It is
   * safe to repeat. <b>Keys are remapped</b>, and stored records stay where they are, so a key's
   * later records may be read before its earlier ones.
   */
  public void addPartitions(String name, int total) {
    order(new AddPartitions(name, total));
  }

  /**
   * Splits a partition of an elastic topic in two, at the median of its traffic, and returns the
   * children once they have taken over. No record is copied, and every key keeps its order.
   */
  public List<Integer> splitPartition(String topic, int partition) {
    return change(() -> reshapeDesk().split(topic, partition));
  }

  /** Like {@link #splitPartition}, to make one of two partitions whose key ranges are adjacent. */
  public int mergePartitions(String topic, int one, int other) {
    return change(() -> reshapeDesk().merge(topic, one, other));
  }

  /** Deletes a topic. A broker that is down deletes its records when it returns. */
  public void deleteTopic(String name) {
    order(new DeleteTopic(name));
  }

  /**
   * Lets partitions that have no safe leader go on from the best copy that is left. <b>Acknowledged
   * records may be lost, and their offsets reused.</b> It returns once the order is stored, and
   * {@link #describeTopic} shows the new leaders soon after.
   *
   * @param partitions empty for all that have no leader; one that has a leader is refused
   */
  public void recover(String topic, List<Integer> partitions) {
    order(new Recover(topic, List.copyOf(partitions)));
  }

  /** Who holds and leads every partition, as one broker sees it. No leader is asked. */
  public Metadata metadata() {
    return ask(new FetchMetadata(List.of(), false));
  }

  /** All topics but the one that holds the groups, by name. */
  public List<TopicSummary> listTopics() {
    return metadata().topics().stream()
        .filter(topic -> !topic.name().equals(Groups.TOPIC))
        .map(
            topic ->
                new TopicSummary(
                    topic.name(),
                    topic.lineage().leaves().size(),
                    topic.partitions().get(0).replicas().size()))
        .sorted(Comparator.comparing(TopicSummary::name))
        .toList();
  }

  /** Describes a topic, also when some of its partitions do not serve. */
  public TopicDescription describeTopic(String name) {
    return topicSurvey().describe(name);
  }

  /** Measures a topic's partitions and heavy keys, also when some of its leaders do not answer. */
  public TopicTraffic measureTraffic(String name) {
    return new TrafficDesk(link, Deadline.after(timeout), silence()).measure(name);
  }

  /** The offset of each partition's first record. No partitions stands for all of the topic's. */
  public Map<TopicPartition, Long> startOffsets(String topic, List<Integer> partitions) {
    return offsetDesk().find(topic, partitions, Queries.START, Offsets::start);
  }

  /**
   * Like {@link #startOffsets}, for the offset after the last committed record. If a child has
   * records, it waits for its ancestors' seals.
   */
  public Map<TopicPartition, Long> endOffsets(String topic, List<Integer> partitions) {
    return offsetDesk().ends(topic, partitions);
  }

  /** Like {@link #startOffsets}, for the first record of this time or later, or else the end. */
  public Map<TopicPartition, Long> offsetsAt(String topic, List<Integer> partitions, Instant time) {
    return offsetDesk().find(topic, partitions, Queries.at(time), Offsets::atTime);
  }

  /**
   * Fails with {@code OFFSET_OUT_OF_RANGE} unless each lies from its partition's start to its end.
   */
  public void checkOffsets(Map<TopicPartition, Long> offsets) {
    offsetDesk().checkInRange(offsets);
  }

  /**
   * Deletes the records before each offset, for good. If an offset lies beyond its partition's end,
   * nothing is deleted. After any other failure some may be, and the call can be repeated.
   *
   * @return where each partition now starts, on every in-sync replica
   */
  public Map<TopicPartition, Long> deleteRecords(Map<TopicPartition, Long> before) {
    return change(() -> offsetDesk().deleteRecords(before));
  }

  /** All groups that have members or offsets, by name. */
  public List<GroupSummary> listGroups() {
    return new GroupDesk(link, Deadline.after(timeout)).list();
  }

  /**
   * Describes a group, also when some of the partitions that it reads do not serve. It fails with
   * {@code UNKNOWN_GROUP} if there is no such group.
   */
  public GroupDescription describeGroup(String group) {
    return new GroupDesk(link, Deadline.after(timeout))
        .describe(Groups.checkName(group), topicSurvey());
  }

  /**
   * Sets where a group goes on, and creates the group if need be. It fails with {@code
   * OFFSET_OUT_OF_RANGE} unless each offset lies from its partition's start to its end, and with
   * {@code GROUP_ACTIVE} while a member reads one of the topics. It stores just these offsets: on
   * an elastic topic, find them with the consumer's {@code Cut.find}.
   */
  public void seekGroup(String group, Map<TopicPartition, Long> offsets) {
    Groups.checkName(group);
    Deadline deadline = Deadline.after(timeout);
    List<PartitionOffset> checked = new OffsetDesk(link, deadline).checkInRange(offsets);
    change(() -> new GroupDesk(link, deadline).seek(group, checked));
  }

  /** Forgets a group and its offsets. It fails with {@code GROUP_ACTIVE} while it has members. */
  public void deleteGroup(String group) {
    Groups.checkName(group);
    change(() -> new GroupDesk(link, Deadline.after(timeout)).delete(group));
  }

  public RingInfo ring() {
    return ask(new FetchRing());
  }

  /** Finds the partition and the broker that a serialized key goes to. */
  public KeyOwner owner(String topic, byte[] key) {
    Route route = link.retry(Deadline.after(timeout), () -> link.lookUp(topic, false));
    PartitionInfo partition = route.topic().partitions().get(route.lineage().partitionOf(key));
    List<Integer> clockwise = ring().toRing().clockwise(new PartitionId(topic, partition.id()));
    return new KeyOwner(
        partition.id(),
        clockwise,
        partition.replicas(),
        partition.leader(),
        route.lineage().range(partition.id()));
  }

  /** What {@link #rebalance} would do now. It changes nothing, and is refused if that would be. */
  public RebalancePlan planRebalance(RingChange change) {
    return new MoveSurvey(link, timeout, silence()).plan(new PlanRebalance(change));
  }

  /** What would be moved if a new broker joined the ring. It changes nothing. */
  public RebalancePlan planJoin(Member broker) {
    return new MoveSurvey(link, timeout, silence())
        .plan(new PlanRebalance(RingChange.NONE, List.of(broker)));
  }

  /**
   * Changes the ring, and orders the moves that balance it. It returns once the order is stored.
   * The cluster carries it out by itself, and {@link #rebalanceStatus} shows how far it is.
   */
  public void rebalance(RingChange change) {
    rebalance(change, "");
  }

  /**
   * Also sets the speed of all moves, until none is left.
   *
   * @param throttle bytes a second for each broker, such as {@code 50MB}, or {@code unlimited}
   */
  public void rebalance(RingChange change, String throttle) {
    order(new Rebalance(change, throttle));
  }

  /** The unfinished moves, with every order that was stored before the call. */
  public RebalanceStatus rebalanceStatus() {
    return new MoveSurvey(link, timeout, silence()).status();
  }

  /**
   * Orders the unfinished moves turned back, and pauses automatic ones, healing included. Changes
   * of the ring stay.
   */
  public void cancelRebalance() {
    order(new PauseMoves(true));
  }

  /** Allows automatic moves again. */
  public void resumeRebalance() {
    order(new PauseMoves(false));
  }

  /** The cluster's settings, each at its value or default. */
  public Map<String, String> settings() {
    return ask(new FetchSettings()).settings();
  }

  /** Changes the given settings of the cluster, and leaves the others. */
  public void alterSettings(Map<String, String> settings) {
    order(new AlterSettings(Map.copyOf(settings)));
  }

  /** Users, their rights and their quotas. */
  public UserAdmin users() {
    return new UserAdmin(link, timeout);
  }

  /** Asks every leader, so that a dead or silent one shows before its session has expired. */
  public Health health() {
    return new HealthSurvey(link, timeout, silence()).check();
  }

  @Override
  public void close() {
    link.close();
  }

  /** Within the timeout, so that a silent broker is named instead of failing the call. */
  private Duration silence() {
    return Collections.min(List.of(SILENCE, timeout.dividedBy(2)));
  }

  private <R extends Control> R ask(Request<R> request) {
    return link.retry(Deadline.after(timeout), () -> link.askAny(request));
  }

  private TopicSurvey topicSurvey() {
    return new TopicSurvey(link, timeout, silence());
  }

  private ReshapeDesk reshapeDesk() {
    return new ReshapeDesk(link, Deadline.after(timeout));
  }

  private OffsetDesk offsetDesk() {
    return new OffsetDesk(link, Deadline.after(timeout));
  }

  private void order(Command command) {
    change(() -> ask(command));
  }

  static <T> T change(Supplier<T> attempt) {
    try {
      return attempt.get();
    } catch (GyreException e) {
      if (Set.of(ErrorCode.TIMED_OUT, ErrorCode.UNANSWERED, ErrorCode.INTERRUPTED)
          .contains(e.code())) {
        throw new GyreException(e.code(), e.getMessage() + " The change may have been made.", e);
      }
      throw e;
    }
  }
}
