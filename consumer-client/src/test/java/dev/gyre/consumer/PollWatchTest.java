package dev.gyre.consumer;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class PollWatchTest {
  @Test
  void aWaitInsideAPollIsNeverOverdue() {
    var polls = new PollWatch(Duration.ofHours(1));
    long laterNanos = System.nanoTime() + Duration.ofHours(2).toNanos();
    assertThat(polls.excuse(() -> polls.isOverdue(laterNanos))).isFalse();
    assertThat(polls.isOverdue(System.nanoTime())).isFalse();
    assertThat(polls.isOverdue(laterNanos)).isTrue();
  }
}
