package dev.gyre.client;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.net.Backoff;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.OffsetLookup;
import dev.gyre.client.net.Route;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.AlterSettings;
import dev.gyre.protocol.message.AlterTopic;
import dev.gyre.protocol.message.BrokerInfo;
import dev.gyre.protocol.message.Command;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.CreateTopic;
import dev.gyre.protocol.message.DeleteTopic;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.FetchMetadata;
import dev.gyre.protocol.message.FetchRing;
import dev.gyre.protocol.message.FetchSettings;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.PartitionInfo;
import dev.gyre.protocol.message.PauseMoves;
import dev.gyre.protocol.message.Rebalance;
import dev.gyre.protocol.message.Recover;
import dev.gyre.protocol.message.Request;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.protocol.message.TopicInfo;
import dev.gyre.ring.KeyPartitioner;
import dev.gyre.ring.Member;
import dev.gyre.ring.PartitionId;
import dev.gyre.ring.Ring;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * Manages topics, settings and moves, and looks into a cluster. Thread-safe. Every call blocks for
 * the timeout at most, and reports a failure as {@link GyreException}. The caller closes it.
 */
public final class Admin implements AutoCloseable {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(60);

  /** How long an owner is given to learn of a partition before it is reported as not serving. */
  private static final Duration SETTLING_TIME = Duration.ofSeconds(1);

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
    Deadline.checkPositive("timeout", timeout);
    return new Admin(ClusterLink.connect(Address.parseAll(servers), "gyre-admin"), timeout);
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

  /** All topics, by name. */
  public List<TopicSummary> listTopics() {
    return ask(new FetchMetadata(List.of(), false)).topics().stream()
        .map(
            topic ->
                new TopicSummary(
                    topic.name(),
                    topic.partitions().size(),
                    topic.partitions().get(0).replicas().size()))
        .sorted(Comparator.comparing(TopicSummary::name))
        .toList();
  }

  /** Describes a topic, also when some of its partitions do not serve. */
  public TopicDescription describeTopic(String name) {
    Deadline deadline = Deadline.after(timeout);
    var keeper = new RouteKeeper(link, link.retry(deadline, () -> link.lookUp(name, false)));
    Map<Integer, Offsets> offsets =
        new OffsetLookup(link)
            .tryUntil(keeper, Deadline.after(SETTLING_TIME), Deadline.after(silence()), deadline);
    return describe(keeper.route().topic(), offsets);
  }

  public RingInfo ring() {
    return ask(new FetchRing());
  }

  /** Finds the partition and the broker that a serialized key goes to. */
  public KeyOwner owner(String topic, byte[] key) {
    Route route = link.retry(Deadline.after(timeout), () -> link.lookUp(topic, false));
    PartitionInfo partition =
        route.topic().partitions().get(KeyPartitioner.partition(key, route.partitionCount()));
    RingInfo info = ring();
    List<Member> members =
        info.members().stream()
            .filter(m -> !m.isDraining())
            .map(m -> new Member(m.id(), m.rack(), m.weight()))
            .toList();
    List<Integer> clockwise =
        Ring.of(info.version(), info.vnodesPerWeight(), members)
            .clockwise(new PartitionId(topic, partition.id()));
    return new KeyOwner(partition.id(), clockwise, partition.replicas(), partition.leader());
  }

  /** What {@link #rebalance} would do now. It changes nothing, and is refused if that would be. */
  public RebalancePlan planRebalance(RingChange change) {
    return new MoveSurvey(link, timeout, silence()).plan(change);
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

  /** Asks every leader, so that a dead or silent one shows before its session has expired. */
  public Health health() {
    Deadline patience = Deadline.after(SETTLING_TIME);
    var backoff = new Backoff();
    var lookup = new OffsetLookup(link);
    Health health;
    do {
      health = checkHealth(lookup);
    } while (!health.isHealthy() && backoff.pause(patience));
    return health;
  }

  @Override
  public void close() {
    link.close();
  }

  private Health checkHealth(OffsetLookup lookup) {
    Metadata metadata = ask(new FetchMetadata(List.of(), false));
    List<Route> routes = Route.allOf(metadata);
    List<Map<Integer, Offsets>> offsets =
        lookup.tryOnce(routes, silence(), Deadline.after(timeout));
    var problems = new TreeMap<TopicPartition, String>();
    for (int i = 0; i < routes.size(); i++) {
      TopicDescription topic = describe(routes.get(i).topic(), offsets.get(i));
      for (TopicDescription.Partition partition : topic.partitions()) {
        String problem = problemOf(partition);
        if (!problem.isEmpty()) {
          problems.put(new TopicPartition(topic.name(), partition.id()), problem);
        }
      }
    }
    return new Health(
        metadata.controllerId(),
        metadata.brokers().stream().map(BrokerInfo::id).sorted().toList(),
        routes.size(),
        routes.stream().mapToInt(Route::partitionCount).sum(),
        Collections.unmodifiableMap(problems));
  }

  /** Empty if all is well. */
  private static String problemOf(TopicDescription.Partition partition) {
    String problem = Objects.requireNonNullElse(partition.problem(), "");
    List<String> missing =
        partition.replicas().stream()
            .filter(broker -> !partition.inSync().contains(broker))
            .map(String::valueOf)
            .toList();
    if (missing.isEmpty()) {
      return problem;
    }
    String brokers = missing.size() == 1 ? "Broker %s is" : "Brokers %s are";
    return (problem + " " + brokers.formatted(String.join(", ", missing)) + " not in sync.")
        .strip();
  }

  /** Within the timeout, so that a silent broker is named instead of failing the call. */
  private Duration silence() {
    return Collections.min(List.of(SILENCE, timeout.dividedBy(2)));
  }

  private static TopicDescription describe(TopicInfo topic, Map<Integer, Offsets> offsets) {
    return new TopicDescription(
        topic.name(),
        topic.id(),
        topic.settings(),
        topic.partitions().stream()
            .map(info -> describe(info, requireNonNull(offsets.get(info.id()))))
            .toList());
  }

  private static TopicDescription.Partition describe(PartitionInfo info, Offsets offsets) {
    Failure failure = offsets.failure();
    return new TopicDescription.Partition(
        info.id(),
        info.leader(),
        info.replicas(),
        info.inSync(),
        offsets.start(),
        offsets.end(),
        offsets.bytes(),
        failure != null ? failure.message() : info.problem().isEmpty() ? null : info.problem());
  }

  private <R extends Control> R ask(Request<R> request) {
    return link.retry(Deadline.after(timeout), () -> link.askAny(request));
  }

  private void order(Command command) {
    try {
      ask(command);
    } catch (GyreException e) {
      if (Set.of(ErrorCode.TIMED_OUT, ErrorCode.UNANSWERED, ErrorCode.INTERRUPTED)
          .contains(e.code())) {
        throw new GyreException(e.code(), e.getMessage() + " The change may have been made.", e);
      }
      throw e;
    }
  }
}
