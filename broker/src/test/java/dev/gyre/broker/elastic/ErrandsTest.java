package dev.gyre.broker.elastic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ErrandsTest {
  private final List<String> reports = new ArrayList<>();
  private final Errands errands = new Errands(reports::add);

  @Test
  void aRefusalIsReportedOnceUntilOrdersSucceedAgain() {
    run(List.of(refused("first"), refused("second")));
    run(List.of());
    run(List.of(refused("third"), CompletableFuture.completedFuture(null)));
    assertThat(reports).containsExactly("first");
    run(List.of(CompletableFuture.completedFuture(null)));
    run(List.of(refused("fourth")));
    assertThat(reports).containsExactly("first", "fourth");
  }

  @Test
  void aSetIsUnsettledWhileOneOrderRuns() {
    var slow = new CompletableFuture<Void>();
    errands.begin(List.of(refused("first"), slow));
    assertThat(errands.settle()).isFalse();
    slow.complete(null);
    assertThat(errands.settle()).isTrue();
  }

  private void run(List<CompletableFuture<Void>> orders) {
    errands.begin(orders);
    assertThat(errands.settle()).isTrue();
  }

  private static CompletableFuture<Void> refused(String why) {
    return CompletableFuture.failedFuture(new GyreException(ErrorCode.LIMIT_EXCEEDED, why));
  }
}
