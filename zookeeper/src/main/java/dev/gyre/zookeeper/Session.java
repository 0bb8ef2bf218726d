package dev.gyre.zookeeper;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.transaction.CuratorOp;
import org.apache.curator.framework.api.transaction.TransactionOp;
import org.apache.curator.framework.state.ConnectionState;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A connection to ZooKeeper that starts a new session when the last one is lost. Any thread may use
 * it. Calls fail with {@link StoreException} and are never retried here: a retried write that had
 * succeeded would look like a conflict, so callers read the state again and decide afresh.
 */
public final class Session implements AutoCloseable {
  /** The most writes in one transaction, which keeps it far below ZooKeeper's limit of 1 MB. */
  public static final int MAX_WRITES = 500;

  /** The longest wait for a first connection, or for the answer to one request. */
  static final Duration PATIENCE = Duration.ofSeconds(8);

  private static final Logger LOG = LoggerFactory.getLogger(Session.class);
  private static final int ANY_VERSION = -1;

  private final ConnectString address;
  private final String root;
  private final Credentials credentials;
  private final CuratorFramework curator;

  private Session(ConnectString address, Credentials credentials, CuratorFramework curator) {
    this.address = address;
    this.root = address.chroot() + "/gyre";
    this.credentials = credentials;
    this.curator = curator;
  }

  /** Connects without credentials. */
  public static Session open(String address, Duration timeout) {
    return open(address, timeout, Credentials.NONE);
  }

  /**
   * Connects to {@code HOST:PORT[,...][/chroot]}. It writes nothing. With a password, only those
   * who have it can read or change the nodes that it goes on to create.
   */
  public static Session open(String address, Duration timeout, Credentials credentials) {
    ConnectString parsed = ConnectString.parse(address);
    Session session =
        new Session(parsed, credentials, Clients.create(parsed, timeout, credentials));
    try {
      session.connect(timeout);
      return session;
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  private void connect(Duration wanted) {
    call(
        () -> {
          Clients.start(curator, address, credentials);
          // A refusal of the password comes after the session, and before this answer.
          return curator.getZookeeperClient().getZooKeeper().exists("/", false);
        });
    curator.getConnectionStateListenable().addListener((client, state) -> tell(state));
    if (!timeout().equals(wanted)) {
      LOG.warn(
          "ZooKeeper granted a session timeout of {} ms in place of {} ms.",
          timeout().toMillis(),
          wanted.toMillis());
    }
  }

  private void tell(ConnectionState state) {
    switch (state) {
      case SUSPENDED ->
          LOG.warn("ZooKeeper at {} cannot be reached. Trying until it is back.", address);
      case LOST ->
          LOG.warn("The session with ZooKeeper has expired. A new one will take its place.");
      case RECONNECTED -> LOG.info("ZooKeeper is in reach again.");
      case CONNECTED, READ_ONLY -> {}
    }
  }

  /** The session timeout that ZooKeeper granted, which it clamps to its own bounds. */
  public Duration timeout() {
    return Duration.ofMillis(curator.getZookeeperClient().getLastNegotiatedSessionTimeoutMs());
  }

  /**
   * Makes all of the writes, or none.
   *
   * @return false if a node was not as a write expected
   */
  public boolean commit(List<Write> writes) {
    if (writes.size() > MAX_WRITES) {
      throw new IllegalArgumentException(
          writes.size() + " writes are too many for one transaction");
    }
    if (writes.stream()
        .noneMatch(write -> write.action() != Write.Action.CHECK && write.node().isDeclared())) {
      return commit(List.of(), writes);
    }
    var counted = new ArrayList<>(writes);
    counted.add(new Write(Write.Action.REPLACE, new ChangesNode(), ANY_VERSION));
    return commit(List.of(), counted);
  }

  /** Commits the writes, and after them creates empty nodes at the given paths. */
  boolean commit(List<String> folders, List<Write> writes) {
    requireConnected();
    return call(
        () -> {
          List<CuratorOp> operations = new ArrayList<>();
          for (Write write : writes) {
            operations.add(operation(write));
          }
          for (String folder : folders) {
            operations.add(curator.transactionOp().create().forPath(root + folder));
          }
          try {
            curator.transaction().forOperations(operations);
            return true;
          } catch (KeeperException.BadVersionException
              | KeeperException.NodeExistsException
              | KeeperException.NoNodeException
              | KeeperException.NotEmptyException conflict) {
            return false;
          }
        });
  }

  private CuratorOp operation(Write write) throws Exception {
    TransactionOp step = curator.transactionOp();
    Node node = write.node();
    String path = root + node.path();
    CreateMode mode =
        node instanceof RegistrationNode ? CreateMode.EPHEMERAL : CreateMode.PERSISTENT;
    return switch (write.action()) {
      case CREATE -> step.create().withMode(mode).forPath(path, NodeFormat.encode(node));
      case REPLACE ->
          step.setData().withVersion(write.version()).forPath(path, NodeFormat.encode(node));
      case DELETE -> step.delete().withVersion(write.version()).forPath(path);
      case CHECK -> step.check().withVersion(write.version()).forPath(path);
    };
  }

  public boolean isConnected() {
    return curator.getZookeeperClient().isConnected();
  }

  /** Fails at once where Curator would wait for the connection to return. */
  void requireConnected() {
    if (!isConnected()) {
      throw unreachable(null);
    }
  }

  <T> T call(Callable<T> call) {
    try {
      return call.call();
    } catch (StoreException e) {
      throw e;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw StoreException.unusable("Interrupted while waiting for ZooKeeper.", e);
    } catch (Exception e) {
      throw translate(e instanceof ExecutionException ? Objects.requireNonNull(e.getCause()) : e);
    }
  }

  private StoreException translate(Throwable failure) {
    if (failure instanceof KeeperException refusal) {
      switch (refusal.code()) {
        case AUTHFAILED, NOAUTH, SESSIONCLOSEDREQUIRESASLAUTH -> {
          return StoreException.unusable(
              "ZooKeeper at %s refuses access to %s %s. Give the right one in zookeeper-password-file or %s."
                  .formatted(
                      address,
                      root,
                      hasPassword() ? "with this password" : "without a password",
                      Passwords.VARIABLE),
              refusal);
        }
        case INVALIDACL, BADARGUMENTS, QUOTAEXCEEDED, UNIMPLEMENTED -> {
          return StoreException.unusable(
              ("ZooKeeper at %s refused a request (%s). Gyre needs version 3.6 or later, and the"
                      + " right to read and write %s.")
                  .formatted(address, refusal.getMessage(), root),
              refusal);
        }
        default -> {
          return unreachable(refusal);
        }
      }
    }
    return unreachable(failure);
  }

  private StoreException unreachable(@Nullable Throwable cause) {
    return StoreException.unreachable("ZooKeeper at " + address + " cannot be reached.", cause);
  }

  String address() {
    return address.text();
  }

  boolean hasPassword() {
    return !credentials.passwords().isEmpty();
  }

  /** The full path of the cluster's root. */
  String root() {
    return root;
  }

  CuratorFramework curator() {
    return curator;
  }

  /** Ends the session, which removes its registration at once if ZooKeeper can be reached. */
  @Override
  public void close() {
    if (isConnected()) {
      curator.close();
    } else {
      // The client would wait out its attempt to connect, only to say goodbye.
      Thread closer = new Thread(curator::close, "gyre-zookeeper-close");
      closer.setDaemon(true);
      closer.start();
    }
  }
}
