package dev.gyre.client.net;

import dev.gyre.protocol.Address;
import dev.gyre.protocol.message.FetchBrokers;
import dev.gyre.protocol.message.FetchCopies;
import dev.gyre.protocol.message.PartitionRef;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Asks brokers how much they hold of some partitions. It blocks. */
public final class CopyLookup {
  /** One broker's answer, as in {@link FetchCopies.Reply}. */
  public record Holdings(Map<PartitionRef, Long> bytes, long spareBytes) {}

  private final ClusterLink link;

  public CopyLookup(ClusterLink link) {
    this.link = link;
  }

  /**
   * Asks them all at once. Questions and answers are by broker, and one that is down, fails or
   * stays silent has no answer.
   */
  public Map<Integer, Holdings> ask(
      Map<Integer, List<PartitionRef>> questions, Duration silence, Deadline deadline) {
    if (questions.isEmpty()) {
      return Map.of();
    }
    Map<Integer, Address> brokers =
        Route.addressesOf(link.retry(deadline, () -> link.askAny(new FetchBrokers())));
    // Half of what is left, so that a silent broker never costs the caller its deadline.
    long waitNanos = Math.min(silence.toNanos(), deadline.remainingNanos() / 2);
    return link.once(
        deadline,
        () -> {
          var answers = new HashMap<Integer, Holdings>();
          var asked = new ArrayList<CompletableFuture<?>>();
          brokers.forEach(
              (id, address) -> {
                List<PartitionRef> partitions = questions.get(id);
                if (partitions != null) {
                  asked.add(askOne(address, partitions).thenAccept(held -> answers.put(id, held)));
                }
              });
          return link.after(
              CompletableFuture.allOf(asked.toArray(CompletableFuture<?>[]::new))
                  .exceptionally(failure -> null),
              Duration.ofNanos(waitNanos),
              () -> Map.copyOf(answers));
        });
  }

  /** One part after the other, so that a silent broker is left with one request. */
  private CompletableFuture<Holdings> askOne(Address broker, List<PartitionRef> partitions) {
    var bytes = new HashMap<PartitionRef, Long>();
    CompletableFuture<Long> spare = CompletableFuture.completedFuture(0L);
    for (List<PartitionRef> part : Parts.split(partitions)) {
      spare =
          spare
              .thenCompose(earlier -> link.ask(broker, new FetchCopies(part)))
              .thenApply(
                  reply -> {
                    for (int i = 0; i < part.size(); i++) {
                      bytes.put(part.get(i), reply.bytes().get(i));
                    }
                    return reply.spareBytes();
                  });
    }
    return spare.thenApply(spareBytes -> new Holdings(bytes, spareBytes));
  }
}
