package dev.gyre.protocol.message;

import com.esotericsoftware.kryo.KryoException;
import dev.gyre.ring.Member;
import java.util.List;

/**
 * Asks any broker what a {@link Rebalance} would do. It changes nothing, and is refused if that
 * would be.
 *
 * @param joining new brokers, to be planned for as if they had been started
 */
public record PlanRebalance(RingChange change, List<Member> joining)
    implements Request<PlanRebalance.Reply> {
  public PlanRebalance(RingChange change) {
    this(change, List.of());
  }

  @Override
  public Class<Reply> replyType() {
    return Reply.class;
  }

  static PlanRebalance read(FieldReader in) {
    return new PlanRebalance(RingChange.read(in), in.getList(PlanRebalance::readMember));
  }

  private static Member readMember(FieldReader in) {
    try {
      return new Member(in.getInt(), in.getString(), in.getDouble());
    } catch (IllegalArgumentException pastLimit) {
      throw new KryoException(pastLimit);
    }
  }

  @Override
  public void write(FieldWriter out) {
    out.put(change)
        .putList(joining, (to, m) -> to.putInt(m.id()).putString(m.rack()).putDouble(m.weight()));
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
