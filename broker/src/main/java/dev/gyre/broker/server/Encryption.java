package dev.gyre.broker.server;

import dev.gyre.protocol.security.Tls;
import dev.gyre.protocol.security.TlsFiles;
import io.netty.channel.Channel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The TLS of a secured broker's ports. */
final class Encryption implements AutoCloseable {
  private final Tls tls;
  private final Duration timeout;

  /**
   * Keeps a crowd of new connections from holding the others up. Its queue has one task for each
   * connection at most.
   */
  private final ExecutorService signers =
      Executors.newFixedThreadPool(2, new DefaultThreadFactory("gyre-handshake"));

  Encryption(TlsFiles files, Duration timeout) {
    tls = Tls.forServer(files);
    this.timeout = timeout;
  }

  Tls tls() {
    return tls;
  }

  /** Runs {@code serve} once the connection is encrypted, and then tells it that it is active. */
  void secure(Channel channel, boolean isNative, Runnable serve) {
    channel
        .pipeline()
        .addLast(new TlsGate(() -> tls.accept(channel.alloc(), signers), timeout, isNative, serve));
  }

  @Override
  public void close() {
    tls.close();
    signers.shutdown();
  }
}
