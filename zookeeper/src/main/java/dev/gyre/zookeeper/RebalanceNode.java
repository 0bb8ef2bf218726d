package dev.gyre.zookeeper;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What operators have asked of rebalancing. The moves themselves are in the partitions' nodes.
 *
 * @param balancedRing the version of the ring that the last whole plan was for
 * @param paused whether the controller plans only on an order
 * @param throttle bytes a second in place of the cluster's setting, until no move is left; or 0
 * @param order the latest, if there has been one
 */
public record RebalanceNode(
    long balancedRing, boolean paused, long throttle, @Nullable Order order, Pins pins)
    implements Node {
  public static final RebalanceNode FIRST = new RebalanceNode(0, false, 0, null, Pins.NONE);

  static final String PATH = "/rebalance";

  /** What a plan is for. */
  public enum Aim {
    /** Every broker gets its share. */
    BALANCE,
    /** As {@link #BALANCE}, but only a changed ring moves partitions that have no pin. */
    LOAD,
    /**
     * Partitions get their topic's replica count, and leave lost and drained brokers. No others
     * move.
     */
    REPAIR,
    /** Every partition stays where it was. */
    CANCEL
  }

  /**
   * An order for a plan.
   *
   * @param id lets its writer recognise it
   * @param topic the only one that a repair is for, or null for all
   * @param planned whether the whole plan is stored
   */
  public record Order(UUID id, Aim aim, @Nullable UUID topic, boolean planned) {}

  /** The order whose plan is not stored yet, if any. */
  public @Nullable Order openOrder() {
    return order == null || order.planned ? null : order;
  }

  public RebalanceNode with(Order next) {
    return new RebalanceNode(balancedRing, paused, throttle, next, pins);
  }

  public RebalanceNode with(Pins next) {
    return new RebalanceNode(balancedRing, paused, throttle, order, next);
  }

  public RebalanceNode withPaused(boolean isPaused) {
    return new RebalanceNode(balancedRing, isPaused, throttle, order, pins);
  }

  public RebalanceNode withThrottle(long bytesPerSecond) {
    return new RebalanceNode(balancedRing, paused, bytesPerSecond, order, pins);
  }

  /** Once a plan is stored. What has been cancelled may have to be planned again. */
  public RebalanceNode planned(Aim aim, long ringVersion) {
    long balanced =
        switch (aim) {
          case BALANCE, LOAD -> ringVersion;
          case REPAIR -> balancedRing;
          case CANCEL -> -1;
        };
    return new RebalanceNode(
        balanced,
        paused,
        throttle,
        order == null ? null : new Order(order.id, order.aim, order.topic, true),
        pins);
  }

  @Override
  public String path() {
    return PATH;
  }
}
