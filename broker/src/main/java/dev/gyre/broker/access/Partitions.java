package dev.gyre.broker.access;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.replication.Term;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Right;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Checks requests that name topics by id. One that the caller may not see is refused just as one
 * that does not exist, as not being led here. The client then looks it up by name, and hears why.
 */
record Partitions(Cluster cluster) {
  /** Topics have random ids, whose version bits are not all zero. */
  private static final PartitionRef NOWHERE = new PartitionRef(new UUID(0, 0), 0);

  /**
   * Returns the topic's name.
   *
   * @param right null if any will do
   */
  String require(Rights rights, @Nullable Right right, PartitionRef partition) {
    String name =
        new GuardedView(rights, cluster.view())
            .topic(partition.topicId())
            .orElseThrow(Term::notLeader)
            .name();
    if (right != null) {
      rights.requireTopic(right, name);
    }
    return name;
  }

  /** Puts a topic that does not exist in the place of each that the caller may not see. */
  List<PartitionRef> masked(Rights rights, List<PartitionRef> partitions) {
    var view = new GuardedView(rights, cluster.view());
    return partitions.stream().map(one -> view.hides(one.topicId()) ? NOWHERE : one).toList();
  }

  /** Serves the parts of a request that are allowed, and answers the others with their refusals. */
  <P, A> CompletableFuture<List<A>> screen(
      Rights rights,
      @Nullable Right right,
      List<P> parts,
      Function<P, PartitionRef> partitionOf,
      Function<GyreException, A> refused,
      Function<List<P>, CompletableFuture<List<A>>> serve) {
    if (rights.isUnlimited()) {
      return serve.apply(parts);
    }
    var allowed = new ArrayList<P>(parts.size());
    var refusals = new TreeMap<Integer, A>();
    for (int i = 0; i < parts.size(); i++) {
      try {
        require(rights, right, partitionOf.apply(parts.get(i)));
        allowed.add(parts.get(i));
      } catch (GyreException refusal) {
        refusals.put(i, refused.apply(refusal));
      }
    }
    return serve
        .apply(allowed)
        .thenApply(
            served -> {
              var answers = new ArrayList<>(served);
              refusals.forEach(answers::add);
              return answers;
            });
  }
}
