package dev.gyre.broker.cluster;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.ring.Member;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.RegistrationNode;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Claims a broker's id for one incarnation, and keeps that incarnation registered. */
final class Registrar {
  private static final Logger LOG = LoggerFactory.getLogger(Registrar.class);
  private static final int PROBE_MILLIS = 500;

  private final Session session;
  private final Self self;
  private final Member member;
  private final BindingNode binding;

  Registrar(Session session, Self self, UUID incarnation) {
    this.session = session;
    this.self = self;
    this.member = new Member(self.id(), self.rack(), self.weight());
    this.binding = new BindingNode(self.id(), self.directoryId(), incarnation);
  }

  /**
   * Tries once to make this incarnation the current one.
   *
   * @param waited how long we have been trying
   * @return false if it is worth another try
   * @throws GyreException if the id is not ours to take
   */
  boolean claim(ClusterState state, Duration waited) {
    if (state.isCurrent(self.id(), binding.incarnation())) {
      return true;
    }
    checkRoomOnRing(state);
    Stored<BindingNode> bound = state.bindings().get(self.id());
    if (bound == null) {
      return register(state, binding.create());
    }
    boolean sameDirectory = bound.node().directory().equals(self.directoryId());
    RegistrationNode other = state.alive().get(self.id());
    long held = sameDirectory ? 0 : partitionsHeld(state);
    if (other != null && (!sameDirectory || isRunningElsewhere(other))) {
      // It may have just died, in which case its registration will expire.
      if (held > 0 || waited.compareTo(session.timeout().multipliedBy(3).dividedBy(2)) > 0) {
        throw refuse(
            ("Broker %d is already registered, at %s:%d, with %s data directory. Give this broker"
                    + " an id that is not in use, and a directory of its own.")
                .formatted(
                    self.id(),
                    other.host(),
                    other.port(),
                    sameDirectory ? "a copy of this" : "another"));
      }
      return false;
    }
    if (held > 0) {
      throw refuse(
          ("Broker %d holds %d partitions in another data directory (%s, and this one is %s)."
                  + " Serving them from here would reuse their offsets. Start it with its own"
                  + " directory. If that is lost, start a broker with a new id and a new directory,"
                  + " and delete the topics that have partitions on broker %d.")
              .formatted(self.id(), held, bound.node().directory(), self.directoryId(), self.id()));
    }
    return register(state, bound.replace(binding));
  }

  /** Registers again after a lost session. A superseded incarnation never takes its id back. */
  boolean renew(ClusterState state) {
    Stored<BindingNode> bound = state.bindings().get(self.id());
    RegistrationNode registered = state.alive().get(self.id());
    if (bound == null
        || !bound.node().equals(binding)
        || (registered != null && registered.session() == state.session())) {
      return true;
    }
    LOG.info("Broker {} has a new ZooKeeper session, and registers again", self.id());
    // Writing the binding defeats a claim that was decided while we looked dead.
    return register(state, bound.replace(binding));
  }

  private boolean register(ClusterState state, Write bind) {
    RegistrationNode registration =
        new RegistrationNode(
            member,
            self.directoryId(),
            binding.incarnation(),
            state.session(),
            self.host(),
            self.port());
    return session.commit(List.of(bind, registration.create()));
  }

  private void checkRoomOnRing(ClusterState state) {
    RingNode ring = state.ring().node();
    if (!ring.has(self.id())) {
      try {
        ring.toRing().with(member);
      } catch (IllegalArgumentException full) {
        throw new GyreException(ErrorCode.LIMIT_EXCEEDED, String.valueOf(full.getMessage()));
      }
    }
  }

  /** A deleted topic counts until its drop order has named the directory that holds it. */
  private long partitionsHeld(ClusterState state) {
    return Stream.of(TopicNode.Stage.IN_USE, TopicNode.Stage.DELETED)
        .flatMap(state::partitionsAt)
        .filter(partition -> partition.node().replicas().contains(self.id()))
        .count();
  }

  /**
   * A directory's lock keeps two brokers from sharing it, but not from running on copies of it, as
   * cloned machines do. Only the first one's port tells that from a restart at a new address.
   */
  private boolean isRunningElsewhere(RegistrationNode other) {
    if (other.host().equals(self.host()) && other.port() == self.port()) {
      return false;
    }
    try (Socket probe = new Socket()) {
      probe.connect(new InetSocketAddress(other.host(), other.port()), PROBE_MILLIS);
      return true;
    } catch (IOException gone) {
      return false;
    }
  }

  private static GyreException refuse(String message) {
    return new GyreException(ErrorCode.CLUSTER_MISMATCH, message);
  }
}
