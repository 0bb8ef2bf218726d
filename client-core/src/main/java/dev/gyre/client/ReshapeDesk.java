package dev.gyre.client;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.Route;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Done;
import dev.gyre.protocol.message.FetchTraffic;
import dev.gyre.protocol.message.PartitionTraffic;
import dev.gyre.protocol.message.ReshapeTopic;
import dev.gyre.ring.KeyRange;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import java.util.List;
import java.util.function.Function;

/** Orders the splits and merges of one call. */
record ReshapeDesk(ClusterLink link, Deadline deadline) {
  List<Integer> split(String topic, int partition) {
    Route route = lookUpElastic(topic);
    KeyRange range = checked(route, lineage -> lineage.rangeOfLeaf(partition));
    long median = medianOf(route, partition);
    return order(route, Reshape.split(partition, range.canCutAt(median) ? median : range.middle()));
  }

  int merge(String topic, int one, int other) {
    Route route = lookUpElastic(topic);
    return order(route, checked(route, lineage -> lineage.mergeOf(one, other))).get(0);
  }

  private long medianOf(Route route, int partition) {
    var keeper = new RouteKeeper(link, route);
    FetchTraffic.Reply traffic =
        link.retry(
            deadline,
            () ->
                keeper
                    .lookUp()
                    .thenCompose(fresh -> keeper.connectToOwner(partition, 0))
                    .thenCompose(owner -> owner.request(new FetchTraffic(route.topic().id()))));
    return traffic.partitions().stream()
        .filter(measured -> measured.partition().partition() == partition)
        .mapToLong(PartitionTraffic::median)
        .findAny()
        .orElse(PartitionTraffic.NO_CUT);
  }

  /** Returns the children. */
  private List<Integer> order(Route route, Reshape reshape) {
    String topic = route.topic().name();
    int parent = reshape.parents().get(0);
    var order = new ReshapeTopic(topic, route.topic().id(), reshape);
    link.retry(deadline, () -> link.askAny(order).exceptionally(ReshapeDesk::rethrowAsPassing));
    var keeper = new RouteKeeper(link, route);
    return link.retry(
        deadline,
        () ->
            keeper
                .lookUp()
                .thenApply(
                    fresh -> {
                      if (!reshape.parents().stream().allMatch(fresh.lineage()::isSealed)) {
                        throw new GyreException(
                            ErrorCode.UNAVAILABLE, "Not every broker knows of the change yet.");
                      }
                      return fresh.lineage().children(parent);
                    }));
  }

  /** The order is safe to repeat, so it outlives the broker that took it. */
  private static Done rethrowAsPassing(Throwable failure) {
    GyreException cause = GyreException.from(failure);
    throw cause.code() == ErrorCode.UNANSWERED
        ? new GyreException(ErrorCode.UNAVAILABLE, String.valueOf(cause.getMessage()), cause)
        : cause;
  }

  private Route lookUpElastic(String topic) {
    Route route = link.retry(deadline, () -> link.lookUp(topic, false));
    if (!Boolean.parseBoolean(route.topic().settings().get("elastic"))) {
      throw ReshapeTopic.notElastic(topic);
    }
    return route;
  }

  private static <T> T checked(Route route, Function<Lineage, T> question) {
    try {
      return question.apply(route.lineage());
    } catch (IllegalArgumentException refusal) {
      throw ReshapeTopic.impossible(route.topic().name(), refusal);
    }
  }
}
