package dev.gyre.protocol.message;

/**
 * Changes the ring, and orders the moves that balance it.
 *
 * @param throttle as the setting of that name takes it. It holds until no move is left. Empty
 *     leaves the speed as it is.
 */
public record Rebalance(RingChange change, String throttle) implements Command {
  static Rebalance read(FieldReader in) {
    return new Rebalance(RingChange.read(in), in.getString());
  }

  @Override
  public void write(FieldWriter out) {
    out.put(change).putString(throttle);
  }
}
