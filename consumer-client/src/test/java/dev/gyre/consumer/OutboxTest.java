package dev.gyre.consumer;

import static dev.gyre.consumer.MembershipTest.claim;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.Claim;
import dev.gyre.protocol.message.CommitOffsets;
import dev.gyre.protocol.message.OffsetRange;
import dev.gyre.protocol.message.ReleasePartitions;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OutboxTest {
  private static final UUID ME = new UUID(0, 1);
  private static final Claim CLAIM = claim(0, 1);

  private final Outbox outbox = new Outbox("g", ME);

  @Test
  void commitsThatWaitGoAsOneAndBeforeAnyRelease() {
    var first = outbox.commit(Map.of(CLAIM, Bookmark.at(5)));
    var second = outbox.commit(Map.of(CLAIM, Bookmark.at(9)));
    outbox.release(List.of(CLAIM));
    Outbox.Round round = outbox.take();
    assertThat(round.requests())
        .containsExactly(
            new CommitOffsets("g", ME, List.of(new CommitOffsets.Part(CLAIM, Bookmark.at(9)))),
            new ReleasePartitions("g", ME, List.of(CLAIM)));
    assertThat(round.stored()).isSameAs(first).isSameAs(second);
    assertThat(outbox.take()).isNull();
    assertThat(outbox.commit(Map.of())).isNotSameAs(first);
  }

  @Test
  void aCommitOfManyPartitionsIsSplit() {
    commit(Groups.MAX_PARTS + 1, Bookmark.at(1));
    assertThat(partCounts()).containsExactly(Groups.MAX_PARTS, 1);
  }

  @Test
  void aCommitOfManyRangesIsSplit() {
    commit(
        13,
        new Bookmark(
            0,
            LongStream.range(0, Groups.MAX_FINISHED_RANGES)
                .mapToObj(i -> new OffsetRange(2 * i + 1, 2 * i + 2))
                .toList()));
    assertThat(partCounts()).containsExactly(12, 1);
  }

  @Test
  void afterAFailureEveryCommitFails() {
    var before = outbox.commit(Map.of(CLAIM, Bookmark.at(5)));
    outbox.fail(new GyreException(ErrorCode.NOT_MEMBER, "Evicted."));
    assertThat(before).isCompletedExceptionally();
    assertThat(outbox.commit(Map.of(CLAIM, Bookmark.at(6)))).isCompletedExceptionally();
    assertThat(outbox.take()).isNull();
  }

  private void commit(int partitions, Bookmark bookmark) {
    IntStream.range(0, partitions).forEach(id -> outbox.commit(Map.of(claim(id, id), bookmark)));
  }

  private Stream<Integer> partCounts() {
    return outbox.take().requests().stream().map(sent -> ((CommitOffsets) sent).parts().size());
  }
}
