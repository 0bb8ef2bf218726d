package dev.gyre.broker.contract;

import static dev.gyre.broker.contract.Changes.A;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import dev.gyre.broker.access.Access;
import dev.gyre.broker.access.Accounts;
import dev.gyre.broker.access.Unguarded;
import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.coordination.GroupService;
import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.Logs;
import dev.gyre.broker.peer.Peers;
import dev.gyre.broker.replica.AppendService;
import dev.gyre.broker.replica.ReadService;
import dev.gyre.broker.replica.Replicas;
import dev.gyre.broker.replica.TrimService;
import dev.gyre.broker.replication.Replicator;
import dev.gyre.broker.server.Listener;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.broker.store.LogStore;
import dev.gyre.broker.store.TestStore;
import dev.gyre.broker.traffic.Traffic;
import dev.gyre.broker.vitals.Vitals;
import dev.gyre.client.net.Connection;
import dev.gyre.client.net.Greeter;
import dev.gyre.client.net.Line;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.message.Credit;
import dev.gyre.protocol.message.Delivery;
import dev.gyre.protocol.message.FromLeader;
import dev.gyre.protocol.wire.Frame;
import dev.gyre.zookeeper.Credentials;
import dev.gyre.zookeeper.Session;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Brokers that never join their cluster, on loopback. The test tells them their roles. */
class RealNetworkTest extends NetworkContract {
  @RegisterExtension static final SharedZooKeeper ZOOKEEPER = new SharedZooKeeper();

  @TempDir Path root;

  private final EventLoopGroup group =
      new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private final EventLoop loop = group.next();
  private final String zooKeeper = ZOOKEEPER.freshAddress();
  private final ArrayDeque<AutoCloseable> opened = new ArrayDeque<>();
  private TestStore disk;
  private Replicas replicas;
  private Listener listener;

  private Line line;
  private boolean killed;

  @Override
  UUID start() throws Exception {
    Cluster cluster =
        closeLater(Cluster.connect(zooKeeper, Credentials.NONE, SharedZooKeeper.SESSION, null));
    disk = closeLater(new TestStore(root.resolve("1")));
    replicas = closeLater(new Replicas(1, LAG_TIMEOUT, disk.store, cluster));
    var settings = Map.of("id", "1", "zookeeper", zooKeeper, "data", root.toString(), "port", "0");
    var vitals = new Vitals(1);
    listener = new Listener(BrokerSettings.of(settings), 10, vitals);
    var reads = new ReadService(replicas, disk.store, (log, segment, cause) -> false, vitals);
    GroupService groups = closeLater(new GroupService(replicas, reads, cluster));
    var traffic = new Traffic(System::nanoTime, disk.store::sizeOf);
    listener.serve(
        new Access(
            new Accounts(BrokerSettings.of(settings).security()),
            new Unguarded(
                1,
                new AppendService(replicas, traffic, vitals),
                reads,
                new TrimService(replicas, reads),
                replicas,
                groups,
                traffic,
                null,
                cluster)));
    line = new Line(new Address("127.0.0.1", listener.address().getPort()), 0);
    return cluster.incarnation();
  }

  @Override
  LogState startFollower(Function<UUID, Standing> standingFor) throws Exception {
    // Peers take their addresses from a view, which only a cluster can make.
    Session session = closeLater(Session.open(zooKeeper, SharedZooKeeper.SESSION));
    session.commit(List.of(Nodes.binding(1, new UUID(1, 1), line.address().port()).create()));
    Cluster cluster =
        closeLater(Cluster.connect(zooKeeper, Credentials.NONE, SharedZooKeeper.SESSION, null));
    LogStore store = closeLater(new TestStore(root.resolve("2"))).store;
    Replicas follower = closeLater(new Replicas(2, LAG_TIMEOUT, store, cluster));
    Standing standing = standingFor.apply(cluster.incarnation());
    follower.run(replicator -> replicator.onCluster(standing)).get(60, SECONDS);
    closeLater(
            new Peers(
                2,
                follower,
                cluster,
                dev.gyre.client.Credentials.none(),
                CompletableFuture.completedFuture(null)))
        .apply(cluster.view());
    return store.readable(A).state();
  }

  @AfterEach
  void stop() throws Exception {
    kill();
    group.shutdownGracefully(0, 5, SECONDS).awaitUninterruptibly();
    for (AutoCloseable part : opened) {
      part.close();
    }
  }

  @Override
  void onLeader(BiConsumer<Replicator, Logs> task) {
    replicas.runBulky(leader -> task.accept(leader, disk.store)).orTimeout(60, SECONDS).join();
  }

  @Override
  void dial(Call call) {
    loop.execute(
        () -> {
          var connection =
              new Connection(
                  loop,
                  new Greeter(dev.gyre.client.Credentials.none()),
                  line,
                  (from, frame) -> onPush(call, frame));
          call.hangUp = () -> loop.execute(() -> connection.close("the test has hung up"));
          connection.closed().thenRun(() -> call.refused = connection.wasRefused());
          connection
              .ready()
              .thenRun(
                  () -> {
                    connection.send(new Credit(1 << 20));
                    call.sender = message -> loop.execute(() -> connection.send(message));
                  });
        });
  }

  @Override
  void kill() {
    if (!killed) {
      killed = true;

      listener.close();
    }
  }

  @Override
  void waitUntil(BooleanSupplier condition) {
    await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(30))
        .until(condition::getAsBoolean);
  }

  private <T extends AutoCloseable> T closeLater(T part) {
    opened.push(part);
    return part;
  }

  private static void onPush(Call call, Frame frame) {
    if (frame.message() instanceof Delivery delivery) {
      call.onBatches(delivery.stream(), Delivery.batchesOf(frame.payload().nioBuffer()));
    } else if (frame.message() instanceof FromLeader message) {
      call.messages.add(message);
    }
    frame.payload().release();
  }
}
