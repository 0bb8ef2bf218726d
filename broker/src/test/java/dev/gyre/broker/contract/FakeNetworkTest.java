package dev.gyre.broker.contract;

import static dev.gyre.broker.contract.Changes.A;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.Logs;
import dev.gyre.broker.replication.Downlink;
import dev.gyre.broker.replication.Replicator;
import dev.gyre.broker.replication.Uplink;
import dev.gyre.broker.simulation.Clock;
import dev.gyre.broker.simulation.Dice;
import dev.gyre.broker.simulation.FakeLogs;
import dev.gyre.broker.simulation.FakeNetwork;
import dev.gyre.broker.simulation.Latency;
import dev.gyre.broker.simulation.Wires;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.FromLeader;
import dev.gyre.protocol.message.PartitionRef;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

class FakeNetworkTest extends NetworkContract {
  private final Clock clock = new Clock();
  private final Dice dice = new Dice(1);
  private final FakeNetwork network =
      new FakeNetwork(new Wires(clock, dice, new Latency(dice, Clock.MILLI)), 15 * Clock.SECOND);
  private final FakeLogs logs = new FakeLogs();
  private final UUID incarnation = new UUID(1, 1);
  private final Replicator leader = new Replicator(1, incarnation, LAG_TIMEOUT, logs);

  @Override
  UUID start() {
    network.serve(
        1,
        new FakeNetwork.Server() {
          @Override
          public void onMessage(Downlink from, FromFollower message) {
            leader.onMessage(from, message);
          }

          @Override
          public void onClosed(Downlink link) {
            leader.onClosed(link);
          }

          @Override
          public List<RecordBatch> read(PartitionRef partition, long from, long to) {
            return logs.read(partition, from, to);
          }
        });
    return incarnation;
  }

  @Override
  void onLeader(BiConsumer<Replicator, Logs> task) {
    task.accept(leader, logs);
    endTurn(leader, logs);
  }

  @Override
  LogState startFollower(Function<UUID, Standing> standingFor) {
    var run = new UUID(2, 2);
    var copies = new FakeLogs();
    var follower = new Replicator(2, run, LAG_TIMEOUT, copies);
    follower.onCluster(standingFor.apply(run));
    network.dial(
        2,
        1,
        new FakeNetwork.Caller() {
          @Override
          public void onOpened(Uplink link) {
            follower.onOpened(link);
          }

          @Override
          public void onMessage(Uplink from, FromLeader message) {
            follower.onMessage(from, message);
            endTurn(follower, copies);
          }

          @Override
          public void onBatches(long stream, List<RecordBatch> batches) {
            follower.onBatches(stream, batches);
            endTurn(follower, copies);
          }

          @Override
          public void onClosed(boolean refused) {
            throw new AssertionError("The follower has lost its connection");
          }
        });
    return copies.find(A).state();
  }

  @Override
  void dial(Call call) {
    call.hangUp =
        network.dial(
            2,
            1,
            new FakeNetwork.Caller() {
              @Override
              public void onOpened(Uplink link) {
                call.sender = link::send;
              }

              @Override
              public void onMessage(Uplink from, FromLeader message) {
                call.messages.add(message);
              }

              @Override
              public void onBatches(long stream, List<RecordBatch> batches) {
                call.onBatches(stream, batches);
              }

              @Override
              public void onClosed(boolean refused) {
                call.refused = refused;
              }
            });
  }

  @Override
  void kill() {
    network.kill(1);
  }

  @Override
  void waitUntil(BooleanSupplier condition) {
    assertThat(clock.runUntil(condition, Clock.SECOND)).isTrue();
  }

  private static void endTurn(Replicator replicator, FakeLogs logs) {
    logs.force(logs.written(), Runnable::run);
    replicator.flush();
  }
}
