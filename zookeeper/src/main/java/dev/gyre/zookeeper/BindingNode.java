package dev.gyre.zookeeper;

import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Ties a broker id to a data directory, and says which run of that broker is the current one.
 *
 * @param incarnation chosen at random each time the broker starts
 * @param run counts those starts
 * @param diskSince the first run on this directory: what earlier runs stored is gone
 * @param memorySince the first run after the last unclean stop: what earlier runs had not synced
 *     may be gone
 * @param fit false while the broker stops, or its disk hangs
 * @param peerHost with the port, where other brokers reach it
 * @param newestFormat the highest {@link FormatVersion} that this run supports
 */
public record BindingNode(
    int broker,
    UUID directory,
    UUID incarnation,
    long run,
    long diskSince,
    long memorySince,
    boolean fit,
    String peerHost,
    int peerPort,
    int newestFormat)
    implements Node {
  static final String PARENT = "/brokers";

  /** The first run under an id. */
  public static BindingNode first(
      int broker, UUID directory, UUID incarnation, String peerHost, int peerPort) {
    return new BindingNode(
        broker, directory, incarnation, 0, 0, 0, true, peerHost, peerPort, FormatVersion.newest());
  }

  /**
   * Makes this first run the successor of another.
   *
   * @param stoppedCleanly the incarnation that last synced the whole directory and stopped
   */
  public BindingNode after(BindingNode last, @Nullable UUID stoppedCleanly) {
    long next = last.run + 1;
    boolean sameDisk = directory.equals(last.directory);
    boolean clean = sameDisk && last.incarnation.equals(stoppedCleanly);
    return new BindingNode(
        broker,
        directory,
        incarnation,
        next,
        sameDisk ? last.diskSince : next,
        clean ? last.memorySince : next,
        fit,
        peerHost,
        peerPort,
        newestFormat);
  }

  public BindingNode withFit(boolean isFit) {
    return new BindingNode(
        broker,
        directory,
        incarnation,
        run,
        diskSince,
        memorySince,
        isFit,
        peerHost,
        peerPort,
        newestFormat);
  }

  /** The same run under another name, which whatever process had the old one has lost. */
  public BindingNode renamed(UUID name) {
    return new BindingNode(
        broker,
        directory,
        name,
        run,
        diskSince,
        memorySince,
        fit,
        peerHost,
        peerPort,
        newestFormat);
  }

  @Override
  public String path() {
    return PARENT + "/" + broker;
  }
}
