package dev.gyre.broker.server;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.broker.access.Intake;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.wire.FrameReader;
import io.netty.channel.Channel;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a connection's next request may be read: when there is memory for it, not too many
 * are unanswered, and the peer reads its replies. Until then TCP holds the peer back.
 */
public final class Admission implements FrameReader.Gate {
  private static final int MAX_UNANSWERED = 64;

  /** Frames up to this size have a budget of their own, so a flood of batches starves no lookup. */
  private static final int SMALL_FRAME_BYTES = 4096;

  /** What the broker holds for a request besides its bytes. */
  private static final int OVERHEAD_BYTES = 512;

  private final Channel channel;
  private MemoryBudget large;
  private MemoryBudget small;
  private final FrameReader reader = new FrameReader(this);

  /** The memory of the frame that is being read, or is about to be. */
  private @Nullable Permit current;

  private boolean awaitingMemory;
  private int unanswered;
  private boolean paused;
  private @Nullable Intake intake;
  private boolean overQuota;
  private @Nullable Runnable reminder;
  private boolean reminderDue;
  private @Nullable MemoryBudget ofStranger;

  /** The right to hold one request. */
  public record Permit(MemoryBudget budget, int bytes) {
    public boolean isSmall() {
      return bytes <= SMALL_FRAME_BYTES + OVERHEAD_BYTES;
    }
  }

  Admission(Channel channel, MemoryBudget large, MemoryBudget small) {
    this.channel = channel;
    this.large = large;
    this.small = small;
  }

  /** Takes the memory of all later frames from here. */
  void useBudget(MemoryBudget only) {
    large = only;
    small = only;
  }

  /**
   * Until it has logged in a peer may send only small frames. Their memory is its own, so that
   * strangers who stop half-way keep nobody else waiting.
   */
  public void setStranger(boolean stranger) {
    ofStranger = stranger ? new MemoryBudget(SMALL_FRAME_BYTES + OVERHEAD_BYTES) : null;
  }

  /** Holds later frames to a quota. */
  void passThrough(Intake only) {
    intake = only;
  }

  /** Runs the task once a second while a frame waits unread, because its user is over its quota. */
  void whileOverQuota(Runnable task) {
    reminder = task;
  }

  public FrameReader reader() {
    return reader;
  }

  @Override
  public boolean admit(int frameBytes) {
    if (ofStranger != null && frameBytes > SMALL_FRAME_BYTES) {
      throw new GyreException(
          ErrorCode.LOGIN_FAILED,
          "It sends %d bytes before it has logged in, and the limit is %d."
              .formatted(frameBytes, SMALL_FRAME_BYTES));
    }
    if (current == null
        && !paused
        && !awaitingMemory
        && unanswered < MAX_UNANSWERED
        && channel.isWritable()
        && isWithinQuota(frameBytes)) {
      MemoryBudget shared = frameBytes <= SMALL_FRAME_BYTES ? small : large;
      var wanted =
          new Permit(ofStranger == null ? shared : ofStranger, frameBytes + OVERHEAD_BYTES);
      if (wanted.budget.acquire(
          wanted.bytes, () -> channel.eventLoop().execute(() -> onGranted(wanted)))) {
        current = wanted;
      } else {
        awaitingMemory = true;
      }
    }
    return current != null;
  }

  /** The permit of the frame that has just been read. The caller gives it back. */
  public Permit take() {
    Permit taken = requireNonNull(current);
    current = null;
    unanswered++;
    if (intake != null) {
      intake.onRequest();
    }
    return taken;
  }

  public void giveBack(Permit permit) {
    permit.budget.release(permit.bytes);
    unanswered--;
    reader.resume();
  }

  /** Whether the peer has sent nothing since the given time, though it waits for nothing. */
  boolean isQuietSince(long nanos) {
    return unanswered == 0 && channel.config().isAutoRead() && reader.lastReadNanos() - nanos < 0;
  }

  /** While it is paused, no further request is read. */
  public void setPaused(boolean now) {
    paused = now;
    reader.resume();
  }

  public void onClosed() {
    if (current != null) {
      current.budget.release(current.bytes);
      current = null;
    }
  }

  private boolean isWithinQuota(int frameBytes) {
    overQuota = intake != null && !intake.admits(frameBytes <= Limits.MAX_REQUEST_BYTES);
    remindSoon();
    return !overQuota;
  }

  private void remindSoon() {
    Runnable task = reminder;
    if (overQuota && task != null && !reminderDue && channel.isOpen()) {
      reminderDue = true;
      channel
          .eventLoop()
          .schedule(
              () -> {
                reminderDue = false;
                if (overQuota) {
                  task.run();
                }
                remindSoon();
              },
              1,
              SECONDS);
    }
  }

  private void onGranted(Permit permit) {
    awaitingMemory = false;
    current = permit;
    if (channel.isOpen()) {
      reader.resume();
    } else {
      onClosed();
    }
  }
}
