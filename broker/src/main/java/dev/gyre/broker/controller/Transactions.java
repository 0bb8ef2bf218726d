package dev.gyre.broker.controller;

import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.Write;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Packs writes into transactions that ZooKeeper takes. */
public final class Transactions {
  private Transactions() {}

  /** Keeps each group in one transaction, and begins each transaction with the fence. */
  public static List<List<Write>> pack(List<Write> fence, List<List<Write>> groups) {
    List<List<Write>> transactions = new ArrayList<>();
    List<Write> open = new ArrayList<>();
    Set<String> checked = new HashSet<>();
    for (List<Write> group : groups) {
      boolean fresh = transactions.isEmpty() || open.size() + group.size() > Session.MAX_WRITES;
      if (fresh) {
        open = new ArrayList<>();
        transactions.add(open);
        checked.clear();
      }
      for (Write write : fresh ? Stream.concat(fence.stream(), group.stream()).toList() : group) {
        if (write.action() != Write.Action.CHECK
            || checked.add(write.node().path() + "@" + write.version())) {
          open.add(write);
        }
      }
    }
    return transactions.stream().map(List::copyOf).toList();
  }
}
