package dev.gyre.broker.group;

import dev.gyre.broker.group.Generation.Participant;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The members of an {@link Assembly} in the order of their coming, and what they can agree on. */
final class Seats {
  private final Map<String, Seat> byId = new LinkedHashMap<>();

  Collection<Seat> all() {
    return byId.values();
  }

  List<Seat> where(Predicate<Seat> test) {
    return all().stream().filter(test).toList();
  }

  boolean isEmpty() {
    return byId.isEmpty();
  }

  void add(Seat seat) {
    byId.put(seat.member.id(), seat);
  }

  void remove(String id) {
    byId.remove(id);
  }

  /** The seat of an instance, or else of an id. */
  @Nullable Seat find(String id, @Nullable String instance) {
    Seat seat = byId.get(id);
    return instance == null || (seat != null && instance.equals(seat.member.instance()))
        ? seat
        : all().stream()
            .filter(other -> instance.equals(other.member.instance()))
            .findAny()
            .orElse(null);
  }

  /** Gives each member its part. One that is left out gets none. */
  void divide(Map<String, Opaque> parts) {
    byId.forEach(
        (id, seat) -> seat.member = seat.member.with(id, parts.getOrDefault(id, Opaque.EMPTY)));
  }

  /** How long a phase may last: the longest that any member asks for. */
  int patienceMillis() {
    return all().stream().mapToInt(seat -> seat.member.gatherMillis()).max().orElse(0);
  }

  /** Whether they would have a method in common with this member, in its seat or in a new one. */
  boolean canAgreeWith(Participant member, @Nullable Seat its) {
    return member.methods().stream().anyMatch(offered -> isKnownToAllBut(its, offered.name()));
  }

  /** Of the methods that all know, the one that most prefer. */
  String elect() {
    var votes = new LinkedHashMap<String, Integer>();
    var common = new HashMap<String, Boolean>();
    for (Seat seat : all()) {
      seat.member.methods().stream()
          .map(Generation.Method::name)
          .filter(
              offered -> common.computeIfAbsent(offered, unused -> isKnownToAllBut(null, offered)))
          .findFirst()
          .ifPresent(choice -> votes.merge(choice, 1, Integer::sum));
    }
    return votes.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .orElse("");
  }

  private boolean isKnownToAllBut(@Nullable Seat exempt, String offered) {
    return all().stream().allMatch(seat -> seat.equals(exempt) || seat.member.knows(offered));
  }
}
