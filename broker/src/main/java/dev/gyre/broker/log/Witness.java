package dev.gyre.broker.log;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * The latest state of a partition that a replica has seen in ZooKeeper.
 *
 * @param leader tells apart two leaders that were given the same epoch
 * @param matchedEpoch the last epoch in which its log held all that the leader's did when the epoch
 *     began
 */
public record Witness(long revision, int epoch, long leader, int matchedEpoch) {
  public static final Witness NONE = new Witness(-1, -1, 0, -1);

  /** Whether a state can have come after this one, or be the same. */
  public boolean admits(Witness next) {
    boolean sameTerm = next.epoch == epoch && next.leader == leader;
    return next.revision == revision
        ? sameTerm
        : next.revision > revision && (sameTerm || next.epoch > epoch);
  }

  public Witness matchedIn(int latestEpoch) {
    return new Witness(revision, epoch, leader, latestEpoch);
  }

  public static Witness read(DataInput in) throws IOException {
    return new Witness(in.readLong(), in.readInt(), in.readLong(), in.readInt());
  }

  public void write(DataOutput out) throws IOException {
    out.writeLong(revision);
    out.writeInt(epoch);
    out.writeLong(leader);
    out.writeInt(matchedEpoch);
  }
}
