package dev.gyre.ring;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import org.apache.commons.codec.digest.MurmurHash2;

/** Sends a key to the partition that Kafka's Java producer picks, so both can share a topic. */
public final class KeyPartitioner {
  private static final int KAFKA_SEED = 0x9747b28c;

  // Stored cuts depend on it, and XXH3's output is frozen by its specification.
  private static final Hasher64 POINT_HASH = Hashing.xxh3_64();

  private KeyPartitioner() {}

  /** Returns a partition from 0 to {@code partitions - 1}. Allocates nothing. */
  public static int partition(byte[] key, int partitions) {
    if (partitions < 1) {
      throw new IllegalArgumentException(
          "Cannot choose among " + partitions + " partitions: a topic has at least 1.");
    }
    return (MurmurHash2.hash32(key, key.length, KAFKA_SEED) & Integer.MAX_VALUE) % partitions;
  }

  /**
   * A key's place on its partition's own ring, below {@link KeyRange#POINTS}. It is independent of
   * the partition.
   */
  public static long point(byte[] key) {
    return POINT_HASH.hashBytesToLong(key) >>> Integer.SIZE;
  }
}
