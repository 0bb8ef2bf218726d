package dev.gyre.broker.recovery;

import dev.gyre.zookeeper.CatalogNode;
import dev.gyre.zookeeper.NameNode;
import dev.gyre.zookeeper.Node;
import dev.gyre.zookeeper.Snapshot;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.UserNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides on all that operators have declared, other than topics: the ring, the settings, and users
 * with their rights. It goes by {@link Node#isDeclared}, so a kind that is added is not forgotten.
 */
final class Declarations {
  private Declarations() {}

  static List<Node> of(Evidence evidence, List<String> warnings) {
    Map<String, Node> latest = besidesTopics(evidence.latest);
    var chosen = new TreeMap<>(latest);
    var disputed = new TreeSet<String>();
    for (Snapshot other : evidence.diverged) {
      Map<String, Node> passed = besidesTopics(other);
      Stream.concat(latest.keySet().stream(), passed.keySet().stream())
          .filter(path -> !Objects.equals(latest.get(path), passed.get(path)))
          .forEach(disputed::add);
      chosen.replaceAll(
          (path, node) -> node instanceof UserNode user ? narrowed(user, passed.get(path)) : node);
    }
    if (!disputed.isEmpty()) {
      warnings.add(
          "The cluster has gone on in two ways from one state, and they disagree on %s. One of them is taken, but a user keeps only the rights that both give it. Check those, and set those users' passwords again."
              .formatted(String.join(", ", disputed)));
    }
    return List.copyOf(chosen.values());
  }

  /** Nothing tells a right that one way has granted from one that the other has revoked. */
  private static UserNode narrowed(UserNode user, @Nullable Node other) {
    List<UserNode.Grant> also = other instanceof UserNode same ? same.grants() : List.of();
    return user.withGrants(user.grants().stream().filter(also::contains).toList());
  }

  private static Map<String, Node> besidesTopics(Snapshot snapshot) {
    var nodes = new HashMap<>(snapshot.declared());
    nodes
        .values()
        .removeIf(
            node ->
                node instanceof TopicNode
                    || node instanceof NameNode
                    || node instanceof CatalogNode);
    return nodes;
  }
}
