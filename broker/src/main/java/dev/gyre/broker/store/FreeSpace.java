package dev.gyre.broker.store;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps appends from filling the disk, where Chronicle would fault in mapped memory. The floor is
 * also the room for checkpoints and journal files. Owned by the appender thread.
 */
final class FreeSpace {
  private static final Logger LOG = LoggerFactory.getLogger(FreeSpace.class);

  /** A write to a mapped file can take this much disk, however small it is. */
  private static final int MIN_COST_BYTES = 512 << 10;

  // The file system is asked again after this much, or this long, since others use it too.
  private static final long MAX_ALLOWANCE_BYTES = 16 << 20;
  private static final long MAX_AGE_NANOS = MILLISECONDS.toNanos(1);

  private final DataDirectory directory;
  private final long floorBytes;
  private long allowanceBytes;
  private long askedNanos;
  private boolean full;

  FreeSpace(DataDirectory directory, long floorBytes) {
    this.directory = directory;
    this.floorBytes = floorBytes;
  }

  /**
   * Throws {@link GyreException} if a batch of this size would take the disk below the floor.
   *
   * @param isVital whether it may use the reserve, so that consumers can go on when producers
   *     cannot
   */
  void claim(int batchBytes, boolean isVital, long nowNanos) throws IOException {
    int cost = Math.max(MIN_COST_BYTES, batchBytes);
    if (cost > allowanceBytes || nowNanos - askedNanos > MAX_AGE_NANOS) {
      long usable = directory.disk().usableBytes(directory.layout().root());
      askedNanos = nowNanos;
      allowanceBytes = Math.min(MAX_ALLOWANCE_BYTES, usable - floorBytes);
      if (cost > allowanceBytes) {
        if (isVital && leaves(cost, floorBytes / 4)) {
          return;
        }
        throw refusal(usable);
      }
      if (full) {
        full = false;
        LOG.info("{} has room again, and takes writes.", directory.layout().root());
      }
    }
    allowanceBytes -= cost;
  }

  /**
   * What is free beyond twice the floor. Only that much may go to anything but producers' records.
   * Any thread may ask.
   */
  long spareBytes() throws IOException {
    return directory.disk().usableBytes(directory.layout().root()) - floorBytes - floorBytes;
  }

  /** Whether a rewrite of this much fits, if it may take half of the floor. Any thread may ask. */
  boolean fitsRewrite(long bytes) throws IOException {
    return leaves(bytes, floorBytes / 2);
  }

  private boolean leaves(long takenBytes, long freeBytes) throws IOException {
    return directory.disk().usableBytes(directory.layout().root()) - takenBytes >= freeBytes;
  }

  boolean isTight() throws IOException {
    return spareBytes() < 0;
  }

  private GyreException refusal(long usable) {
    String message =
        "The broker's disk is full: it has %d MB free, and its min-free-space is %d MB. Free some space, lower a topic's retention, or delete a topic."
            .formatted(usable >> 20, floorBytes >> 20);
    if (!full) {
      full = true;
      LOG.warn("Refusing writes to {}. {}", directory.layout().root(), message);
    }
    return new GyreException(ErrorCode.DISK_FULL, message);
  }
}
