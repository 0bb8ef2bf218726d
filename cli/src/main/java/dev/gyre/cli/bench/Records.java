package dev.gyre.cli.bench;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Random keys and values, made beforehand. Record {@code i} takes the next of each, in turn. */
final class Records {
  static final int KEYS = 4096;
  static final int KEY_BYTES = 8;

  /** A prime, so that keys and values pair up differently on each turn. */
  private static final int MAX_VALUES = 4093;

  private static final int MAX_POOL_BYTES = 4 << 20;
  private static final long SEED = 1;

  final byte[][] keys;
  final byte[][] values;

  Records(int valueBytes) {
    var random = new SplittableRandom(SEED);
    keys = new byte[KEYS][KEY_BYTES];
    values = new byte[Math.max(1, Math.min(MAX_VALUES, MAX_POOL_BYTES / valueBytes))][valueBytes];
    Arrays.stream(keys).forEach(random::nextBytes);
    Arrays.stream(values).forEach(random::nextBytes);
  }

  /** The tally of the first records, worked out afterwards so that sending pays nothing for it. */
  Tally tally(long count) {
    long[] ofKeys = Arrays.stream(keys).mapToLong(Checksum::ofBytes).toArray();
    long[] ofValues = Arrays.stream(values).mapToLong(Checksum::ofBytes).toArray();
    var tally = new Tally();
    for (long i = 0; i < count; i++) {
      tally.add(Checksum.ofRecord(ofKeys[(int) (i % KEYS)], ofValues[(int) (i % values.length)]));
    }
    return tally;
  }
}
