package dev.gyre.client.net;

import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Asks the owners of a topic's partitions for their offsets. It blocks. */
public final class OffsetLookup {
  /** Time for a try that begins just before the deadline, whose cut would hide the real fault. */
  private static final Duration LAST_TRY = Duration.ofSeconds(1);

  private final ClusterLink link;

  public OffsetLookup(ClusterLink link) {
    this.link = link;
  }

  /** The offsets of every partition asked for, or a {@link GyreException}. */
  public Map<Integer, Offsets> require(
      Route route, Collection<Integer> partitions, long timestamp, Deadline deadline) {
    Map<Integer, Offsets> answers =
        tryUntil(
            route,
            partitions,
            timestamp,
            deadline,
            Deadline.after(deadline.timeout().plus(LAST_TRY)));
    answers.forEach(
        (partition, offsets) -> {
          Failure failure = offsets.failure();
          if (failure != null) {
            throw new GyreException(
                failure.code().isPassing() ? ErrorCode.TIMED_OUT : failure.code(),
                "Cannot find the offsets of %s/%d. %s"
                    .formatted(route.topic().name(), partition, failure.message()));
          }
        });
    return answers;
  }

  /**
   * An answer for every partition asked for, which for some may be a failure.
   *
   * @param patience until when a passing failure is retried
   * @param deadline until when an answer is awaited
   */
  public Map<Integer, Offsets> tryUntil(
      Route first,
      Collection<Integer> partitions,
      long timestamp,
      Deadline patience,
      Deadline deadline) {
    var answers = new TreeMap<Integer, Offsets>();
    var backoff = new Backoff();
    Route route = first;
    List<Integer> open = List.copyOf(partitions);
    while (true) {
      Route current = route;
      List<Integer> asked = open;
      answers.putAll(link.once(deadline, () -> ask(current, asked, timestamp)));
      open = asked.stream().filter(partition -> isPassing(answers.get(partition))).toList();
      if (open.isEmpty() || !backoff.pause(patience)) {
        return answers;
      }
      route = link.retry(deadline, () -> link.refresh(current));
    }
  }

  /** Asks about every partition of the topics at once, so silent owners cost one wait in all. */
  public List<Map<Integer, Offsets>> tryOnce(List<Route> routes, Deadline deadline) {
    return link.once(
        deadline,
        () -> {
          var asked =
              routes.stream()
                  .map(route -> ask(route, route.partitionIds(), ListOffsets.NO_TIME))
                  .toList();
          return CompletableFuture.allOf(asked.toArray(CompletableFuture<?>[]::new))
              .thenApply(done -> asked.stream().map(CompletableFuture::join).toList());
        });
  }

  private static boolean isPassing(@Nullable Offsets offsets) {
    Failure failure = requireNonNull(offsets).failure();
    return failure != null && failure.code().isPassing();
  }

  private CompletableFuture<Map<Integer, Offsets>> ask(
      Route route, List<Integer> partitions, long timestamp) {
    var answers = new HashMap<Integer, Offsets>();
    var byOwner = new HashMap<Address, List<Integer>>();
    for (int partition : partitions) {
      Address owner = route.owner(partition);
      if (owner == null) {
        answers.put(partition, Offsets.refused(route.offline(partition)));
      } else {
        byOwner.computeIfAbsent(owner, unused -> new ArrayList<>()).add(partition);
      }
    }
    var replies = new ArrayList<CompletableFuture<?>>();
    byOwner.forEach(
        (owner, owned) -> {
          for (int from = 0; from < owned.size(); from += Limits.MAX_PARTS_PER_REQUEST) {
            List<Integer> some =
                owned.subList(from, Math.min(owned.size(), from + Limits.MAX_PARTS_PER_REQUEST));
            var request =
                new ListOffsets(
                    some.stream().map(route::ref).toList(), timestamp, ListOffsets.TRUE_END);
            replies.add(
                link.connection(owner)
                    .thenCompose(connection -> connection.request(request))
                    .thenApply(ListOffsets.Reply::offsets)
                    .exceptionally(
                        e ->
                            Collections.nCopies(
                                some.size(), Offsets.refused(GyreException.from(e))))
                    .thenAccept(
                        offsets ->
                            IntStream.range(0, some.size())
                                .forEach(i -> answers.put(some.get(i), offsets.get(i)))));
          }
        });
    return CompletableFuture.allOf(replies.toArray(CompletableFuture<?>[]::new))
        .thenApply(done -> answers);
  }
}
