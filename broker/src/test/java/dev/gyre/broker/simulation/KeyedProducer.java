package dev.gyre.broker.simulation;

import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.ring.Lineage;
import dev.gyre.zookeeper.ClusterState;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A producer that follows its keys through splits and merges. A key leaves a sealed partition only
 * when every batch that was sent there is settled.
 */
final class KeyedProducer {
  private static final int MAX_WAITING = 24;

  private final World world;
  private final int id;
  private final int[] serials = new int[Keyed.KEYS];
  private final List<Lane> lanes = new ArrayList<>();

  /** A record that comes back from a sealed partition goes before the later ones of its key. */
  private final SortedSet<Keyed> waiting =
      new TreeSet<>(Comparator.comparingInt(Keyed::serial).thenComparingInt(Keyed::key));

  private Lineage known;

  KeyedProducer(World world, int host, Consumer<Client> tuning) {
    this.world = world;
    id = (int) world.nextProducerId++;
    known = Lineage.of(world.setup.partitions());
    world.forEachPartition(
        history -> {
          var lane = new Lane(history, host);
          tuning.accept(lane);
          lanes.add(lane);
        });
  }

  void produce(int records) {
    for (int i = Math.min(records, MAX_WAITING - waiting.size()); i > 0; i--) {
      int key = world.dice.between(0, Keyed.KEYS - 1);
      var record = new Keyed(id, key, serials[key]++);
      world.keys.onProduced(record);
      waiting.add(record);
    }
    wakeLanes();
  }

  private void wakeLanes() {
    waiting.forEach(record -> laneOf(record).wake());
  }

  private Lane laneOf(Keyed record) {
    int index = record.rootAmong(known.roots());
    while (known.isSealed(index) && lanes.get(index).isSettled()) {
      index = known.heir(index, Keyed.pointOf(record.key()));
    }
    return lanes.get(index);
  }

  private final class Lane extends Sender {
    Lane(History history, int host) {
      super(KeyedProducer.this.world, history, host);
    }

    @Override
    boolean hasBacklog() {
      return backlog().findAny().isPresent();
    }

    @Override
    BatchWriter nextBatch(int sequence) {
      var writer = new BatchWriter(ByteBuffer.allocate(256));
      for (Keyed record : backlog().limit(world.dice.between(1, 3)).toList()) {
        waiting.remove(record);
        record.writeTo(writer);
      }
      return writer;
    }

    /** If its lineage lags they come here again, after another look-up. */
    @Override
    void onSealed(List<RecordBatch> refused) {
      world.count(Sight.REQUEUED);
      refused.forEach(batch -> waiting.addAll(Keyed.in(batch).values()));
    }

    /** Those sends fail. */
    @Override
    void onOutOfStep(int batches) {}

    @Override
    void onSettled() {
      wakeLanes();
    }

    @Override
    void onLookUp(ClusterState state) {
      known = known.merge(lineageIn(state));
      wakeLanes();
    }

    private Stream<Keyed> backlog() {
      return known.isSealed(partition.partition())
          ? Stream.of()
          : waiting.stream().filter(record -> laneOf(record) == this);
    }
  }
}
