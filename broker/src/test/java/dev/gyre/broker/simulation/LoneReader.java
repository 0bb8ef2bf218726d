package dev.gyre.broker.simulation;

import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.ring.Lineage;
import dev.gyre.zookeeper.ClusterState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Reads a whole topic without a group, and finishes parents before it begins their children. */
final class LoneReader {
  private final World world;
  private final List<Lane> lanes = new ArrayList<>();
  private Lineage known;

  LoneReader(World world, int host, Consumer<Client> tuning) {
    this.world = world;
    known = Lineage.of(world.setup.partitions());
    world.forEachPartition(
        history -> {
          var lane = new Lane(history, host);
          tuning.accept(lane);
          lanes.add(lane);
        });
  }

  void wake() {
    readable().forEach(index -> lanes.get(index).wake());
  }

  /** For a world that has settled. */
  void checkAllRead() {
    for (Lane lane : lanes) {
      Check.NO_RECORD_IS_PASSED_OVER.require(
          lane.position >= lane.history.end() || lane.history.lossEpoch() >= 0,
          () -> "a lone reader stops at %d in %s".formatted(lane.position, lane.history));
    }
  }

  private List<Integer> readable() {
    return known.readable(index -> lanes.get(index).position);
  }

  private final class Lane extends FakeConsumer {
    Lane(History history, int host) {
      super(LoneReader.this.world, history, host);
    }

    /** A parent is read until the reader has heard where it ends. */
    @Override
    boolean isDone() {
      return !readable().contains(partition.partition())
          || (super.isDone() && !history.descent.hasChildren());
    }

    @Override
    void onRest() {
      if (known.isFinished(partition.partition(), position)) {
        known.children(partition.partition()).forEach(child -> lanes.get(child).wake());
      }
    }

    @Override
    void onBatches(List<RecordBatch> batches) {
      for (long offset = position; offset < batches.get(batches.size() - 1).endOffset(); offset++) {
        world.keys.checkTurn(
            history, offset, (earlier, at) -> at < lanes.get(earlier.partition()).position);
      }
    }

    @Override
    void onLookUp(ClusterState state) {
      known = known.merge(lineageIn(state));
    }
  }
}
