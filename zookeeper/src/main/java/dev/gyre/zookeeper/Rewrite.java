package dev.gyre.zookeeper;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Replaces the cluster's state with a rebuilt one. That takes many transactions. The first marks
 * the state as being rebuilt and the last clears the mark, so no broker uses half of it, and a
 * rewrite that is cut short can be made again. Every write depends on what was {@linkplain #found
 * read}.
 */
public final class Rewrite {
  /** Half of what ZooKeeper takes in one request. */
  private static final int MAX_TRANSACTION_BYTES = 512 << 10;

  private final Session session;
  private final Map<String, Stored<?>> present;
  private final Snapshot found;

  private Rewrite(Session session, Map<String, Stored<?>> present) {
    this.session = session;
    this.present = present;
    found = Snapshot.of(present.values());
  }

  /** Reads whatever ZooKeeper holds of a cluster, and writes nothing. */
  public static Rewrite begin(Session session) {
    NodeReader reader = NodeReader.on(session);
    reader.sync();
    Map<String, Stored<?>> present = reader.readAll();
    present.putAll(reader.readNames());
    return new Rewrite(session, present);
  }

  public Snapshot found() {
    return found;
  }

  /**
   * Stores these nodes, and removes all others.
   *
   * @param wanted without the {@link HistoryNode} and the {@link ChangesNode}
   * @param rebuilds the count that the state has afterwards
   * @param sources the brokers that a second attempt has to be given too
   * @param onProgress called after each transaction
   * @throws StoreException if ZooKeeper is lost, or anything else writes meanwhile
   */
  public void finish(
      UUID cluster, List<Node> wanted, long rebuilds, List<Integer> sources, Runnable onProgress) {
    var marked =
        new Stored<>(
            new HistoryNode(found.stamp().rebuilds(), sources),
            Optional.ofNullable(present.get(HistoryNode.PATH))
                .map(old -> old.version() + 1)
                .orElse(0));
    mark(cluster, marked.node());
    onProgress.run();
    var batch = new ArrayList<>(List.of(marked.check()));
    int bytes = 0;
    for (Write write : difference(wanted)) {
      int size = NodeFormat.encode(write.node()).length;
      if (batch.size() == Session.MAX_WRITES || bytes + size > MAX_TRANSACTION_BYTES) {
        commit(batch);
        onProgress.run();
        batch.subList(1, batch.size()).clear();
        bytes = 0;
      }
      batch.add(write);
      bytes += size;
    }
    commit(batch);
    onProgress.run();
    commit(List.of(marked.replace(new HistoryNode(rebuilds, List.of()))));
  }

  private void mark(UUID cluster, HistoryNode mark) {
    Founding.createChroot(session);
    var writes = new ArrayList<Write>();
    writes.add(checkOrCreate(new IdentityNode(cluster)));
    writes.add(put(mark));
    writes.add(checkOrCreate(new ChangesNode()));
    commit(writes);
    for (String folder : Founding.FOLDERS) {
      // It is refused where the folder is still there.
      session.commit(List.of(folder), List.of());
    }
    if (!NodeReader.on(session).children(List.of(RegistrationNode.PARENT)).isEmpty()) {
      throw disturbed();
    }
  }

  /** Children go before their parents, and come after them. */
  private List<Write> difference(List<Node> wanted) {
    Set<String> kept =
        new HashSet<>(List.of(IdentityNode.PATH, HistoryNode.PATH, ChangesNode.PATH));
    wanted.forEach(node -> kept.add(node.path()));
    Stream<Write> deletions =
        present.keySet().stream()
            .filter(path -> !kept.contains(path))
            .sorted(Comparator.reverseOrder())
            .map(present::get)
            .map(Stored::delete);
    Stream<Write> puts =
        wanted.stream()
            // They vouch for the rest.
            .sorted(
                Comparator.<Node, Boolean>comparing(KeptNode.class::isInstance)
                    .thenComparing(Node::path))
            .map(this::put);
    return Stream.concat(deletions, puts).toList();
  }

  private Write checkOrCreate(Node node) {
    Stored<?> old = present.get(node.path());
    return old == null ? node.create() : old.check();
  }

  private Write put(Node node) {
    Stored<?> old = present.get(node.path());
    return old == null ? node.create() : new Write(Write.Action.REPLACE, node, old.version());
  }

  private void commit(List<Write> writes) {
    if (!session.commit(List.of(), writes)) {
      throw disturbed();
    }
  }

  private static StoreException disturbed() {
    return StoreException.unusable(
        "Something else changed the cluster's state meanwhile. Stop every broker, and run the command again.",
        null);
  }
}
