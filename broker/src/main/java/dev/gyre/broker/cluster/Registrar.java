package dev.gyre.broker.cluster;

import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.ring.Member;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.RegistrationNode;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.Write;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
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
    this.binding =
        BindingNode.first(
            self.id(),
            self.directoryId(),
            incarnation,
            self.forPeers().host(),
            self.forPeers().port());
  }

  Self self() {
    return self;
  }

  UUID incarnation() {
    return binding.incarnation();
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
    FormatRules.require(state);
    checkRoomOnRing(state);
    Stored<BindingNode> bound = state.bindings().get(self.id());
    if (bound == null) {
      return register(state, binding.create());
    }
    boolean sameDirectory = bound.node().directory().equals(self.directoryId());
    RegistrationNode other = state.alive().get(self.id());

    if (other != null && (!sameDirectory || isRunningElsewhere(other))) {
      // It may have just died, in which case its registration will expire.
      if (waited.compareTo(session.timeout().multipliedBy(3).dividedBy(2)) > 0) {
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
    return register(state, bound.replace(binding.after(bound.node(), self.lastStopped())));
  }

  /**
   * Stores whether it is fit, and registers again after a lost session. A superseded incarnation
   * never takes its id back.
   */
  boolean renew(ClusterState state, boolean fit) {
    if (!state.isCurrent(self.id(), incarnation())) {
      return true;
    }
    Stored<BindingNode> bound = requireNonNull(state.bindings().get(self.id()));
    Write bind = bound.replace(bound.node().withFit(fit));
    RegistrationNode registered = state.alive().get(self.id());
    if (registered != null && registered.session() == state.session()) {
      return bound.node().fit() == fit || session.commit(List.of(bind));
    }
    LOG.info("Broker {} has a new ZooKeeper session, and registers again.", self.id());
    // Writing the binding defeats a claim that was decided while we looked dead.
    return register(state, bind);
  }

  private boolean register(ClusterState state, Write bind) {
    RegistrationNode registration =
        new RegistrationNode(
            member,
            self.directoryId(),
            binding.incarnation(),
            state.session(),
            self.forClients().host(),
            self.forClients().port(),
            self.forKafka() == null
                ? null
                : new RegistrationNode.Endpoint(self.forKafka().host(), self.forKafka().port()));
    return session.commit(List.of(bind, registration.create()));
  }

  private void checkRoomOnRing(ClusterState state) {
    RingNode ring = state.ring().node();
    if (!ring.knows(self.id())) {
      try {
        ring.toRing().with(member);
      } catch (IllegalArgumentException full) {
        throw new GyreException(ErrorCode.LIMIT_EXCEEDED, String.valueOf(full.getMessage()));
      }
    }
  }

  /**
   * A directory's lock keeps two brokers from sharing it, but not from running on copies of it, as
   * cloned machines do. Only the first one's port tells that from a restart at a new address.
   */
  private boolean isRunningElsewhere(RegistrationNode other) {
    if (other.host().equals(self.forClients().host()) && other.port() == self.forClients().port()) {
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
