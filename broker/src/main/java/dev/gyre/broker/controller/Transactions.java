package dev.gyre.broker.controller;

import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.Write;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Packs writes into transactions that ZooKeeper takes. */
public final class Transactions {
  private Transactions() {}

  /** Keeps each group in one transaction, and begins each transaction with the fence. */
  public static List<List<Write>> pack(List<Write> fence, List<List<Write>> groups) {
    List<Set<Write>> transactions = new ArrayList<>();
    Set<Write> open = new LinkedHashSet<>();
    for (List<Write> group : groups) {
      if (transactions.isEmpty() || open.size() + group.size() > Session.MAX_WRITES) {
        open = new LinkedHashSet<>(fence);
        transactions.add(open);
      }
      open.addAll(group);
    }
    return transactions.stream().map(List::copyOf).toList();
  }
}
