package dev.gyre.broker.notice;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClientLogTest {
  private final List<String> lines = new ArrayList<>();
  private long nowNanos;
  private final ClientLog log =
      new ClientLog(ClientLogTest.class, (level, line, cause) -> lines.add(line), () -> nowNanos);

  @Test
  void aFloodIsCutShortUntilTheNextMinuteAndHidesNoOtherKindOfLine() {
    for (int i = 0; i < 1000; i++) {
      log.info("Closing {}.", i);
    }
    log.warn("Something else.");
    nowNanos += Ration.PERIOD_NANOS;
    log.info("Closing {}.", "again");

    assertThat(lines)
        .hasSize(ClientLog.LINES_PER_MINUTE + 2)
        .startsWith("Closing 0.")
        .endsWith(
            "Closing 19. (More like this are left out for up to a minute.)",
            "Something else.",
            "Closing again.");
  }

  @Test
  void aClientsTextCannotForgeALineOrSteerATerminal() {
    log.info("Member {} joins.", "é\nERROR \033[2J\u202E\u2028 {} $1");
    log.info("{}", "x".repeat(100_000));

    assertThat(lines.get(0))
        .isEqualTo("Member é\\u000AERROR \\u001B[2J\\u202E\\u2028 {} $1 joins.");
    assertThat(lines.get(1)).hasSize(ClientLog.MAX_CHARS + "...".length());
  }
}
