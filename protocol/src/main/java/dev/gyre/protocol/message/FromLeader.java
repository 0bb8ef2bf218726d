package dev.gyre.protocol.message;

import java.nio.ByteBuffer;
import java.util.List;

/** What a leader tells a follower, besides the {@link Delivery} of batches. */
public sealed interface FromLeader extends Control
    permits FromLeader.Accepted,
        FromLeader.Diverged,
        FromLeader.Refill,
        FromLeader.Committed,
        FromLeader.Trim,
        FromLeader.Probe,
        StreamEnded {
  /**
   * The follower's log is a prefix of the leader's. Deliveries follow from its end.
   *
   * @param epochStart where the leader's log ended when its epoch began
   * @param producersFrom the leader has forgotten the producers of the batches before this offset
   * @param logBytes the size of the leader's log
   */
  record Accepted(long stream, long epochStart, long producersFrom, long logBytes)
      implements FromLeader {
    static Accepted read(FieldReader in) {
      return new Accepted(in.getLong(), in.getLong(), in.getLong(), in.getLong());
    }

    @Override
    public void write(FieldWriter out) {
      out.putLong(stream).putLong(epochStart).putLong(producersFrom).putLong(logBytes);
    }
  }

  /**
   * The follower has batches that the leader lacks. It truncates, and asks again.
   *
   * @param epoch the last in the leader's log that is not above the follower's last, or -1
   * @param endOffset where that epoch ends in the leader's log
   */
  record Diverged(long stream, int epoch, long endOffset) implements FromLeader {
    static Diverged read(FieldReader in) {
      return new Diverged(in.getLong(), in.getInt(), in.getLong());
    }

    @Override
    public void write(FieldWriter out) {
      out.putLong(stream).putInt(epoch).putLong(endOffset);
    }
  }

  /**
   * The leader no longer has what the follower would need next. The follower gives its log up,
   * begins where the leader's does, and asks again.
   *
   * @param piece on the heap. Together the pieces say where that is, and what is known of the
   *     epochs and producers before it.
   */
  record Refill(long stream, ByteBuffer piece, boolean isLast) implements FromLeader {
    static Refill read(FieldReader in) {
      return new Refill(in.getLong(), in.getBytes(), in.getBoolean());
    }

    @Override
    public void write(FieldWriter out) {
      out.putLong(stream).putBytes(piece).putBoolean(isLast);
    }
  }

  /** Where logs now start. A follower deletes what lies before, once it has got that far. */
  record Trim(List<StreamOffset> starts) implements FromLeader {
    static Trim read(FieldReader in) {
      return new Trim(in.getList(StreamOffset::read));
    }

    @Override
    public void write(FieldWriter out) {
      out.putList(starts, FieldWriter::put);
    }
  }

  /** Commit offsets, a little late. A follower never truncates by them. */
  record Committed(List<StreamOffset> commits) implements FromLeader {
    static Committed read(FieldReader in) {
      return new Committed(in.getList(StreamOffset::read));
    }

    @Override
    public void write(FieldWriter out) {
      out.putList(commits, FieldWriter::put);
    }
  }

  /** Asks for an {@link FromFollower.Echo}. */
  record Probe(long round) implements FromLeader {
    @Override
    public void write(FieldWriter out) {
      out.putLong(round);
    }
  }
}
