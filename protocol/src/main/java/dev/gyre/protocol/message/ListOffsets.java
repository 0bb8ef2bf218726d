package dev.gyre.protocol.message;

import dev.gyre.protocol.GyreException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks a leader where its partitions start and end, and where they reach a time.
 *
 * @param timestamp milliseconds since 1970, or {@link #NO_TIME}
 * @param enoughEnd an end that will do even if it is out of date, or {@link #TRUE_END}. For any
 *     other answer the leader first confirms with its in-sync set that it still leads.
 */
public record ListOffsets(List<PartitionRef> partitions, long timestamp, long enoughEnd)
    implements Request<ListOffsets.Reply> {
  public static final long NO_TIME = Long.MAX_VALUE;
  public static final long TRUE_END = Long.MAX_VALUE;

  @Override
  public Class<Reply> replyType() {
    return Reply.class;
  }

  static ListOffsets read(FieldReader in) {
    return new ListOffsets(in.getList(PartitionRef::read), in.getLong(), in.getLong());
  }

  @Override
  public void write(FieldWriter out) {
    out.putList(partitions, FieldWriter::put).putLong(timestamp).putLong(enoughEnd);
  }

  /** One answer for each partition. */
  public record Reply(List<Offsets> offsets) implements Control {
    static Reply read(FieldReader in) {
      return new Reply(in.getList(Offsets::read));
    }

    @Override
    public void write(FieldWriter out) {
      out.putList(offsets, FieldWriter::put);
    }
  }

  /**
   * A partition's committed offsets.
   *
   * @param atTime the first record whose timestamp is the one asked for or later, else {@code end}
   * @param bytes the size of the partition's log
   */
  public record Offsets(long start, long end, long atTime, long bytes, @Nullable Failure failure)
      implements Control {
    public static Offsets refused(GyreException cause) {
      return new Offsets(-1, -1, -1, -1, Failure.of(cause));
    }

    static Offsets read(FieldReader in) {
      return new Offsets(
          in.getLong(), in.getLong(), in.getLong(), in.getLong(), in.getNullable(Failure::read));
    }

    @Override
    public void write(FieldWriter out) {
      out.putLong(start).putLong(end).putLong(atTime).putLong(bytes).putNullable(failure);
    }
  }
}
