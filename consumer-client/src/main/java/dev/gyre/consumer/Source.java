package dev.gyre.consumer;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.net.Connection;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.Credit;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A line on which a broker pushes to this consumer, and its credit. The account outlives
 * connections, so that reconnecting does not add to what an idle application has buffered. Owned by
 * the I/O thread.
 */
final class Source {
  private final Executor loop;
  private final int bufferBytes;

  /** What the application has read since the last grant. */
  private final AtomicLong readBytes = new AtomicLong();

  private @Nullable Connection connection;

  /** What has been delivered and not yet read by the application. */
  private long heldBytes;

  /** What the broker may still send. A large batch makes it negative. */
  private long credit;

  Source(Executor loop, int bufferBytes) {
    this.loop = loop;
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

  Address broker() {
    return requireNonNull(connection).line().address();
  }

  void send(Control message) {
    requireNonNull(connection).send(message);
  }

  void onDelivered(int cost) {
    credit -= cost;
    heldBytes += cost;
  }

  /** Any thread may call it. The I/O thread is woken only for enough to be worth a grant. */
  void onRead(int cost) {
    long unreported = readBytes.addAndGet(cost);
    if (unreported >= minGrant() && unreported - cost < minGrant()) {
      loop.execute(this::topUp);
    }
  }

  private int minGrant() {
    return bufferBytes / 4;
  }

  private void topUp() {
    heldBytes -= readBytes.getAndSet(0);
    long grant = Math.min(Integer.MAX_VALUE, bufferBytes - heldBytes - credit);
    if (grant > 0) {
      credit += grant;
      send(new Credit((int) grant));
    }
  }
}
