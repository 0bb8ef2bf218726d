package dev.gyre.consumer;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.net.Connection;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.Credit;
import org.jspecify.annotations.Nullable;

/**
 * A broker that pushes to this consumer, and its credit. The account outlives connections, so that
 * reconnecting does not add to what an idle application has buffered. Owned by the I/O thread.
 */
final class Source {
  private final int bufferBytes;
  private @Nullable Connection connection;

  /** What has been delivered and not yet read by the application. */
  private long heldBytes;

  /** What the broker may still send. A large batch makes it negative. */
  private long credit;

  Source(int bufferBytes) {
    this.bufferBytes = bufferBytes;
  }

  /** Returns whether the connection is a new one. */
  boolean attach(Connection current) {
    if (current.equals(connection)) {
      return false;
    }
    connection = current;
    credit = 0;
    topUp();
    return true;
  }

  void send(Control message) {
    requireNonNull(connection).send(message);
  }

  void onDelivered(int cost) {
    credit -= cost;
    heldBytes += cost;
  }

  void onRead(long cost) {
    heldBytes -= cost;
    topUp();
  }

  private void topUp() {
    long grant = Math.min(Integer.MAX_VALUE, bufferBytes - heldBytes - credit);
    if (grant >= bufferBytes / 4) {
      credit += grant;
      send(new Credit((int) grant));
    }
  }
}
