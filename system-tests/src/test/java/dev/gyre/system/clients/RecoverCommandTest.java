package dev.gyre.system.clients;

import static dev.gyre.system.clients.ScriptedCluster.TOPIC;
import static dev.gyre.system.clients.ScriptedCluster.led;
import static dev.gyre.system.clients.ScriptedCluster.offline;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.cli.Gyre;
import dev.gyre.cli.shell.Shell;
import dev.gyre.protocol.message.Done;
import dev.gyre.protocol.message.Recover;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(60)
class RecoverCommandTest {
  @RegisterExtension final ScriptedCluster cluster = new ScriptedCluster();

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final StringWriter err = new StringWriter();
  private final List<Recover> orders = new CopyOnWriteArrayList<>();

  @BeforeEach
  void takePartitionOneOffline() {
    cluster.tellAll(led(0, 1, 1), offline(1, 1));
    for (int id = 1; id <= 3; id++) {
      cluster.broker(id).script =
          received -> {
            orders.add((Recover) received.message());
            cluster.tellAll(led(0, 1, 1), led(1, 2, 2));
            received.reply(new Done());
          };
      cluster.giveOffsets(id, 17);
    }
  }

  @Test
  void itWarnsAsksAndShowsTheNewLeader() {
    assertThat(recover("y\n")).isZero();

    assertThat(err.toString())
        .containsSubsequence("t/1: It waits for broker 1.", "may be lost", "reused", "[y/N]");
    assertThat(orders).containsExactly(new Recover(TOPIC, List.of(1)));
    assertThat(out.toString(UTF_8)).isEqualToIgnoringWhitespace("PARTITION LEADER END 1 2 17");
  }

  @Test
  void withoutAYesNothingIsOrdered() {
    assertThat(recover("\n")).isEqualTo(1);
    assertThat(recover(null)).isEqualTo(2);

    assertThat(err.toString()).contains("Nothing was changed", "Add --yes");
    assertThat(orders).isEmpty();
  }

  @Test
  void onlyPartitionsWithoutALeaderAreRecovered() {
    cluster.tellAll(led(0, 1, 1));

    assertThat(recover(null, "--yes", "--partition", "0")).isEqualTo(1);
    assertThat(recover(null, "--yes", "--partition", "1")).isEqualTo(1);
    assertThat(recover(null, "--yes", "--partition", "-1")).isEqualTo(2);
    assertThat(recover(null, "--yes")).isZero();

    assertThat(err.toString())
        .containsSubsequence("led by broker 1", "no partition 1", "nothing to recover");
    assertThat(orders).isEmpty();
  }

  /** With nothing typed, there is no terminal. */
  private int recover(String typed, String... options) {
    var args = new ArrayList<>(List.of("recover", TOPIC, "--server", cluster.seed()));
    args.addAll(List.of(options));
    var shell =
        new Shell(
            new ByteArrayInputStream(String.valueOf(typed).getBytes(UTF_8)),
            out,
            new PrintWriter(err, true),
            Map.of(),
            UTF_8,
            () -> typed != null,
            CompletableFuture::new);
    return Gyre.run(shell, args.toArray(String[]::new));
  }
}
