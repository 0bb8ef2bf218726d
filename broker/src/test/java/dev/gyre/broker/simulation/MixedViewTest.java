package dev.gyre.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.controller.Standing;
import dev.gyre.zookeeper.Stored;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A view is no snapshot: one node in it can be far older than another. */
class MixedViewTest extends Story {
  @Test
  void aViewThatMissedABrokersFirstBindingStopsNobody() {
    var nodes = new HashMap<>(world.zooKeeper.snapshot().nodes);
    nodes.remove(world.state().bindings().get(c.id).node().path());
    a.broker.apply(standingOf(nodes));
    write(1);
    world.alterTopic(2, true);
    write(1);
    assertThat(history.node.leader()).isEqualTo(a.id);
  }

  private static Standing standingOf(Map<String, Stored<?>> nodes) {
    return new Standing(new Snapshot(nodes).state(0, 0), Set.of());
  }
}
