package dev.gyre.consumer;

import static dev.gyre.consumer.MembershipTest.claim;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.Claim;
import dev.gyre.protocol.message.Command;
import dev.gyre.protocol.message.Done;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class CourierTest {
  private static final Claim CLAIM = claim(0, 1);
  private static final GyreException REFUSAL = new GyreException(ErrorCode.LIMIT_EXCEEDED, "Full.");

  private final Outbox outbox = new Outbox("g", new UUID(0, 1));
  private final List<CompletableFuture<Done>> replies = new ArrayList<>();
  private final List<GyreException> refusedReleases = new ArrayList<>();
  private final Courier courier = new Courier(outbox, this::send, () -> {}, refusedReleases::add);

  @Test
  void aCommitWaitsForTheOneBeforeItAndHasItsOwnOutcome() {
    var first = commit(5);
    var second = commit(9);
    assertThat(replies).hasSize(1);
    replies.get(0).completeExceptionally(REFUSAL);
    assertThat(first).isCompletedExceptionally();
    assertThat(second).isNotDone();
    replies.get(1).complete(new Done());
    assertThat(second).isCompleted();
    assertThat(refusedReleases).isEmpty();
  }

  @Test
  void aRefusedReleaseIsReported() {
    outbox.release(List.of(CLAIM));
    courier.pump();
    replies.get(0).completeExceptionally(REFUSAL);
    assertThat(refusedReleases)
        .singleElement()
        .extracting(GyreException::code)
        .isEqualTo(REFUSAL.code());
  }

  @Test
  void afterAFailureALateReplyAcknowledgesNothingAndSendsNothing() {
    var commits = List.of(commit(5), commit(9));
    courier.fail(REFUSAL);
    replies.get(0).complete(new Done());
    assertThat(commits).allMatch(CompletableFuture::isCompletedExceptionally);
    assertThat(replies).hasSize(1);
  }

  private CompletableFuture<Void> commit(long offset) {
    CompletableFuture<Void> stored = outbox.commit(Map.of(CLAIM, Bookmark.at(offset)));
    courier.pump();
    return stored;
  }

  private CompletableFuture<Done> send(Command unused) {
    var reply = new CompletableFuture<Done>();
    replies.add(reply);
    return reply;
  }
}
