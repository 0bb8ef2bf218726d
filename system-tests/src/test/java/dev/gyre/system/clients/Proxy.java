package dev.gyre.system.clients;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Stands between clients and a broker, and can lose replies, cut or freeze connections, and flip a
 * bit.
 */
final class Proxy implements AutoCloseable {
  private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  private volatile Set<Socket> frozen = Set.of();
  private volatile CompletableFuture<Void> thawed = CompletableFuture.completedFuture(null);

  volatile boolean loseReplies;

  /** The next '#' from the broker arrives as another byte. */
  final AtomicBoolean damageOnce = new AtomicBoolean();

  Proxy() throws IOException {}

  String address() {
    return "127.0.0.1:" + server.getLocalPort();
  }

  void forwardTo(int port) {
    threads.submit(
        () -> {
          while (true) {
            Socket client = server.accept();
            Socket broker = new Socket(InetAddress.getLoopbackAddress(), port);
            sockets.addAll(List.of(client, broker));
            threads.submit(() -> copy(client, broker, false));
            threads.submit(() -> copy(broker, client, true));
          }
        });
  }

  /** Holds back all that travels on the connections that are open now. New ones work. */
  void freeze() {
    thawed = new CompletableFuture<>();
    frozen = Set.copyOf(sockets);
  }

  void thaw() {
    thawed.complete(null);
  }

  void cut() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
      sockets.remove(socket);
    }
  }

  @Override
  public void close() throws IOException {
    server.close();
    thaw();
    cut();
    threads.shutdown();
  }

  private Object copy(Socket from, Socket to, boolean replies) throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] bytes = new byte[65_536];
      for (int count; (count = from.getInputStream().read(bytes)) >= 0; ) {
        awaitThaw(from);
        int mark =
            new String(bytes, 0, count, java.nio.charset.StandardCharsets.ISO_8859_1)
                .indexOf("########");
        if (replies && mark >= 0 && damageOnce.getAndSet(false)) {
          bytes[mark] ^= 1;
        }
        if (!(replies && loseReplies)) {
          to.getOutputStream().write(bytes, 0, count);
        }
      }
      awaitThaw(from);
    }
    return from;
  }

  private void awaitThaw(Socket socket) {
    if (frozen.contains(socket)) {
      thawed.join();
    }
  }
}
