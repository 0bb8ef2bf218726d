package dev.gyre.broker.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A loopback relay between one broker and ZooKeeper, which a test can cut. */
final class Link implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final int target;
  private volatile boolean cut;
  private volatile String fatalRequest;
  private volatile boolean losingReply;

  Link(int target) throws IOException {
    this.target = target;
    background(this::accept);
  }

  String address() {
    return "127.0.0.1:" + listener.getLocalPort();
  }

  int port() {
    return listener.getLocalPort();
  }

  /** Drops every connection. ZooKeeper sees what it would see if the broker were killed. */
  synchronized void cut() {
    cut = true;
    sockets.forEach(this::drop);
  }

  void mend() {
    cut = false;
  }

  /** Delivers the next request that has this text, and drops the connection in place of a reply. */
  void loseReplyTo(String text) {
    fatalRequest = text;
  }

  boolean hasLostReply() {
    return fatalRequest == null && !losingReply;
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        relay(listener.accept());
      } catch (IOException closedOrRefused) {
        sockets.forEach(this::drop);
      }
    }
  }

  private synchronized void relay(Socket client) throws IOException {
    sockets.add(client);
    if (cut) {
      drop(client);
      return;
    }
    Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
    sockets.add(server);
    background(() -> pump(client, server, true));
    background(() -> pump(server, client, false));
  }

  private void pump(Socket from, Socket to, boolean requests) {
    byte[] buffer = new byte[65_536];
    try {
      to.setTcpNoDelay(true);
      for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
        String fatal = fatalRequest;
        if (requests
            && fatal != null
            && new String(buffer, 0, length, ISO_8859_1).contains(fatal)) {
          losingReply = true;
          fatalRequest = null;
        } else if (!requests && losingReply) {
          losingReply = false;
          break;
        }
        to.getOutputStream().write(buffer, 0, length);
      }
    } catch (IOException dropped) {
      drop(from);
    }
    drop(from);
    drop(to);
  }

  private void drop(Socket socket) {
    try {
      sockets.remove(socket);
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void background(Runnable work) {
    Thread thread = new Thread(work, "link");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cut();
  }
}
