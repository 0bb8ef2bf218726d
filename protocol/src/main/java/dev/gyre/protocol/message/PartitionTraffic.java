package dev.gyre.protocol.message;

import java.nio.ByteBuffer;
import java.util.List;

/**
 * What one leader has measured of one partition.
 *
 * @param measuredMillis the time that the rate is the mean of. It is short under a new leader.
 * @param logBytes the size of its log
 * @param median the cut that best halves the traffic, or {@link #NO_CUT} if fewer than two keys
 *     were seen
 * @param heavyKeys heaviest first
 */
public record PartitionTraffic(
    PartitionRef partition,
    int leaderEpoch,
    long bytesPerSecond,
    long measuredMillis,
    long logBytes,
    long median,
    List<HeavyKey> heavyKeys)
    implements Control {
  public static final long NO_CUT = -1;

  static PartitionTraffic read(FieldReader in) {
    return new PartitionTraffic(
        PartitionRef.read(in),
        in.getInt(),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.getList(HeavyKey::read));
  }

  @Override
  public void write(FieldWriter out) {
    out.put(partition)
        .putInt(leaderEpoch)
        .putLong(bytesPerSecond)
        .putLong(measuredMillis)
        .putLong(logBytes)
        .putLong(median)
        .putList(heavyKeys, FieldWriter::put);
  }

  /**
   * A key, and its estimated share of its partition's bytes, from 0 to 1.
   *
   * @param prefix all of the key, unless that is longer than {@link #MAX_PREFIX_BYTES}
   */
  public record HeavyKey(ByteBuffer prefix, int length, double share) implements Control {
    public static final int MAX_PREFIX_BYTES = 64;

    static HeavyKey read(FieldReader in) {
      return new HeavyKey(in.getBytes(), in.getInt(), in.getDouble());
    }

    @Override
    public void write(FieldWriter out) {
      out.putBytes(prefix).putInt(length).putDouble(share);
    }
  }
}
