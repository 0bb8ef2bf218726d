package dev.gyre.broker.replication;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.controller.Transactions;
import dev.gyre.broker.log.Logs;
import dev.gyre.broker.log.ReplicaLog;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.FromLeader;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seat;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * All the replicas of one run of a broker. One thread hands it events, and calls {@link #flush}
 * whenever it has handed over those that were at hand.
 */
public final class Replicator {
  /**
   * Time is counted in ticks that have been handled, so a pause of this process is not blamed on
   * others.
   */
  public static final Duration TICK = Duration.ofMillis(100);

  private final int broker;
  private final UUID incarnation;
  private final int lagTicks;
  private final Logs logs;
  private final Leading leading;
  private final Following following;
  private final Throttle throttle;
  private final Drops drops;
  private final Map<PartitionRef, Replica> replicas = new LinkedHashMap<>();

  /** Those that may have testimony to give. */
  private final Set<Replica> witnesses = new LinkedHashSet<>();

  /** The run that the cluster has given it, while it is the current one. */
  private @Nullable Seat self;

  private boolean newTestimony;

  public Replicator(int broker, UUID incarnation, Duration lagTimeout, Logs logs) {
    this.broker = broker;
    this.incarnation = incarnation;
    this.lagTicks = (int) lagTimeout.dividedBy(TICK);
    this.logs = logs;
    throttle = new Throttle(broker);
    drops = new Drops(logs);
    leading = new Leading(logs, lagTicks, throttle);
    following = new Following(logs, () -> requireNonNull(self));
  }

  /** The partition's term, while this broker leads it. Any thread may ask. */
  public @Nullable Term term(PartitionRef partition) {
    return leading.term(partition);
  }

  /**
   * Takes the roles that the cluster gives. A copy stays on disk unless it is retired. The first
   * state should be from before this run registered, when no election can have hidden that it is
   * outdated.
   */
  public void onCluster(Standing standing) {
    ClusterState state = standing.state();
    self = state.isCurrent(broker, incarnation) ? standing.seatFor(broker) : null;
    throttle.update(standing);
    var unmentioned = new LinkedHashMap<>(replicas);
    Map<Map<String, String>, TopicSettings> parsed = new HashMap<>();
    for (TopicNode topic : state.topicsAt(TopicNode.Stage.IN_USE).map(Stored::node).toList()) {
      TopicSettings settings = parsed.computeIfAbsent(topic.settings(), TopicSettings::stored);
      for (Stored<PartitionNode> stored : state.partitionsOf(topic)) {
        var partition = new PartitionRef(topic.id(), stored.node().index());
        ReplicaLog log = logOf(partition, topic, stored.node().assignment());
        if (log != null) {
          unmentioned.remove(partition);
          apply(new Role(partition, log, stored, settings, standing));
        }
      }
    }
    unmentioned.forEach(
        (partition, replica) -> {
          replica.stop();
          replicas.remove(partition);
          witnesses.remove(replica);
        });
    leading.unpark();
  }

  public void onTick() {
    leading.onTick();
    following.onTick();
    drops.onTick();
  }

  /** Stores the batches in order, under one sync. */
  public void append(List<Append> appends) {
    leading.append(appends);
  }

  /** Finds a partition's end: no earlier answer, by any broker, has been higher. */
  public void confirmEnd(PartitionRef partition, Answer answer) {
    leading.confirm(partition, answer);
  }

  /**
   * Deletes the records before a committed offset. The answer is the new start, once every in-sync
   * replica has that.
   */
  public void deleteBefore(PartitionRef partition, long offset, Answer answer) {
    leading.trim(partition, offset, answer);
  }

  /**
   * The same for retention, unless the term or the settings that it was worked out for have
   * changed.
   */
  public void expire(PartitionRef partition, Term term, long offset) {
    if (term.equals(leading.term(partition))) {
      leading.trim(partition, offset, null);
    }
  }

  /**
   * Whether the tombstones before an offset can go now, without a follower on its way there missing
   * one.
   */
  public boolean mayPurge(PartitionRef partition, long offset) {
    return leading.mayPurge(partition, offset);
  }

  public void onMessage(Downlink from, FromFollower message) {
    leading.onMessage(from, message);
  }

  public void onClosed(Downlink link) {
    leading.onClosed(link);
  }

  public void onOpened(Uplink link) {
    following.onOpened(link);
  }

  public void onMessage(Uplink from, FromLeader message) {
    following.onMessage(from, message);
  }

  /**
   * Takes verified batches. They keep their stream's order, and messages that came after them may
   * overtake them.
   */
  public void onBatches(long stream, List<RecordBatch> batches) {
    following.onBatches(stream, batches);
  }

  public void onClosed(Uplink link) {
    following.onClosed(link);
  }

  /** Sends what has gathered. Returns whether {@link #proposals} has something new. */
  public boolean flush() {
    following.flush();

    boolean news = leading.flush() || newTestimony;
    newTestimony = false;
    return news;
  }

  /**
   * Transactions for ZooKeeper. Any of them may be refused, lost or committed late. They are
   * offered again until {@link #onCluster} shows that they are no longer needed.
   */
  public List<List<Write>> proposals() {
    var groups = new ArrayList<List<Write>>();
    leading.propose(groups);
    for (Replica replica : self == null ? List.<Replica>of() : List.copyOf(witnesses)) {
      Write testimony = replica.testimony();
      if (testimony == null) {
        witnesses.remove(replica);
      } else {
        groups.add(List.of(testimony));
      }
    }
    return Transactions.pack(List.of(), groups);
  }

  /** Gives up every role. */
  public void stop() {
    replicas.values().forEach(Replica::stop);
  }

  private @Nullable ReplicaLog logOf(
      PartitionRef partition, TopicNode topic, Assignment assignment) {
    Replica replica = replicas.get(partition);
    ReplicaLog log = replica != null ? replica.role().log() : logs.find(partition);
    boolean named = assignment.replicas().contains(broker) || assignment.retired().contains(broker);
    return log == null && self != null && named ? logs.create(partition, topic.name()) : log;
  }

  private void apply(Role role) {
    Replica replica =
        replicas.computeIfAbsent(
            role.partition(),
            unused -> new Replica(broker, role, leading, following, drops, this::summon));
    if (self == null) {
      replica.observe(role);
      replica.stop();
    } else {
      replica.update(role, incarnation, lagTicks);
      if (replica.testimony() != null) {
        summon(replica);
      }
    }
  }

  private void summon(Replica replica) {
    // One that is no longer kept up to date would repeat a write that can never succeed.
    if (replica.equals(replicas.get(replica.role().partition()))) {
      witnesses.add(replica);
      newTestimony = true;
    }
  }
}
