package dev.gyre.zookeeper;

import static dev.gyre.zookeeper.Session.PATIENCE;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.api.CuratorEvent;
import org.apache.curator.framework.imps.CuratorFrameworkState;
import org.apache.curator.retry.RetryNTimes;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.ZKClientConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sets up the client of a {@link Session}, and says why if it cannot connect. */
final class Clients {
  private static final Logger LOG = LoggerFactory.getLogger(Clients.class);
  private static final int PROBE_AFTER_SECONDS = 2;
  private static final int LOGIN_AGAIN_SECONDS = 3;

  private Clients() {}

  static CuratorFramework create(ConnectString address, Duration timeout, Credentials credentials) {
    if (address.servers().stream().anyMatch(credentials::exposePasswordTo)) {
      throw StoreException.unusable(
          "The password would travel to ZooKeeper at %s in the clear. Set zookeeper-tls-ca, or insecure on a network that you trust."
              .formatted(address),
          null);
    }
    if (credentials.authorities() != null) {
      // The client would only log that it cannot read the files.
      TlsProbe.contextOf(credentials);
    }
    int timeoutMillis = Math.toIntExact(timeout.toMillis());
    ZKClientConfig config = credentials.clientConfig();
    config.setProperty(ZKClientConfig.ZOOKEEPER_REQUEST_TIMEOUT, "" + PATIENCE.toMillis());
    var builder =
        CuratorFrameworkFactory.builder()
            // The chroot is part of our paths, since a chrooted client could not create it.
            .connectString(address.text().split("/", 2)[0])
            .zookeeperFactory(
                (servers, millis, watcher, readOnly) ->
                    new ZooKeeper(servers, millis, watcher, readOnly, address.hosts(), config))
            .sessionTimeoutMs(timeoutMillis)
            .connectionTimeoutMs(timeoutMillis)
            .retryPolicy(new RetryNTimes(0, 0))
            // The tracker would swap the given addresses for those that the servers call their own.
            .ensembleTracker(false)
            .defaultData(new byte[0]);
    if (!credentials.passwords().isEmpty()) {
      builder.authorization(credentials.passwords().logins()).aclProvider(new Protection());
    }
    return builder.build();
  }

  /** Returns once the client has a session. */
  static void start(CuratorFramework curator, ConnectString address, Credentials credentials)
      throws InterruptedException {
    curator.getCuratorListenable().addListener(Clients::logInAgainIfRefused);
    curator.start();
    if (curator.blockUntilConnected(PROBE_AFTER_SECONDS, SECONDS)) {
      return;
    }
    Optional<String> mistake = new TlsProbe(credentials).mistake(address.servers());
    if (mistake.isPresent()) {
      throw StoreException.unusable(mistake.get(), null);
    }
    if (!curator.blockUntilConnected((int) PATIENCE.toSeconds() - PROBE_AFTER_SECONDS, SECONDS)) {
      throw StoreException.unreachable(
          ("No ZooKeeper answered at %s within %d s. Check the address, or start one with"
                  + " `gyre zookeeper`. An ensemble answers only while a majority of it runs.%s")
              .formatted(
                  address,
                  PATIENCE.toSeconds(),
                  credentials.authorities() == null
                      ? ""
                      : " It must speak TLS on that port, and may want zookeeper-tls-identity."),
          null);
    }
  }

  /** Left alone, a client that one misconfigured server has refused stays dead. */
  private static void logInAgainIfRefused(CuratorFramework curator, CuratorEvent event) {
    WatchedEvent watched = event.getWatchedEvent();
    if (watched != null && watched.getState() == KeeperState.AuthFailed) {
      CompletableFuture.delayedExecutor(LOGIN_AGAIN_SECONDS, SECONDS)
          .execute(() -> logInAgain(curator));
    }
  }

  private static void logInAgain(CuratorFramework curator) {
    try {
      if (curator.getState() == CuratorFrameworkState.STARTED
          && !curator.getZookeeperClient().getZooKeeper().getState().isAlive()) {
        LOG.warn("ZooKeeper refused this broker's password. Trying again.");
        curator.getZookeeperClient().reset();
      }
    } catch (Exception e) {
      LOG.warn("Cannot start another session with ZooKeeper", e);
    }
  }
}
