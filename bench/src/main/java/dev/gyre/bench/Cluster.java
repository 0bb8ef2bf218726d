package dev.gyre.bench;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One system's servers. Brokers have the ids from 1 up. */
final class Cluster {
  /** Starts one broker, on the same ports and directory each time. */
  interface Starter {
    Child start(int id) throws IOException;

    void awaitReady(int id, Child broker) throws IOException;
  }

  /** Of all brokers, as clients take them. */
  final String addresses;

  private final Starter starter;
  private final List<Child> brokers = new ArrayList<>();
  private final List<Child> others;

  Cluster(List<String> addresses, Starter starter, List<Child> others) throws IOException {
    this.addresses = String.join(",", addresses);
    this.starter = starter;
    this.others = others;
    // No node of a quorum gets ready alone.
    for (int id = 1; id <= addresses.size(); id++) {
      brokers.add(starter.start(id));
    }
    for (int id = 1; id <= addresses.size(); id++) {
      starter.awaitReady(id, broker(id));
    }
  }

  List<Child> brokers() {
    return List.copyOf(brokers);
  }

  Child broker(int id) {
    return brokers.get(id - 1);
  }

  /** Starts a broker that has exited. */
  void restart(int id) throws IOException {
    brokers.set(id - 1, starter.start(id));
    starter.awaitReady(id, broker(id));
  }

  /** Starts brokers with new ids, all at once. They are the caller's to stop. */
  List<Child> startGuests(List<Integer> ids) throws IOException {
    List<Child> guests = new ArrayList<>();
    for (int id : ids) {
      guests.add(starter.start(id));
    }
    for (int at = 0; at < ids.size(); at++) {
      starter.awaitReady(ids.get(at), guests.get(at));
    }
    return guests;
  }

  Duration cpu() {
    return Stream.concat(brokers.stream(), others.stream())
        .map(Child::cpu)
        .reduce(Duration.ZERO, Duration::plus);
  }
}
