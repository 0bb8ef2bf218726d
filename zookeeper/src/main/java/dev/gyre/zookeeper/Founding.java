package dev.gyre.zookeeper;

import dev.gyre.ring.Ring;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.curator.utils.ZKPaths;
import org.jspecify.annotations.Nullable;

/** Finds the cluster that ZooKeeper holds, or creates it. */
final class Founding {
  private static final int ATTEMPTS = 3;
  static final List<String> FOLDERS =
      List.of(BindingNode.PARENT, RegistrationNode.PARENT, NameNode.PARENT, DropNode.PARENT);

  private Founding() {}

  /** The cluster's id. Where one is already known it must match, and nothing is written. */
  static UUID findOrCreate(Session session, @Nullable UUID known) {
    if (known != null) {
      verify(session, NodeReader.on(session), known);
      return known;
    }
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      NodeReader reader = NodeReader.on(session);
      Optional<UUID> found = find(reader);
      if (found.isPresent()) {
        return found.get();
      }
      createChroot(session);
      // Of brokers that start together one wins, and the others find its cluster.
      session.commit(FOLDERS, firstNodes(UUID.randomUUID()));
    }
    throw StoreException.unusable(
        "Something keeps deleting " + session.root() + " from ZooKeeper at " + session.address(),
        null);
  }

  static void createChroot(Session session) {
    String chroot = ZKPaths.getPathAndNode(session.root()).getPath();
    session.call(
        () -> {
          ZKPaths.mkdirs(NodeReader.on(session).handle(), chroot);
          return chroot;
        });
  }

  static void verify(Session session, NodeReader reader, UUID known) {
    Optional<UUID> found = find(reader);
    if (!found.equals(Optional.of(known))) {
      throw StoreException.unusable(
          ("This broker's data belongs to cluster %s, but ZooKeeper at %s holds %s. Nothing was"
                  + " changed. Check the address and its chroot. If ZooKeeper's data is lost,"
                  + " `gyre recover --zookeeper` rebuilds it from the brokers' directories.")
              .formatted(
                  known, session.address(), found.map(id -> "cluster " + id).orElse("no cluster")),
          null);
    }
  }

  private static Optional<UUID> find(NodeReader reader) {
    reader.sync();
    return Optional.ofNullable(reader.read(List.of(IdentityNode.PATH)).get(IdentityNode.PATH))
        .map(stored -> ((IdentityNode) stored.node()).cluster());
  }

  private static List<Write> firstNodes(UUID cluster) {
    return List.of(
        new IdentityNode(cluster).create(),
        new HistoryNode(0, List.of()).create(),
        new ChangesNode().create(),
        RingNode.empty(Ring.DEFAULT_VNODES).create(),
        RebalanceNode.FIRST.create(),
        new SettingsNode(Map.of()).create(),
        new ControllerNode(0, -1, null).create(),
        new CatalogNode(0, 0).create());
  }
}
