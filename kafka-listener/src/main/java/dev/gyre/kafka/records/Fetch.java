package dev.gyre.kafka.records;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.gyre.broker.server.Wire;
import dev.gyre.kafka.wire.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One fetch: it waits until there is enough to send or its time is up, sizes its reads, waits for
 * that much memory, and fills it. It belongs to one thread at a time.
 */
final class Fetch {
  private static final int MAX_BYTES = 8 << 20;
  private static final int MAX_WAIT_MILLIS = 30_000;

  /**
   * This little of what was just written is read on the event loop, which saves two thread
   * switches.
   */
  private static final int JUST_WRITTEN_BYTES = 64 << 10;

  private final Call call;
  private final Wire wire;
  private final List<Portion> portions;
  private final int minBytes;
  private final int maxBytes;
  private final CompletableFuture<Void> done = new CompletableFuture<>();

  /** Whether it waits for news. Whoever clears that takes the next look. */
  private final AtomicBoolean idle = new AtomicBoolean();

  private volatile boolean sawNews;
  private volatile boolean overdue;

  Fetch(Call call, List<Portion> portions, int minBytes, int maxBytes) {
    this.call = call;
    this.wire = call.wire();
    this.portions = portions;
    this.minBytes = Math.min(minBytes, MAX_BYTES / 2);
    this.maxBytes = Math.min(maxBytes, MAX_BYTES);
  }

  /** For the event loop. */
  CompletableFuture<Void> start(int maxWaitMillis) {
    overdue = maxWaitMillis <= 0 || minBytes <= 0;
    look();
    if (!done.isDone() && !overdue) {
      Future<?> timer =
          wire.channel()
              .eventLoop()
              .schedule(this::stopWaiting, Math.min(maxWaitMillis, MAX_WAIT_MILLIS), MILLISECONDS);
      done.thenRun(() -> timer.cancel(false));
    }
    return done;
  }

  void stopWaiting() {
    overdue = true;
    onNews();
  }

  /** For any thread. It does not block. */
  void onNews() {
    sawNews = true;
    if (idle.getAndSet(false) && !wire.channel().eventLoop().isShuttingDown()) {
      wire.channel().eventLoop().execute(this::look);
    }
  }

  private void look() {
    sawNews = false;
    List<Portion> ready = portions.stream().filter(portion -> portion.reader.isReady()).toList();
    if (ready.stream()
        .allMatch(
            portion ->
                portion.reader.isInRecentSegment()
                    && portion.reader.isWithin(JUST_WRITTEN_BYTES))) {
      plan(ready);
    } else {
      wire.readers().execute(() -> plan(ready));
    }
  }

  private void plan(List<Portion> ready) {
    var planned = new ArrayList<Portion>();
    int bytes = 0;
    // The first batch is sent whatever its size, so that a consumer always gets on.
    for (int i = 0; i < ready.size() && (bytes == 0 || bytes < maxBytes); i++) {
      bytes += ready.get(i).plan(maxBytes - bytes);
      planned.add(ready.get(i));
    }
    if (bytes < minBytes
        && !overdue
        && planned.size() == ready.size()
        && planned.stream().noneMatch(Portion::isUrgent)) {
      idle.set(true);
      if (sawNews) {
        onNews();
      }
      return;
    }
    int total = bytes;
    if (wire.deliveries()
        .acquire(total, () -> wire.readers().execute(() -> fill(planned, total)))) {
      fill(planned, total);
    }
  }

  private void fill(List<Portion> planned, int budgetBytes) {
    int sentBytes = 0;
    for (Portion portion : planned) {
      sentBytes += portion.read(wire.channel().alloc(), maxBytes - sentBytes, sentBytes == 0);
    }
    Runnable release =
        () -> {
          planned.forEach(Portion::release);
          wire.deliveries().release(budgetBytes);
        };
    if (sentBytes == 0 && budgetBytes > 0 && planned.stream().noneMatch(Portion::hasFailed)) {
      // The reads have only come closer to their offsets.
      release.run();
      wire.readers().execute(() -> plan(planned));
    } else {
      call.releaseWith(release);
      done.complete(null);
    }
  }
}
