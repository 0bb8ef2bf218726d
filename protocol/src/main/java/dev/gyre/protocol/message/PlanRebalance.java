package dev.gyre.protocol.message;

import java.util.List;

/**
 * Asks any broker what a {@link Rebalance} would do. It changes nothing, and is refused if that
 * would be.
 */
public record PlanRebalance(RingChange change) implements Request<PlanRebalance.Reply> {
  @Override
  public Class<Reply> replyType() {
    return Reply.class;
  }

  static PlanRebalance read(FieldReader in) {
    return new PlanRebalance(RingChange.read(in));
  }

  @Override
  public void write(FieldWriter out) {
    out.put(change);
  }

  /** All the moves that there would then be, and the ring and its traffic now and after them. */
  public record Reply(List<MoveInfo> moves, RingInfo before, RingInfo after, LoadInfo load)
      implements Control {
    static Reply read(FieldReader in) {
      return new Reply(
          in.getList(MoveInfo::read), RingInfo.read(in), RingInfo.read(in), LoadInfo.read(in));
    }

    @Override
    public void write(FieldWriter out) {
      out.putList(moves, FieldWriter::put).put(before).put(after).put(load);
    }
  }
}
