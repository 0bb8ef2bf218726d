package dev.gyre.ring;

/** The least and the most of something, both inclusive. */
record Bounds(int floor, int ceiling) {
  // Above the rounding error of any share, and below the smallest share that the limits allow.
  private static final double TOLERANCE = 1e-8;

  /** The whole numbers on either side of a share, or the share itself when it is whole. */
  static Bounds around(double share) {
    return new Bounds((int) (share + TOLERANCE), (int) Math.ceil(share - TOLERANCE));
  }
}
