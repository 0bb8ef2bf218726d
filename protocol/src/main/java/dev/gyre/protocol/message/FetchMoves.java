package dev.gyre.protocol.message;

import java.util.List;

/** Asks any broker for the unfinished moves. The reply shows every order that was stored before. */
public record FetchMoves() implements Request<FetchMoves.Reply> {
  @Override
  public Class<Reply> replyType() {
    return Reply.class;
  }

  @Override
  public void write(FieldWriter out) {}

  /**
   * The state of rebalancing.
   *
   * @param planning whether a plan is due or being stored, so that moves may be missing
   * @param cancelled whether the latest order was a cancel
   * @param throttle bytes a second, or {@link Long#MAX_VALUE} for no limit
   * @param dropping the running brokers that have yet to delete a copy that has been replaced
   * @param notes what an operator should know, such as why lost brokers are not being replaced
   */
  public record Reply(
      List<MoveInfo> moves,
      boolean planning,
      boolean paused,
      boolean cancelled,
      long throttle,
      List<Integer> dropping,
      RingInfo ring,
      List<String> notes)
      implements Control {
    static Reply read(FieldReader in) {
      return new Reply(
          in.getList(MoveInfo::read),
          in.getBoolean(),
          in.getBoolean(),
          in.getBoolean(),
          in.getLong(),
          in.getList(FieldReader::getInt),
          RingInfo.read(in),
          in.getList(FieldReader::getString));
    }

    @Override
    public void write(FieldWriter out) {
      out.putList(moves, FieldWriter::put)
          .putBoolean(planning)
          .putBoolean(paused)
          .putBoolean(cancelled)
          .putLong(throttle)
          .putList(dropping, FieldWriter::putInt)
          .put(ring)
          .putList(notes, FieldWriter::putString);
    }
  }
}
