package dev.gyre.client.net;

import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.DeleteRecords;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.PartitionOffset;
import dev.gyre.protocol.message.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Sends requests that are safe to repeat to the owners of one topic's partitions, and follows them
 * through failovers until the deadline. It blocks.
 */
public final class OwnerCalls {
  private final ClusterLink link;
  private final RouteKeeper keeper;
  private final Deadline deadline;

  public OwnerCalls(ClusterLink link, Route route, Deadline deadline) {
    this.link = link;
    this.deadline = deadline;
    keeper = new RouteKeeper(link, route);
  }

  public <R extends Control> R ask(int partition, Request<R> request) {
    return follow(() -> send(partition, request));
  }

  /** Asks about every partition at once. The replies are in the partitions' order. */
  public <R extends Control> List<R> askAll(IntFunction<Request<R>> requests) {
    return follow(
        () ->
            all(
                keeper.route().partitionIds().stream()
                    .map(id -> send(id, requests.apply(id)))
                    .toList()));
  }

  /** Deletes the records before each partition's offset, and returns where each now starts. */
  public Map<Integer, Long> deleteRecords(Map<Integer, Long> before) {
    var starts = new TreeMap<Integer, Long>();
    follow(
        () -> {
          var sent = new ArrayList<CompletableFuture<Void>>();
          before.keySet().stream()
              .filter(partition -> !starts.containsKey(partition))
              .collect(Collectors.groupingBy(id -> keeper.route().partition(id).leader()))
              .values()
              .stream()
              .flatMap(owned -> Parts.split(owned).stream())
              .forEach(some -> sent.add(delete(some, before, starts)));
          return all(sent);
        });
    return starts;
  }

  private CompletableFuture<Void> delete(
      List<Integer> some, Map<Integer, Long> before, Map<Integer, Long> starts) {
    List<PartitionOffset> parts =
        some.stream()
            .map(id -> new PartitionOffset(keeper.route().ref(id), requireNonNull(before.get(id))))
            .toList();
    return send(some.get(0), new DeleteRecords(parts))
        .thenAccept(
            reply -> {
              for (int i = 0; i < some.size(); i++) {
                Failure failure = reply.outcomes().get(i).failure();
                if (failure != null) {
                  throw failure.toException();
                }
                starts.put(some.get(i), reply.outcomes().get(i).baseOffset());
              }
            });
  }

  private <R extends Control> CompletableFuture<R> send(int partition, Request<R> request) {
    return keeper.connectToOwner(partition, 0).thenCompose(owner -> owner.request(request));
  }

  private <T> T follow(Supplier<CompletableFuture<T>> attempt) {
    return link.retry(
        deadline,
        () ->
            attempt
                .get()
                .exceptionallyCompose(
                    failure ->
                        GyreException.from(failure).code().callsForLookup()
                            ? keeper.lookUp().thenCompose(fresh -> attempt.get())
                            : CompletableFuture.failedFuture(failure)));
  }

  private static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
        .thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
  }
}
