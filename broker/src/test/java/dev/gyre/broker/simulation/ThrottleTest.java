package dev.gyre.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.cluster.Orders;
import org.junit.jupiter.api.Test;

/** How fast moves go, in simulated time. */
class ThrottleTest extends MoveStory {
  private static final int THROTTLE = 4 << 10;
  private static final int WINDOW_SECONDS = 2;

  @Test
  void aBusyPartitionsMoveEndsUnderATinyThrottle() {
    beginWith(3);
    producer.valueBytes = 50;
    long before = a.logs.find(history.partition).sizeInBytes();
    long start = world.clock.now();
    world.order(Orders.drain(a.id));

    until(
        () -> {
          producer.produce(1);
          return assignment().retired().contains(a.id);
        });

    long seconds = (world.clock.now() - start) / Clock.SECOND;
    assertThat(a.logs.find(history.partition).sizeInBytes() - before)
        .isGreaterThan(20 * 1_024 * seconds);
    assertThat(seconds).isGreaterThan(5);
  }

  @Test
  void aJoinerReceivesNoMoreThanTheThrottleFromAllItsSources() {
    fill();
    world.join();
    assertPeakIsTheThrottle(world.network.receivedBytes);
  }

  @Test
  void aLeaverSendsNoMoreThanTheThrottleToAllItsTargets() {
    fill();
    world.order(Orders.drain(a.id));
    assertPeakIsTheThrottle(world.network.sentBytes);
  }

  @Test
  void movesAreHandedOverOnlyOnceTheCopyingHasEnded() {
    fill();
    world.order(Orders.drain(a.id));
    until(
        () ->
            !world.state().partitionsOf(world.topic()).stream()
                .allMatch(stored -> stored.node().assignment().retired().isEmpty()));

    assertThat(world.state().partitionsOf(world.topic()))
        .allMatch(stored -> stored.node().assignment().move() == null);
  }

  private void fill() {
    begin(Setup.DEFAULT.shaped(4, 20, 1).with("throttle", "4KB"));
    for (History one : world.histories) {
      var filler = new FakeProducer(world, one, Wires.FIRST_CLIENT);
      filler.valueBytes = 50;
      for (int i = 0; i < 6; i++) {
        filler.produce(10);
        until(filler::isDone);
      }
    }
  }

  private void assertPeakIsTheThrottle(long[] bytesByHost) {
    long peak = 0;
    for (int window = 0; window < 15; window++) {
      long[] before = bytesByHost.clone();
      pass(WINDOW_SECONDS * 1_000);
      for (Machine machine : world.machines) {
        peak = Math.max(peak, (bytesByHost[machine.id] - before[machine.id]) / WINDOW_SECONDS);
      }
    }
    // A batch is never split, so each connection can be one ahead.
    assertThat(peak).isBetween(THROTTLE * 9L / 10, THROTTLE * 11L / 10);
    assertThat(world.histories).allMatch(one -> one.node.assignment().move() == null);
  }
}
