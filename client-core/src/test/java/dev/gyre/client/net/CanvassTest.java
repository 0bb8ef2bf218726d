package dev.gyre.client.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import io.netty.channel.embedded.EmbeddedChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CanvassTest {
  private static final Address A = new Address("broker", 1);
  private static final Address B = new Address("broker", 2);

  private final EmbeddedChannel clock = new EmbeddedChannel();
  private final List<Address> asked = new ArrayList<>();
  private final Map<Address, CompletableFuture<String>> replies = new HashMap<>();
  private CompletableFuture<Canvass.Answer<String>> answer;

  @BeforeEach
  void start() {
    clock.freezeTime();
    answer =
        Canvass.start(
            clock.eventLoop(),
            List.of(A, B),
            Duration.ofMillis(BrokerRota.SLOW_MILLIS),
            broker -> {
              asked.add(broker);
              return replies.compute(broker, (same, earlier) -> new CompletableFuture<>());
            });
  }

  @Test
  void aPromptAnswerTroublesNobodyElseAndLeavesNoTimer() {
    replies.get(A).complete("a");

    assertThat(clock.runScheduledPendingTasks()).isEqualTo(-1);
    assertThat(asked).containsExactly(A);
    assertThat(answer).isCompletedWithValue(new Canvass.Answer<>(A, "a"));
  }

  @Test
  void aSlowBrokerGetsCompanyAndMayStillWin() {
    pass(149);
    assertThat(asked).containsExactly(A);
    pass(1);
    assertThat(asked).containsExactly(A, B);
    replies.get(A).complete("a");
    assertThat(answer).isCompletedWithValue(new Canvass.Answer<>(A, "a"));
  }

  @Test
  void oneThatFailedIsAskedAgainWhileAnotherIsSilent() {
    fail(A, ErrorCode.UNAVAILABLE);
    assertThat(asked).containsExactly(A, B);
    pass(150);
    replies.get(A).complete("back");
    assertThat(answer).isCompletedWithValue(new Canvass.Answer<>(A, "back"));
  }

  @Test
  void itFailsOnceAllHaveAndPrefersAFaultThatPasses() {
    fail(A, ErrorCode.UNAVAILABLE);
    fail(B, ErrorCode.INCOMPATIBLE_PEER);
    assertThatThrownBy(() -> answer.getNow(null)).hasRootCauseMessage("UNAVAILABLE");
  }

  @Test
  void aRefusalOfTheQuestionItselfEndsIt() {
    fail(A, ErrorCode.INVALID_TOPIC_NAME);
    assertThat(answer).isCompletedExceptionally();
    assertThat(asked).containsExactly(A);
  }

  @Test
  void oneBrokersBadCertificateDoesNotKeepAnotherFromAnswering() {
    fail(A, ErrorCode.TLS_FAILED);
    replies.get(B).complete("b");
    assertThat(answer).isCompletedWithValue(new Canvass.Answer<>(B, "b"));
  }

  @Test
  void aBadCertificateIsNotHiddenByABrokerThatIsDown() {
    fail(A, ErrorCode.TLS_FAILED);
    fail(B, ErrorCode.UNAVAILABLE);
    assertThatThrownBy(() -> answer.getNow(null)).hasRootCauseMessage("TLS_FAILED");
  }

  private void fail(Address broker, ErrorCode code) {
    replies.get(broker).completeExceptionally(new GyreException(code, code.name()));
  }

  private void pass(int millis) {
    clock.advanceTimeBy(millis, MILLISECONDS);
    clock.runScheduledPendingTasks();
  }
}
