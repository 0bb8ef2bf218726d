package dev.gyre.broker.group;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A group whose members divide the work among themselves, as Kafka's clients do. The coordinator
 * only gathers them, and passes bytes between them that it does not read.
 *
 * @param number rises whenever they have gathered again
 * @param kind what the members are, such as {@code consumer}
 * @param method the way of dividing that they have agreed on; empty without members
 * @param leader the id of the member that divides
 */
public record Generation(
    Phase phase, int number, String kind, String method, String leader, List<Participant> members) {
  static final Generation NONE = new Generation(Phase.EMPTY, 0, "", "", "", List.of());

  /** Where a group is in its round. */
  public enum Phase {
    EMPTY,
    /** It waits for every member to join again. */
    GATHERING,
    /** It waits for the leader's division. */
    DIVIDING,
    STABLE
  }

  /**
   * A member.
   *
   * @param instance a name that outlasts its process, so that a restart disturbs nobody
   * @param gatherMillis how long the group may wait for it to join again
   * @param methods those that it knows, best first, each with what it tells the leader
   * @param part what the leader gave it
   */
  public record Participant(
      String id,
      @Nullable String instance,
      String client,
      String host,
      int sessionMillis,
      int gatherMillis,
      List<Method> methods,
      Opaque part) {

    /** What it tells the leader under a method. */
    public Opaque wishes(String method) {
      return methods.stream()
          .filter(known -> known.name.equals(method))
          .findFirst()
          .map(Method::wishes)
          .orElse(Opaque.EMPTY);
    }

    boolean knows(String method) {
      return methods.stream().anyMatch(known -> known.name.equals(method));
    }

    Participant with(String newId, Opaque newPart) {
      return new Participant(
          newId, instance, client, host, sessionMillis, gatherMillis, methods, newPart);
    }

    long weight() {
      return 512
          + Entry.weightOf(id + instance + client + host)
          + part.size()
          + methods.stream()
              .mapToLong(method -> Entry.weightOf(method.name) + method.wishes.size())
              .sum();
    }
  }

  /** A way of dividing. */
  public record Method(String name, Opaque wishes) {}

  long weight() {
    return Entry.weightOf(kind + method + leader)
        + members.stream().mapToLong(Participant::weight).sum();
  }
}
