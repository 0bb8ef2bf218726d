package dev.gyre.kafka.records;

import java.security.SecureRandom;
import java.time.Duration;

/**
 * Producers' ids. They are random, so nothing has to hand them out, and they tell any broker
 * roughly how old they are.
 *
 * <pre>
 * 0 | period of issue: 16 bits, which wrap after 227 days | random: 47 bits
 * </pre>
 */
final class ProducerIds {
  private static final long PERIOD_MILLIS = Duration.ofMinutes(5).toMillis();
  private static final int RANDOM_BITS = 47;
  private static final SecureRandom RANDOM = new SecureRandom();

  private ProducerIds() {}

  static long issue(long nowMillis) {
    long period = (nowMillis / PERIOD_MILLIS) & 0xffff;
    return (period << RANDOM_BITS) | RANDOM.nextLong(1L << RANDOM_BITS);
  }

  /** It may take a period longer to say so. An id from a clock that is a little ahead is young. */
  static boolean isOlder(long id, long ageMillis, long nowMillis) {
    int periods = (short) (nowMillis / PERIOD_MILLIS - (id >>> RANDOM_BITS));
    return Math.abs(periods) * PERIOD_MILLIS > ageMillis;
  }
}
