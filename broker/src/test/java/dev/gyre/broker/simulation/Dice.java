package dev.gyre.broker.simulation;

import java.util.List;
import java.util.SplittableRandom;
import java.util.UUID;

/** The only source of chance in a run. */
public final class Dice {
  private final SplittableRandom random;

  public Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  boolean chance(double probability) {
    return probability > 0 && random.nextDouble() < probability;
  }

  /** Both bounds can come up. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  long upTo(long most) {
    return random.nextLong(most + 1);
  }

  /** Every order of magnitude between the bounds is as likely as any other. */
  long spread(long least, long most) {
    return (long) (least * Math.pow((double) most / least, random.nextDouble()));
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  UUID uuid() {
    return new UUID(random.nextLong(), random.nextLong());
  }
}
