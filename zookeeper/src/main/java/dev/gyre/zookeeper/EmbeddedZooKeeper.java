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
import java.util.List;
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
  private InetSocketAddress address;

  private interface Role {
    void start(EmbeddedZooKeeper self, File data) throws IOException;
  }

  private EmbeddedZooKeeper(InetSocketAddress address) {
    this.address = address;
  }

  /**
   * Starts a server on its own. It serves once this returns.
   *
   * @param port the port for clients, or 0 for any free one
   * @throws BindException if the port is taken
   * @throws IOException if the directory is in use or cannot be read
   */
  public static EmbeddedZooKeeper start(Path data, String host, int port) throws IOException {
    return launch(data, host, port, EmbeddedZooKeeper::startAlone);
  }

  /**
   * Starts one server of an ensemble. It serves once a majority of the peers is running.
   *
   * @param peers every server of the ensemble, this one included, and the same on each
   * @throws IllegalArgumentException if the peers do not make an ensemble that has this id
   */
  public static EmbeddedZooKeeper start(
      Path data, String host, int port, int id, List<EnsemblePeer> peers) throws IOException {
    Map<Long, QuorumServer> servers = new HashMap<>();
    for (EnsemblePeer peer : peers) {
      QuorumServer server =
          new QuorumServer(
              peer.id(),
              new InetSocketAddress(peer.host(), peer.quorumPort()),
              new InetSocketAddress(peer.host(), peer.electionPort()));
      if (servers.put((long) peer.id(), server) != null) {
        throw new IllegalArgumentException("The peers name id " + peer.id() + " twice.");
      }
    }
    QuorumServer own = servers.get((long) id);
    if (own == null || servers.size() < 2) {
      throw new IllegalArgumentException(
          "The peers must name this server, id " + id + ", and at least one other.");
    }
    // A peer binds these later and on its own threads, where a failure would only be logged.
    checkFree(own.addr.getOne());
    checkFree(own.electionAddr.getOne());
    return launch(data, host, port, (self, directory) -> self.startPeer(directory, id, servers));
  }

  private static EmbeddedZooKeeper launch(Path data, String host, int port, Role role)
      throws IOException {
    EmbeddedZooKeeper self = new EmbeddedZooKeeper(new InetSocketAddress(host, port));
    try {
      ServerDirectory directory = ServerDirectory.lock(data);
      self.opened.push(directory);
      // ZooKeeper's own bind leaks its socket and selectors when it fails.
      checkFree(self.address);
      File files = directory.path().toFile();
      role.start(self, files);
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

  private void startAlone(File data) throws IOException {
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
      listen().startup(server);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while ZooKeeper was starting.");
    }
  }

  private void startPeer(File data, int id, Map<Long, QuorumServer> servers) throws IOException {
    QuorumPeer peer =
        new QuorumPeer(
            servers,
            data,
            data,
            FAST_LEADER_ELECTION,
            id,
            TICK_MILLIS,
            PEER_CATCH_UP_TICKS,
            PEER_SILENCE_TICKS,
            PEER_SILENCE_TICKS,
            listen());
    peer.setMinSessionTimeout(MIN_SESSION_MILLIS);
    peer.setMaxSessionTimeout(MAX_SESSION_MILLIS);
    peer.initialize();
    peer.start();
    opened.push(peer::shutdown);
  }

  private ServerCnxnFactory listen() throws IOException {
    ServerCnxnFactory listener = new NIOServerCnxnFactory();
    listener.configure(address, MAX_CONNECTIONS_PER_HOST);
    opened.push(listener::shutdown);
    address = new InetSocketAddress(address.getAddress(), listener.getLocalPort());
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
