package dev.gyre.client.net;

import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** What the owners of some of a topic's partitions have said so far, and what they still owe. */
final class OffsetInquiry {
  private final ClusterLink link;
  private final RollCall rollCall;
  private final List<Integer> partitions;
  private final OffsetLookup.Query query;
  private final Map<Integer, Offsets> answers = new HashMap<>();
  private final Map<Integer, Address> owedBy = new HashMap<>();
  private CompletableFuture<Void> allAnswered = new CompletableFuture<>();

  OffsetInquiry(
      ClusterLink link,
      RollCall rollCall,
      Collection<Integer> partitions,
      OffsetLookup.Query query) {
    this.link = link;
    this.rollCall = rollCall;
    this.partitions = List.copyOf(partitions);
    this.query = query;
  }

  /**
   * Asks about each open partition, unless its owner owes an answer already. The future completes
   * when none is owed.
   */
  CompletableFuture<Void> ask(Route route) {
    var byOwner = new HashMap<Address, List<Integer>>();
    for (int partition : open()) {
      Address asked = owedBy.get(partition);
      if (asked != null && !route.hasLeft(partition, asked)) {
        continue;
      }
      Address owner = route.owner(partition);
      if (owner == null) {
        answers.put(partition, Offsets.refused(route.offline(partition)));
      } else {
        owedBy.put(partition, owner);
        byOwner.computeIfAbsent(owner, unused -> new ArrayList<>()).add(partition);
      }
    }
    allAnswered = new CompletableFuture<>();
    byOwner.forEach((owner, owned) -> Parts.split(owned).forEach(some -> ask(route, owner, some)));
    checkAllAnswered();
    return allAnswered;
  }

  boolean isOwedAnswers() {
    return !owedBy.isEmpty();
  }

  /** The partitions that have no answer, or a passing failure. */
  List<Integer> open() {
    return partitions.stream().filter(this::isOpen).toList();
  }

  void callRoll(Route route) {
    open().forEach(partition -> rollCall.call(route, partition));
  }

  /** An answer for every partition. That of an open one is a failure, with all that is known. */
  Map<Integer, Offsets> report(Route route) {
    var report = new TreeMap<>(answers);
    for (int partition : open()) {
      Offsets last = answers.get(partition);
      Failure failure = last == null ? null : last.failure();
      if (failure == null) {
        failure = new Failure(ErrorCode.UNAVAILABLE, "Its leader has not given its offsets.");
      }
      String why =
          route.explain(partition, failure.message()) + rollCall.silentAmong(route, partition);
      report.put(partition, Offsets.refused(new GyreException(failure.code(), why)));
    }
    return report;
  }

  private boolean isOpen(int partition) {
    Offsets offsets = answers.get(partition);
    if (offsets == null) {
      return true;
    }
    Failure failure = offsets.failure();
    return failure != null && failure.code().callsForLookup();
  }

  private void ask(Route route, Address owner, List<Integer> some) {
    var request =
        new ListOffsets(
            some.stream().map(route::ref).toList(), query.timestamp(), query.enoughEnd());
    link.connection(owner)
        .thenCompose(connection -> connection.request(request))
        .thenApply(ListOffsets.Reply::offsets)
        .exceptionally(
            e -> Collections.nCopies(some.size(), Offsets.refused(GyreException.from(e))))
        .thenAccept(
            offsets -> {
              for (int i = 0; i < some.size(); i++) {
                if (owedBy.remove(some.get(i), owner)) {
                  answers.put(some.get(i), offsets.get(i));
                }
              }
              checkAllAnswered();
            });
  }

  private void checkAllAnswered() {
    if (owedBy.isEmpty()) {
      allAnswered.complete(null);
    }
  }
}
