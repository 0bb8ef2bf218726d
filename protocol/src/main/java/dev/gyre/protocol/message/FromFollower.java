package dev.gyre.protocol.message;

import java.util.List;

/** What a follower tells a leader, on the one connection that it opened to it. None has a reply. */
public sealed interface FromFollower extends Control {
  /**
   * Asks for the log from where the follower's own ends. The leader of that epoch answers with
   * {@link FromLeader.Accepted}, {@link FromLeader.Diverged} or {@link FromLeader.Refill}.
   *
   * @param stream rises with each request of one run
   * @param run which of the broker's starts this is
   * @param lastEpoch the epoch of the follower's last batch, or -1
   * @param purgedEnd its log may lack the tombstones before this offset
   */
  record Follow(
      long stream,
      PartitionRef partition,
      int leaderEpoch,
      int broker,
      long run,
      int lastEpoch,
      long endOffset,
      long purgedEnd)
      implements FromFollower {
    static Follow read(FieldReader in) {
      return new Follow(
          in.getLong(),
          PartitionRef.read(in),
          in.getInt(),
          in.getInt(),
          in.getLong(),
          in.getInt(),
          in.getLong(),
          in.getLong());
    }

    @Override
    public void write(FieldWriter out) {
      out.putLong(stream)
          .put(partition)
          .putInt(leaderEpoch)
          .putInt(broker)
          .putLong(run)
          .putInt(lastEpoch)
          .putLong(endOffset)
          .putLong(purgedEnd);
    }
  }

  /**
   * Ends a stream, or takes its request back.
   *
   * @param leaderEpoch the newest that the follower knows, which tells a leader that it is deposed
   */
  record Unfollow(long stream, int leaderEpoch) implements FromFollower {
    static Unfollow read(FieldReader in) {
      return new Unfollow(in.getLong(), in.getInt());
    }

    @Override
    public void write(FieldWriter out) {
      out.putLong(stream).putInt(leaderEpoch);
    }
  }

  /** The follower holds each log up to the offset, as durably as its topic asks. */
  record Reached(List<StreamOffset> ends) implements FromFollower {
    static Reached read(FieldReader in) {
      return new Reached(in.getList(StreamOffset::read));
    }

    @Override
    public void write(FieldWriter out) {
      out.putList(ends, FieldWriter::put);
    }
  }

  /** Each log starts at the offset, as durably as its topic asks. */
  record Trimmed(List<StreamOffset> starts) implements FromFollower {
    static Trimmed read(FieldReader in) {
      return new Trimmed(in.getList(StreamOffset::read));
    }

    @Override
    public void write(FieldWriter out) {
      out.putList(starts, FieldWriter::put);
    }
  }

  /** Answers a {@link FromLeader.Probe}: it still follows every stream that it has not ended. */
  record Echo(long round) implements FromFollower {
    @Override
    public void write(FieldWriter out) {
      out.putLong(round);
    }
  }
}
