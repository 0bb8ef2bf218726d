package dev.gyre.broker.simulation;

import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.ring.KeyRange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/**
 * The checks on each key of each {@link KeyedProducer}, over the whole topic. A key is exempt once
 * a partition that may hold it has suffered a loss.
 */
final class KeyAudit {
  private final World world;
  private final Map<Line, Integer> produced = new LinkedHashMap<>();

  /** Where each line's records are committed, in the order in which they were. */
  private final Map<Line, List<Place>> lines = new HashMap<>();

  private final Map<Place, Keyed> records = new HashMap<>();

  /** The records of one key from one producer, named by the first. */
  private record Line(Keyed first) {
    static Line of(Keyed record) {
      return new Line(new Keyed(record.producer(), record.key(), 0));
    }
  }

  private record Place(PartitionRef partition, long offset) {}

  KeyAudit(World world) {
    this.world = world;
  }

  void onProduced(Keyed record) {
    produced.put(Line.of(record), record.serial() + 1);
  }

  void onCommitted(History history, RecordBatch batch) {
    Keyed.in(batch).forEach((offset, record) -> onCommitted(history, offset, record));
  }

  /**
   * A reader comes to an offset. It must have been through what earlier generations hold of that
   * record's key.
   */
  void checkTurn(History history, long offset, BiPredicate<PartitionRef, Long> hasPassed) {
    Keyed record = records.get(new Place(history.partition, offset));
    if (record == null || isExempt(record)) {
      return;
    }
    for (Place earlier : placesOf(record).subList(0, record.serial())) {
      if (!earlier.partition.equals(history.partition)) {
        world.count(Sight.KEY_FOLLOWED);
        Check.KEY_IS_READ_IN_ORDER.require(
            hasPassed.test(earlier.partition, earlier.offset),
            () -> "%s of %s is read before %s".formatted(record, history.name(), earlier));
      }
    }
  }

  /** For when every send has been answered. */
  void checkAllStored() {
    produced.forEach(
        (line, count) ->
            Check.KEY_IS_STORED_ONCE_AND_IN_ORDER.require(
                placesOf(line.first).size() == count || isExempt(line.first),
                () -> "%s has %d records, at %s".formatted(line, count, placesOf(line.first))));
  }

  private void onCommitted(History history, long offset, Keyed record) {
    if (isExempt(record)) {
      return;
    }
    List<Place> places = placesOf(record);
    Check.KEY_IS_STORED_ONCE_AND_IN_ORDER.require(
        record.serial() == places.size() && mayHold(history, record),
        () -> "%s came after %d of its key, in %s".formatted(record, places.size(), history));
    history.descent.checkParentsSealed(parent -> mayHold(parent, record));
    var place = new Place(history.partition, offset);
    places.add(place);
    records.put(place, record);
  }

  private List<Place> placesOf(Keyed record) {
    return lines.computeIfAbsent(Line.of(record), unused -> new ArrayList<>());
  }

  private boolean isExempt(Keyed record) {
    return world.partitions.stream()
        .anyMatch(history -> history.lossEpoch() >= 0 && mayHold(history, record));
  }

  private boolean mayHold(History history, Keyed record) {
    KeyRange range = world.shape.range(history.partition.partition());
    return range.root() == record.rootAmong(world.shape.roots())
        && range.contains(Keyed.pointOf(record.key()));
  }
}
