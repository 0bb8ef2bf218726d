package dev.gyre.protocol.message;

import java.util.List;

/** What a leader tells a follower, besides the {@link Delivery} of batches. */
public sealed interface FromLeader extends Control
    permits FromLeader.Accepted,
        FromLeader.Diverged,
        FromLeader.Committed,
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
