package dev.gyre.system.clients;

import dev.gyre.broker.disk.LocalDisk;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;

/** A disk whose journal syncs can be held up or fail, and that can pretend to be full. */
final class FaultyDisk extends LocalDisk {
  volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);
  volatile boolean broken;
  volatile long usableBytes = Long.MAX_VALUE;

  void hold() {
    gate = new CompletableFuture<>();
  }

  void release() {
    gate.complete(null);
  }

  @Override
  public void force(Path file, FileChannel channel) throws IOException {
    if (file.toString().endsWith(".journal")) {
      gate.join();
      if (broken) {
        throw new IOException("Input/output error");
      }
    }
    super.force(file, channel);
  }

  @Override
  public long usableBytes(Path directory) {
    return Math.min(usableBytes, super.usableBytes(directory));
  }
}
