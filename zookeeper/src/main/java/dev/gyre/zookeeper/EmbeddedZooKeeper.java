package dev.gyre.zookeeper;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.zookeeper.common.NetUtils;
import org.apache.zookeeper.server.DatadirCleanupManager;
import org.apache.zookeeper.server.NIOServerCnxnFactory;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZKDatabase;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;
import org.apache.zookeeper.server.quorum.QuorumPeer;
import org.apache.zookeeper.server.quorum.QuorumPeer.QuorumServer;
import org.apache.zookeeper.util.ServiceUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A real ZooKeeper server in this process, alone or in an ensemble. It syncs every write. */
public final class EmbeddedZooKeeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EmbeddedZooKeeper.class);

  // Sessions expire on a tick, so a short tick keeps a session timeout close to what it says.
  private static final int TICK_MILLIS = 250;
  private static final int MIN_SESSION_MILLIS = 500;
  private static final int MAX_SESSION_MILLIS = 60_000;
  private static final int PEER_CATCH_UP_TICKS = 80;
  private static final int PEER_SILENCE_TICKS = 20;
  private static final int FAST_LEADER_ELECTION = 3;
  private static final int MAX_CONNECTIONS_PER_HOST = 256;
  private static final int DEFAULT_BACKLOG = -1;
  private static final int SNAPSHOTS_KEPT = 3;
  private static final int PURGE_INTERVAL_HOURS = 1;

  static {
    // Left alone, ZooKeeper opens an HTTP port on every interface, and ends the process on a fault.
    System.setProperty("zookeeper.admin.enableServer", "false");
    ServiceUtils.setSystemExitProcedure(ServiceUtils.LOG_ONLY);
  }

  private final Deque<Closeable> opened = new ArrayDeque<>();
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private final @Nullable ServerSecurity security;
  private InetSocketAddress address;

  private EmbeddedZooKeeper(InetSocketAddress address, @Nullable ServerSecurity security) {
    this.security = security;
    this.address = address;
  }

  /** Starts a server on its own, which is open to all who can reach it. */
  public static EmbeddedZooKeeper start(Path data, String host, int port) throws IOException {
    return start(data, host, port, null, null);
  }

  /**
   * Starts a server. On its own it serves once this returns, and in an ensemble once a majority of
   * that is running.
   *
   * @param port the port for clients, or 0 for any free one
   * @throws BindException if a port is taken
   * @throws IOException if the directory is in use or cannot be read
   */
  public static EmbeddedZooKeeper start(
      Path data,
      String host,
      int port,
      @Nullable Ensemble ensemble,
      @Nullable ServerSecurity security)
      throws IOException {
    EmbeddedZooKeeper self = new EmbeddedZooKeeper(new InetSocketAddress(host, port), security);
    try {
      ServerDirectory directory = ServerDirectory.lock(data);
      self.opened.push(directory);
      // ZooKeeper's own bind leaks its socket and selectors when it fails.
      checkFree(self.address);
      File files = directory.path().toFile();
      ServerCnxnFactory listener =
          ensemble == null ? self.startAlone(files) : self.startPeer(files, ensemble);
      self.address = new InetSocketAddress(self.address.getAddress(), listener.getLocalPort());
      directory.sync();
      var purge = new DatadirCleanupManager(files, files, SNAPSHOTS_KEPT, PURGE_INTERVAL_HOURS);
      purge.start();
      self.opened.push(purge::shutdown);
      return self;
    } catch (IOException | RuntimeException e) {
      self.close();
      throw e;
    }
  }

  private ServerCnxnFactory startAlone(File data) throws IOException {
    FileTxnSnapLog log = new FileTxnSnapLog(data, data);
    opened.push(log::close);
    ZooKeeperServer server =
        new ZooKeeperServer(
            log,
            TICK_MILLIS,
            MIN_SESSION_MILLIS,
            MAX_SESSION_MILLIS,
            DEFAULT_BACKLOG,
            new ZKDatabase(log),
            "") {
          @Override
          protected void setState(State next) {
            super.setState(next);
            if (next == State.ERROR) {
              stopped.completeExceptionally(
                  new IOException("ZooKeeper stopped after a fault. Its log has the cause."));
            }
          }
        };
    try {
      ServerCnxnFactory listener = listener();
      listener.startup(server);
      return listener;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while ZooKeeper was starting.");
    }
  }

  private ServerCnxnFactory startPeer(File data, Ensemble ensemble) throws IOException {
    // A peer binds these later and on its own threads, where a failure would only be logged.
    checkFree(ensemble.own().quorumAddress());
    checkFree(ensemble.own().electionAddress());
    Map<Long, QuorumServer> servers = new HashMap<>();
    for (EnsemblePeer each : ensemble.peers()) {
      servers.put(
          (long) each.id(),
          new QuorumServer(each.id(), each.quorumAddress(), each.electionAddress()));
    }
    ServerCnxnFactory listener = listener();
    QuorumPeer peer =
        new QuorumPeer(
            servers,
            data,
            data,
            FAST_LEADER_ELECTION,
            ensemble.id(),
            TICK_MILLIS,
            PEER_CATCH_UP_TICKS,
            PEER_SILENCE_TICKS,
            PEER_SILENCE_TICKS,
            listener);
    if (security != null) {
      security.secure(peer, ensemble.peers());
    }
    peer.setMinSessionTimeout(MIN_SESSION_MILLIS);
    peer.setMaxSessionTimeout(MAX_SESSION_MILLIS);
    peer.initialize();
    peer.start();
    opened.push(peer::shutdown);
    return listener;
  }

  private ServerCnxnFactory listener() throws IOException {
    ServerCnxnFactory listener =
        security == null ? new NIOServerCnxnFactory() : security.clientListener();
    listener.configure(address, MAX_CONNECTIONS_PER_HOST);
    opened.push(listener::shutdown);
    return listener;
  }

  private static void checkFree(InetSocketAddress address) throws IOException {
    try (ServerSocket probe = new ServerSocket()) {
      probe.setReuseAddress(true);
      probe.bind(address);
    } catch (IOException e) {
      throw new BindException(
          "ZooKeeper cannot listen on %s:%d: %s. Free that port, or choose another address."
              .formatted(address.getHostString(), address.getPort(), e.getMessage()));
    }
  }

  /** The port for clients. */
  public int port() {
    return address.getPort();
  }

  /** The address at which a client on this machine reaches this server. */
  public String connectString() {
    return NetUtils.formatInetAddr(
        address.getAddress().isAnyLocalAddress()
            ? new InetSocketAddress(InetAddress.getLoopbackAddress().getHostAddress(), port())
            : address);
  }

  /** Completes on close, or exceptionally if a lone server stops on a fault such as a full disk. */
  public CompletionStage<Void> stopped() {
    return stopped.minimalCompletionStage();
  }

  @Override
  public synchronized void close() {
    while (!opened.isEmpty()) {
      try {
        opened.pop().close();
      } catch (IOException e) {
        LOG.warn("ZooKeeper did not close cleanly", e);
      }
    }
    stopped.complete(null);
  }
}
