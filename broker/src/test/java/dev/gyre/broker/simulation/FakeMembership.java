package dev.gyre.broker.simulation;

import dev.gyre.broker.controller.Controller;
import dev.gyre.broker.controller.Decision;
import dev.gyre.broker.controller.ReconcileLoop;
import dev.gyre.broker.controller.Standing;
import dev.gyre.ring.Member;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.RegistrationNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.Write;
import java.time.Duration;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Hosts the real {@link Controller} the way a broker does, and stands in for {@code Membership},
 * {@code Registrar} and {@code Proposer}.
 */
final class FakeMembership {
  final ZooKeeperClient client;
  private final World world;
  private final FakeBroker broker;
  private final Controller controller;
  private final Loop joining;
  private final Loop viewing;
  private final Loop controlling;
  private final Loop proposing;
  private final Set<UUID> refusing = new HashSet<>();
  private Standing view;
  private boolean looked;
  private boolean diskHung;
  private boolean leaving;

  FakeMembership(World world, FakeBroker broker) {
    this.world = world;
    this.broker = broker;
    controller = new Controller(broker.id, broker.incarnation, this::plan);
    client = new ZooKeeperClient(world, broker.life, broker.id, this::wake);
    joining = new Loop(broker.life, world.scheduling, this::join);
    viewing = new Loop(broker.life, world.scheduling, this::look);
    controlling = new Loop(broker.life, world.scheduling, this::control);
    proposing = new Loop(broker.life, world.scheduling, this::propose);
    joining.start();
  }

  /** The last that the broker was given, or null. */
  Standing view() {
    return view;
  }

  void setRefusing(UUID other, boolean refuses) {
    if (refuses ? refusing.add(other) : refusing.remove(other)) {
      wake();
    }
  }

  void setDiskHung(boolean hung) {
    diskHung = hung;
    viewing.wake();
  }

  void leave() {
    leaving = true;
    viewing.wake();
  }

  void wakeProposer() {
    proposing.wake();
  }

  private void wake() {
    viewing.wake();
    controlling.wake();
  }

  private void join() {
    client.refresh(
        state -> {
          if (looked) {
            claim(state);
          } else {
            looked = true;
            broker.begin(new Standing(state, Set.of()));
            joining.pause(Duration.ZERO);
          }
        },
        joining::retry);
  }

  private void claim(ClusterState state) {
    if (state.isCurrent(broker.id, broker.incarnation)) {
      onClaimed(true);
      return;
    }
    Stored<BindingNode> bound = state.bindings().get(broker.id);
    var binding = BindingNode.first(broker.id, broker.directory, broker.incarnation, "host", 1);
    if (bound == null) {
      register(state, binding.create(), this::onClaimed, joining);
    } else if (state.alive().containsKey(broker.id)
        && !bound.node().directory().equals(broker.directory)) {
      joining.retry();
    } else {
      Write bind = bound.replace(binding.after(bound.node(), broker.machine.lastStopped));
      register(state, bind, this::onClaimed, joining);
    }
  }

  private void onClaimed(boolean claimed) {
    if (claimed) {
      controlling.start();
      viewing.start();
      proposing.start();
    } else {
      joining.retry();
    }
  }

  private void register(ClusterState state, Write bind, Consumer<Boolean> onVerdict, Loop loop) {
    var registration =
        new RegistrationNode(
            new Member(broker.id, "", 1),
            broker.directory,
            broker.incarnation,
            state.session(),
            "host",
            1,
            null);
    client.commit(List.of(bind, registration.create()), onVerdict, loop::retry);
  }

  private void look() {
    client.refresh(
        state -> {
          long since = client.stateSince();
          renew(state, renewed -> apply(state, since, renewed));
        },
        viewing::retry);
  }

  private void renew(ClusterState state, Consumer<Boolean> then) {
    if (!state.isCurrent(broker.id, broker.incarnation)) {
      then.accept(true);
      return;
    }
    Stored<BindingNode> bound = state.bindings().get(broker.id);
    boolean fit = !diskHung && !leaving;
    RegistrationNode registered = state.alive().get(broker.id);
    if (registered == null || registered.session() != state.session()) {
      register(state, bound.replace(bound.node().withFit(fit)), then, viewing);
    } else if (bound.node().fit() != fit) {
      client.commit(List.of(bound.replace(bound.node().withFit(fit))), then, viewing::retry);
    } else {
      then.accept(true);
    }
  }

  private void apply(ClusterState state, long since, boolean renewed) {
    if (view == null || view.state() != state || !view.refusing().equals(refusing)) {
      view = new Standing(state, Set.copyOf(refusing));
      broker.apply(view, since);
    }
    viewing.pause(renewed ? ReconcileLoop.IDLE : ReconcileLoop.RETRY);
  }

  private void control() {
    client.refresh(
        state -> {
          Decision decision =
              controller.decide(
                  new Standing(state, Set.copyOf(refusing)),
                  world.setup.sessionTimeout(),
                  world.clock.now() * 1_000);
          carryOut(decision.transactions().iterator(), decision.recheckAfter());
        },
        controlling::retry);
  }

  /** Another thread may be done before the controller looks, or long after. */
  private void plan(Runnable planning) {
    if (world.dice.chance(0.3)) {
      planning.run();
    } else {
      broker.life.after(world.dice.spread(world.setup.pace(), world.lag() / 4), planning);
    }
  }

  private void carryOut(Iterator<List<Write>> transactions, Duration recheckAfter) {
    if (!transactions.hasNext()) {
      controlling.pause(recheckAfter);
      return;
    }
    client.commit(
        transactions.next(),
        committed -> {
          if (committed) {
            carryOut(transactions, recheckAfter);
          } else {
            controlling.retry();
          }
        },
        controlling::retry);
  }

  private void propose() {
    broker.appender.run(
        () -> {
          List<List<Write>> transactions = broker.replicator.proposals();
          if (transactions.isEmpty()) {
            proposing.pause(ReconcileLoop.IDLE);
          } else {
            world.onTurningPoint(broker.id);
            broker.life.after(world.scheduling.next(), () -> offer(transactions.iterator()));
          }
        });
  }

  private void offer(Iterator<List<Write>> transactions) {
    if (transactions.hasNext()) {
      client.commit(transactions.next(), committed -> offer(transactions), proposing::retry);
    } else {
      proposing.retry();
    }
  }
}
