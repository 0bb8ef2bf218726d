package dev.gyre.broker.log;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The offset at which each leader epoch in a log begins. Immutable. */
public record EpochHistory(List<Start> starts) {
  static final EpochHistory EMPTY = new EpochHistory(List.of());

  /** An epoch's first batch. */
  public record Start(int epoch, long offset) {}

  /** The epoch of the last batch, or -1. */
  public int lastEpoch() {
    return epochOf(starts.size() - 1);
  }

  /** The epoch of the record at this offset, or -1. */
  public int epochAt(long offset) {
    return epochOf(lastWhere(start -> start.offset <= offset));
  }

  /** The last epoch in the log that is not above this one, or -1. */
  public int floor(int epoch) {
    return epochOf(lastWhere(start -> start.epoch <= epoch));
  }

  /**
   * Where the batches of this epoch and earlier ones end, in a log that ends at {@code endOffset}.
   */
  public long endOf(int epoch, long endOffset) {
    int next = lastWhere(start -> start.epoch <= epoch) + 1;
    return next == starts.size() ? endOffset : starts.get(next).offset;
  }

  EpochHistory with(int epoch, long offset) {
    return new EpochHistory(
        Stream.concat(starts.stream(), Stream.of(new Start(epoch, offset))).toList());
  }

  EpochHistory before(long offset) {
    return new EpochHistory(starts.stream().filter(start -> start.offset < offset).toList());
  }

  void write(DataOutput out) throws IOException {
    out.writeInt(starts.size());
    for (Start start : starts) {
      out.writeInt(start.epoch);
      out.writeLong(start.offset);
    }
  }

  static EpochHistory read(DataInput in) throws IOException {
    var starts = new ArrayList<Start>();
    for (int i = in.readInt(); i > 0; i--) {
      starts.add(new Start(in.readInt(), in.readLong()));
    }
    return new EpochHistory(List.copyOf(starts));
  }

  /** Searches from the end, which is where nearly every question is about. */
  private int lastWhere(Predicate<Start> condition) {
    int index = starts.size() - 1;
    while (index >= 0 && !condition.test(starts.get(index))) {
      index--;
    }
    return index;
  }

  private int epochOf(int index) {
    return index < 0 ? -1 : starts.get(index).epoch;
  }
}
