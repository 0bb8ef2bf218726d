package dev.gyre.zookeeper;

/**
 * The version of all stored formats together. A cluster writes those of its {@code format-version},
 * which only an operator raises, so a broker can be rolled back until then.
 */
public final class FormatVersion {
  /** The key among the cluster's settings. */
  public static final String SETTING = "format-version";

  /** What a cluster has until it is raised. */
  public static final int FIRST = 1;

  private FormatVersion() {}

  /** The highest that this build can write. It reads that one and every earlier one. */
  public static int newest() {
    return 1;
  }
}
