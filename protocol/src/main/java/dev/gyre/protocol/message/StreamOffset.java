package dev.gyre.protocol.message;

import dev.gyre.protocol.Limits;
import java.util.List;
import java.util.function.Consumer;

/** An offset in the partition of a replication stream. */
public record StreamOffset(long stream, long offset) implements Control {
  /** Empties the list into lists that each fit in a message. */
  public static void inChunks(List<StreamOffset> offsets, Consumer<List<StreamOffset>> sender) {
    for (int from = 0; from < offsets.size(); from += Limits.MAX_PARTS_PER_REQUEST) {
      sender.accept(
          List.copyOf(
              offsets.subList(
                  from, Math.min(offsets.size(), from + Limits.MAX_PARTS_PER_REQUEST))));
    }
    offsets.clear();
  }

  static StreamOffset read(FieldReader in) {
    return new StreamOffset(in.getLong(), in.getLong());
  }

  @Override
  public void write(FieldWriter out) {
    out.putLong(stream).putLong(offset);
  }
}
