package dev.gyre.broker.notice;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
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
      log.info("Closing {}. {}", new InetSocketAddress("127.0.0.1", i), "It is junk.");
    }
    log.info("Closing {}. {}", "another", "Wrong password.");
    nowNanos += Ration.PERIOD_NANOS;
    log.info("Closing {}. {}", "127.0.0.1:1", "It is junk.");

    assertThat(lines)
        .hasSize(ClientLog.LINES_PER_MINUTE + 2)
        .startsWith("Closing 127.0.0.1:0. It is junk.")
        .endsWith(
            "Closing 127.0.0.1:9. It is junk. (More like this are left out for up to a minute.)",
            "Closing another. Wrong password.",
            "Closing 127.0.0.1:1. It is junk.");
  }

  @Test
  void aFloodWhoseLinesAllDifferIsCutShortToo() {
    for (int i = 1; i < 500; i++) {
      log.info("Member {} joins.", "x".repeat(i));
    }

    assertThat(lines)
        .hasSize(Ration.MAX_SUBJECTS - 1 + ClientLog.LINES_PER_MINUTE)
        .last()
        .asString()
        .contains("left out");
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
