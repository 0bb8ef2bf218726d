package dev.gyre.broker;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.access.Access;
import dev.gyre.broker.access.Accounts;
import dev.gyre.broker.access.Unguarded;
import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.cluster.ClusterView;
import dev.gyre.broker.cluster.Self;
import dev.gyre.broker.coordination.GroupService;
import dev.gyre.broker.disk.Disk;
import dev.gyre.broker.elastic.Steward;
import dev.gyre.broker.peer.Peers;
import dev.gyre.broker.peer.Repairs;
import dev.gyre.broker.peer.TrafficSurvey;
import dev.gyre.broker.recovery.StateKeeper;
import dev.gyre.broker.replica.AppendService;
import dev.gyre.broker.replica.ReadService;
import dev.gyre.broker.replica.Replicas;
import dev.gyre.broker.replica.TrimService;
import dev.gyre.broker.server.Listener;
import dev.gyre.broker.server.Protocol;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.broker.store.DataDirectory;
import dev.gyre.broker.store.Identity;
import dev.gyre.broker.store.LogStore;
import dev.gyre.broker.store.StoreConfig;
import dev.gyre.broker.traffic.Traffic;
import dev.gyre.broker.upkeep.Janitor;
import dev.gyre.broker.vitals.Vitals;
import dev.gyre.protocol.GyreException;
import java.io.IOException;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a broker is made of, and the order in which that starts and stops. Its {@link Broker} locks.
 */
final class Parts {
  private static final Logger LOG = LoggerFactory.getLogger(Broker.class);

  private final BrokerSettings settings;
  private final Descriptors descriptors = Descriptors.ofProcess();
  private final Accounts accounts;
  private final Vitals vitals;
  private final Listener listener;
  private final Addresses addresses;

  // Each is set once it has started.
  private @Nullable DataDirectory directory;
  private @Nullable Cluster cluster;
  private @Nullable StateKeeper keeper;
  private @Nullable LogStore store;
  private @Nullable Replicas replicas;
  private @Nullable Peers peers;
  private @Nullable Repairs repairs;
  private @Nullable Janitor janitor;
  private @Nullable GroupService groups;
  private @Nullable Steward steward;
  private volatile @Nullable Instruments instruments;

  /** Binds the ports. */
  Parts(BrokerSettings settings, @Nullable Protocol kafka) {
    this.settings = settings;
    accounts = new Accounts(settings.security());
    vitals = new Vitals(settings.id());
    listener = new Listener(settings, descriptors.connections(settings.maxConnections()), vitals);
    try {
      addresses = Addresses.of(settings, listener, kafka);
    } catch (GyreException e) {
      listener.close();
      throw e;
    }
  }

  Listener listener() {
    return listener;
  }

  Addresses addresses() {
    return addresses;
  }

  Instruments instruments() {
    return requireNonNull(instruments);
  }

  ClusterView view() {
    return requireNonNull(cluster).view();
  }

  /**
   * Starts them all. After a failure, those that have started still have to be closed.
   *
   * @param onDiskFailed runs on a thread that closing waits for, and so does {@code onSuperseded}
   */
  void open(Disk disk, Consumer<Throwable> onDiskFailed, Consumer<GyreException> onSuperseded)
      throws IOException, InterruptedException {
    directory = DataDirectory.lock(settings.data(), disk);
    Optional<Identity> known = directory.identityOf(id());
    // Nothing in the directory changes before ZooKeeper has proved to be this cluster's.
    cluster =
        Cluster.connect(
            settings.zookeeper(),
            settings.zookeeperLogin(),
            settings.sessionTimeout(),
            known.map(Identity::clusterId).orElse(null));
    var keeping = new StateKeeper(id(), directory, disk, cluster);
    keeper = keeping;
    Identity identity =
        known.isPresent() ? known.get() : directory.format(cluster.clusterId(), id());
    store = recover(directory, known.isPresent());
    store.failure().thenAccept(onDiskFailed);
    var local = new Replicas(id(), settings.lagTimeout(), store, cluster);
    replicas = local;
    var others =
        new Peers(id(), local, cluster, settings.security().peerCredentials(), store.warmUp());
    peers = others;
    var traffic = new Traffic(System::nanoTime, store::sizeOf);
    UUID incarnation = cluster.incarnation();
    repairs = new Repairs(id(), store, cluster, others);
    var survey = new TrafficSurvey(others, cluster);
    var elastic = new Steward(cluster, survey);
    steward = elastic;
    cluster.join(
        new Self(
            id(),
            identity.directoryId(),
            directory.lastStopped(),
            addresses.forClients(),
            addresses.forPeers(),
            addresses.forKafka(),
            settings.rack(),
            settings.weight()),
        view -> {
          accounts.apply(view.standing().state().users());
          vitals.onCluster(view.standing().state());
          traffic.onCluster(view.standing().state(), incarnation);
          local.apply(view);
          others.apply(view);
          elastic.apply(view);
          keeping.wake();
        },
        local::proposals);
    keeping.start();
    cluster.whenSuperseded(onSuperseded);
    janitor = new Janitor(store, local, cluster, repairs);
    var reads = new ReadService(local, store, repairs, vitals);
    groups = new GroupService(local, reads, cluster);
    instruments = new Instruments(settings, vitals, cluster, store, disk, listener, groups, others);
    listener.serve(
        new Access(
            accounts,
            new Unguarded(
                id(),
                new AppendService(local, traffic, vitals),
                reads,
                new TrimService(local, reads),
                local,
                groups,
                traffic,
                survey,
                cluster)));
  }

  private LogStore recover(DataDirectory locked, boolean hasRunBefore)
      throws IOException, InterruptedException {
    if (hasRunBefore) {
      LOG.info("Broker {} is recovering its data in {}.", id(), settings.data());
    }
    return LogStore.open(
        locked,
        StoreConfig.of(
            settings.journalBytes(),
            settings.minFreeBytes(),
            settings.maxProducerStates(),
            descriptors.openSegments(),
            settings.checkpointInterval()));
  }

  /** Returns what has kept it from writing, now or before, if anything has. */
  @Nullable Throwable close() {
    if (instruments != null) {
      LOG.info("Broker {} is stopping.", id());
    }
    if (steward != null) {
      steward.close();
    }
    if (cluster != null && store != null && !store.failure().isDone()) {
      cluster.handOver(settings.lagTimeout());
    }
    if (groups != null) {
      // First, so that the members stay in their groups when their connections close.
      groups.close();
    }
    listener.disconnect();
    Throwable fault = null;
    try {
      // They close from last to first, and each does even if one before it throws.
      try (Listener stopped = listener;
          Accounts unwatched = accounts;
          LogStore synced = store;
          Replicas resigned = replicas;
          Peers unlinked = peers;
          Repairs ended = repairs;
          Janitor resting = janitor;
          StateKeeper kept = keeper;
          Cluster left = cluster) {
        LOG.debug("Closing the parts of broker {}.", id());
      }
      // Not reached if the store may still be writing. The lock then lasts as long as the process.
      try (DataDirectory unlocked = directory) {
        if (directory != null
            && cluster != null
            && store != null
            && store.isClosedCleanly()
            && cluster.view().standing().state().isCurrent(id(), cluster.incarnation())) {
          directory.markStopped(cluster.incarnation());
        }
      }
    } catch (IOException | RuntimeException e) {
      fault = e;
    }
    return store != null && store.failure().isDone() ? store.failure().join() : fault;
  }

  private int id() {
    return settings.id();
  }
}
