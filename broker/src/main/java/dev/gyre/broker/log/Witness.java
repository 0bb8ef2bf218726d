package dev.gyre.broker.log;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * The latest state of a partition that a replica has seen in ZooKeeper.
 *
 * @param leader tells apart two leaders that were given the same epoch
 */
public record Witness(long revision, int epoch, long leader) {
  public static final Witness NONE = new Witness(-1, -1, 0);

  /** Whether a state can have come after this one, or be the same. */
  public boolean admits(Witness next) {
    return next.revision >= revision
        && (next.epoch > epoch || (next.epoch == epoch && next.leader == leader));
  }

  public static Witness read(DataInput in) throws IOException {
    return new Witness(in.readLong(), in.readInt(), in.readLong());
  }

  public void write(DataOutput out) throws IOException {
    out.writeLong(revision);
    out.writeInt(epoch);
    out.writeLong(leader);
  }
}
