package dev.gyre.console;

import dev.gyre.broker.disk.LocalDisk;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** A disk whose journal syncs can be held up, and which can claim to be full. */
public final class GatedDisk extends LocalDisk implements AutoCloseable {
  private volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);
  private volatile long usableBytes = 1L << 40;

  public GatedDisk hold() {
    gate = new CompletableFuture<>();
    return this;
  }

  public void release() {
    gate.complete(null);
  }

  public void leave(long bytes) {
    usableBytes = bytes;
  }

  @Override
  public void force(Path file, FileChannel channel) throws IOException {
    if (Thread.currentThread().getName().equals("gyre-journal")) {
      gate.join();
    }
    super.force(file, channel);
  }

  @Override
  public long usableBytes(Path directory) {
    return usableBytes;
  }

  @Override
  public void close() {
    release();
  }
}
