package dev.gyre.client.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.gyre.protocol.Address;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Decides whom to ask when any broker will do. It does no I/O. */
final class BrokerRota {
  /** A broker that takes longer than this is not waited for alone. */
  static final long SLOW_MILLIS = 150;

  /** Witnesses are drawn from the open connections, and from more only to have this many. */
  private static final int MIN_WITNESS_POOL = 3;

  /** The state of the first connection to a broker. */
  enum Contact {
    OPEN,
    NONE,
    UNGREETED
  }

  private final List<Address> seeds;
  private final Function<Address, Contact> contacts;

  /** The next to ask first. It always has the seeds. */
  private final ArrayDeque<Address> order;

  /** The seeds that no broker advertises, each of which may be a second name of any broker. */
  private final Set<Address> aliases;

  private final Map<Address, Long> awaitedSinceNanos = new HashMap<>();
  private Set<Address> alive = Set.of();
  private int witnessTurn;

  BrokerRota(List<Address> seeds, Function<Address, Contact> contacts) {
    this.seeds = seeds;
    this.contacts = contacts;
    order = new ArrayDeque<>(new LinkedHashSet<>(seeds));
    aliases = new HashSet<>(seeds);
  }

  /** All of them, the slow ones last. */
  List<Address> inOrder(long nowNanos) {
    return order.stream().sorted(Comparator.comparing(broker -> isSlow(broker, nowNanos))).toList();
  }

  /** Two different brokers, in turn, so that one with an old view cannot hide the news. */
  List<Address> witnesses(long nowNanos) {
    List<Address> able =
        order.stream()
            .filter(
                broker ->
                    (alive.size() < 2 || !aliases.contains(broker)) && !isSlow(broker, nowNanos))
            .sorted(Comparator.comparing(contacts))
            .toList();
    if (able.size() <= 2) {
      return able;
    }
    int open = (int) able.stream().filter(broker -> contacts.apply(broker) == Contact.OPEN).count();
    int pool = Math.max(MIN_WITNESS_POOL, open);
    int first = witnessTurn % pool;
    witnessTurn = first + 1;
    return List.of(able.get(first), able.get(witnessTurn % pool));
  }

  /** A broker that is not listed stays until it fails: its session may merely have expired. */
  void learn(Collection<Address> listed) {
    alive = Set.copyOf(listed);
    aliases.removeAll(alive);
    var added = new LinkedHashSet<>(listed);
    order.forEach(added::remove);
    order.addAll(added);
  }

  void onAsked(Address broker, long nowNanos) {
    awaitedSinceNanos.putIfAbsent(broker, nowNanos);
  }

  /** A request was answered, or has failed. */
  void onSettled(Address broker) {
    awaitedSinceNanos.remove(broker);
  }

  void onClosed(Address broker) {
    if (alive.contains(broker) || seeds.contains(broker)) {
      askLast(broker);
    } else {
      order.remove(broker);
    }
  }

  void askFirst(Address broker) {
    if (order.remove(broker)) {
      order.addFirst(broker);
    }
  }

  void askLast(Address broker) {
    if (order.remove(broker)) {
      order.addLast(broker);
    }
  }

  private boolean isSlow(Address broker, long nowNanos) {
    long waitedNanos = nowNanos - awaitedSinceNanos.getOrDefault(broker, nowNanos);
    return waitedNanos >= MILLISECONDS.toNanos(SLOW_MILLIS)
        || contacts.apply(broker) == Contact.UNGREETED;
  }
}
