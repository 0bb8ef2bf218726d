package dev.gyre.producer;

import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import java.util.ArrayDeque;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Bounds the producer's memory: the buffers of unacknowledged batches, and the futures that wait
 * behind slow callbacks. Threads that have to wait are served in order.
 */
final class BufferBudget {
  private final long limitBytes;
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();
  private final ArrayDeque<Thread> waiting = new ArrayDeque<>();
  private long bufferBytes;
  private long backlogBytes;

  BufferBudget(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  /**
   * Waits until there is room for a buffer.
   *
   * @param inCallback whether the caller is itself working the backlog off, and so must not wait
   *     for that
   */
  ByteBuf allocate(int bytes, Deadline deadline, boolean inCallback) {
    lock.lock();
    try {
      while (!inCallback && backlogBytes > limitBytes) {
        await(deadline, "Callbacks have held up earlier sends");
      }
      if (!waiting.isEmpty() || !fits(bytes)) {
        awaitTurn(bytes, deadline);
      }
      bufferBytes += bytes;
    } finally {
      lock.unlock();
    }
    return newBuffer(bytes);
  }

  /** Takes a buffer at once, whatever the limit. The caller is about to free as much. */
  ByteBuf overdraw(int bytes) {
    adjust(bytes, 0);
    return newBuffer(bytes);
  }

  private ByteBuf newBuffer(int bytes) {
    try {
      return PooledByteBufAllocator.DEFAULT.directBuffer(bytes, bytes);
    } catch (OutOfMemoryError e) {
      adjust(-bytes, 0);
      throw e;
    }
  }

  void free(ByteBuf buffer) {
    int bytes = buffer.capacity();
    buffer.release();
    adjust(-bytes, 0);
  }

  /** Counts futures that wait to be completed; negative once they are. */
  void addBacklog(int futures) {
    adjust(0, (long) futures * Batch.FUTURE_BYTES);
  }

  private void adjust(long buffers, long backlog) {
    lock.lock();
    try {
      bufferBytes += buffers;
      backlogBytes += backlog;
      changed.signalAll();
    } finally {
      lock.unlock();
    }
  }

  private boolean fits(int bytes) {
    return bufferBytes == 0 || bufferBytes + bytes <= limitBytes;
  }

  private void awaitTurn(int bytes, Deadline deadline) {
    Thread self = Thread.currentThread();
    waiting.add(self);
    try {
      while (!self.equals(waiting.peek()) || !fits(bytes)) {
        await(deadline, "The producer's buffer has been full");
      }
    } finally {
      waiting.remove(self);
      changed.signalAll();
    }
  }

  @SuppressWarnings("WaitNotInLoop") // The callers loop.
  private void await(Deadline deadline, String reason) {
    long nanos = deadline.remainingNanos();
    if (nanos <= 0) {
      throw new GyreException(
          ErrorCode.TIMED_OUT, reason + " for " + Deadline.format(deadline.timeout()) + ".");
    }
    try {
      changed.awaitNanos(nanos);
    } catch (InterruptedException e) {
      throw GyreException.interrupted("room in the producer's buffer", e);
    }
  }
}
