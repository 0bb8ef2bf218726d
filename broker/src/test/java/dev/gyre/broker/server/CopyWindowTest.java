package dev.gyre.broker.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.protocol.message.Credit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CopyWindowTest {
  private static final int ROUND = 100_000;

  private final CopyWindow window = new CopyWindow();

  @BeforeEach
  void connect() {
    window.onGranted(8 << 20);
    window.setRate(50_000_000);
  }

  @Test
  void aSlowFollowerIsSentTwentyMillisecondsOfCopiesAheadAndThenWhatItStores() {
    assertThat(fill()).isEqualTo(10);

    window.onGranted(3 * ROUND);

    assertThat(fill()).isEqualTo(3);
  }

  @Test
  void otherStreamsNeitherCloseItNorWidenIt() {
    window.onSent(40 * ROUND, false);
    assertThat(fill()).isEqualTo(10);

    window.onGranted(40 * ROUND);

    assertThat(fill()).isZero();
  }

  @Test
  void whatAFollowerHasStoredWithoutGrantingNeverClosesIt() {
    window.setRate(1);

    window.onSent(Credit.FOLLOWER_GRANT_BYTES - 1, true);

    assertThat(window.isOpen()).isTrue();
  }

  @Test
  void withoutAThrottleOnlyCreditCounts() {
    window.setRate(Long.MAX_VALUE);

    window.onSent(Integer.MAX_VALUE, true);

    assertThat(window.isOpen()).isTrue();
  }

  /** Returns the paced rounds that it takes. */
  private int fill() {
    int rounds = 0;
    for (; window.isOpen() && rounds < 1_000; rounds++) {
      window.onSent(ROUND, true);
    }
    return rounds;
  }
}
