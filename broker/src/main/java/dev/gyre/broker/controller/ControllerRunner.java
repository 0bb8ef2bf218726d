package dev.gyre.broker.controller;

import dev.gyre.ring.Member;
import dev.gyre.zookeeper.ControllerNode;
import dev.gyre.zookeeper.Node;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.StateMirror;
import dev.gyre.zookeeper.Write;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Feeds a broker's {@code Controller} with fresh state, and commits what it decides. */
public final class ControllerRunner {
  private static final Logger LOG = LoggerFactory.getLogger(ControllerRunner.class);

  private final Session session;
  private final StateMirror mirror;
  private final Supplier<Set<UUID>> refusing;
  private final Controller controller;

  private ControllerRunner(
      Session session, StateMirror mirror, Supplier<Set<UUID>> refusing, Controller controller) {
    this.refusing = refusing;
    this.session = session;
    this.mirror = mirror;
    this.controller = controller;
  }

  /** A loop, not yet started, in which this broker stands by or controls the cluster. */
  public static ReconcileLoop loop(
      Session session,
      StateMirror mirror,
      int broker,
      UUID incarnation,
      Supplier<Set<UUID>> refusing) {
    ControllerRunner runner =
        new ControllerRunner(
            session,
            mirror,
            refusing,
            new Controller(broker, incarnation, ControllerRunner::planApart));
    return new ReconcileLoop("gyre-controller-" + broker, runner::step);
  }

  private static void planApart(Runnable planning) {
    Thread planner = new Thread(planning, "gyre-planner");
    planner.setDaemon(true);
    planner.start();
  }

  // Both the refresh and a commit fail while the connection is down, so all work stops with it.
  private Duration step() {
    Decision decision =
        controller.decide(
            new Standing(mirror.refresh(), refusing.get()), session.timeout(), System.nanoTime());
    for (List<Write> transaction : decision.transactions()) {
      if (!session.commit(transaction)) {
        return ReconcileLoop.RETRY;
      }
      transaction.stream()
          .filter(write -> write.action() == Write.Action.REPLACE)
          .map(Write::node)
          .forEach(ControllerRunner::log);
    }
    return decision.recheckAfter();
  }

  private static void log(Node written) {
    if (written instanceof ControllerNode node) {
      LOG.info("Broker {} is the controller, in epoch {}.", node.broker(), node.epoch());
    } else if (written instanceof RingNode ring) {
      LOG.info(
          "The ring is at version {}: brokers {} have a share{}.",
          ring.version(),
          ring.active().stream().map(Member::id).toList(),
          ring.lost().isEmpty() ? "" : ", and " + ring.lost() + " are lost");
    }
  }
}
