package dev.gyre.client.net;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Asks the owners of a topic's partitions for their offsets. It blocks. */
public final class OffsetLookup {
  /** Time for a try that begins just before the deadline, whose cut would hide the real fault. */
  private static final Duration LAST_TRY = Duration.ofSeconds(1);

  private static final Duration ROUND = Duration.ofMillis(BrokerRota.SLOW_MILLIS);

  /** What to ask, as in {@link ListOffsets}. */
  public record Query(long timestamp, long enoughEnd) {
    public static final Query TRUE_END = new Query(ListOffsets.NO_TIME, ListOffsets.TRUE_END);
  }

  private record Progress(Map<Integer, Offsets> answers, boolean open, boolean owed) {}

  private final ClusterLink link;
  private final RollCall rollCall;

  public OffsetLookup(ClusterLink link) {
    this.link = link;
    rollCall = new RollCall(link);
  }

  /** The offsets of every partition asked for, or a {@link GyreException}. */
  public Map<Integer, Offsets> require(
      RouteKeeper keeper, Collection<Integer> partitions, Query query, Deadline deadline) {
    Map<Integer, Offsets> answers =
        follow(
            keeper,
            new OffsetInquiry(link, rollCall, partitions, query),
            deadline,
            deadline,
            Deadline.after(deadline.timeout().plus(LAST_TRY)));
    answers.forEach(
        (partition, offsets) -> {
          Failure failure = offsets.failure();
          if (failure != null) {
            throw new GyreException(
                failure.code().isPassing() ? ErrorCode.TIMED_OUT : failure.code(),
                "Cannot find the offsets of %s/%d. %s"
                    .formatted(keeper.route().topic().name(), partition, failure.message()));
          }
        });
    return answers;
  }

  /**
   * An answer for every partition of the topic, which for some may be a failure.
   *
   * @param patience until when a passing failure is retried
   * @param silence until when an owner's answer is awaited
   * @param deadline when it throws, because no broker answers at all
   */
  public Map<Integer, Offsets> tryUntil(
      RouteKeeper keeper, Deadline patience, Deadline silence, Deadline deadline) {
    return follow(keeper, aboutAll(keeper.route()), patience, silence, deadline);
  }

  /** Asks about every partition of the topics at once, so silent owners cost one wait in all. */
  public List<Map<Integer, Offsets>> tryOnce(
      List<Route> routes, Duration silence, Deadline deadline) {
    List<OffsetInquiry> inquiries = routes.stream().map(this::aboutAll).toList();
    return link.once(
        deadline,
        () -> {
          var asked = new ArrayList<CompletableFuture<?>>();
          for (int i = 0; i < routes.size(); i++) {
            asked.add(inquiries.get(i).ask(routes.get(i)));
            inquiries.get(i).callRoll(routes.get(i));
          }
          return link.after(
              CompletableFuture.allOf(asked.toArray(CompletableFuture<?>[]::new)),
              silence,
              () ->
                  IntStream.range(0, routes.size())
                      .mapToObj(i -> inquiries.get(i).report(routes.get(i)))
                      .toList());
        });
  }

  private OffsetInquiry aboutAll(Route route) {
    return new OffsetInquiry(link, rollCall, route.partitionIds(), Query.TRUE_END);
  }

  /** Between short rounds it looks the route up, since a slow owner may have been replaced. */
  private Map<Integer, Offsets> follow(
      RouteKeeper keeper,
      OffsetInquiry inquiry,
      Deadline patience,
      Deadline silence,
      Deadline deadline) {
    var backoff = new Backoff();
    while (true) {
      Progress progress =
          link.once(
              deadline,
              () ->
                  link.after(inquiry.ask(keeper.route()), ROUND, () -> endRound(inquiry, keeper)));
      boolean goesOn =
          progress.owed ? silence.remainingNanos() > 0 : progress.open && backoff.pause(patience);
      if (!goesOn) {
        return progress.answers;
      }
      link.retry(deadline, keeper::lookUp);
    }
  }

  private static Progress endRound(OffsetInquiry inquiry, RouteKeeper keeper) {
    inquiry.callRoll(keeper.route());
    return new Progress(
        inquiry.report(keeper.route()), !inquiry.open().isEmpty(), inquiry.isOwedAnswers());
  }
}
