package dev.gyre.broker.cluster;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** The newest view that the broker has applied, and those who wait for a later one. */
final class LatestView {
  private record Waiter(Predicate<ClusterView> condition, CompletableFuture<ClusterView> result) {
    void offer(ClusterView view) {
      if (condition.test(view)) {
        result.complete(view);
      }
    }
  }

  private final Set<Waiter> waiters = ConcurrentHashMap.newKeySet();
  private volatile ClusterView view;

  LatestView(ClusterView first) {
    this.view = first;
  }

  ClusterView get() {
    return view;
  }

  void publish(ClusterView next) {
    view = next;
    waiters.forEach(waiter -> waiter.offer(next));
  }

  /** Completes the result with the first view that passes. Failing the result ends the wait. */
  void await(Predicate<ClusterView> condition, CompletableFuture<ClusterView> result) {
    Waiter waiter = new Waiter(condition, result);
    waiters.add(waiter);
    result.whenComplete((passed, failure) -> waiters.remove(waiter));
    waiter.offer(view);
  }
}
