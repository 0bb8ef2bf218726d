package dev.gyre.broker.simulation;

/** How long one kind of step takes: about its usual time, and now and then far longer. */
public final class Latency {
  private final Dice dice;
  private final long usual;
  private double spikeChance;
  private long longestSpike;

  public Latency(Dice dice, long usual) {
    this.dice = dice;
    this.usual = usual;
  }

  void spike(double chance, long longest) {
    spikeChance = chance;
    longestSpike = longest;
  }

  long next() {
    return dice.chance(spikeChance) ? dice.spread(usual, longestSpike) : dice.upTo(2 * usual);
  }
}
