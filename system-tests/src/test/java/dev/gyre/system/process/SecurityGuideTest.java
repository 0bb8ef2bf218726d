package dev.gyre.system.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.protocol.security.Tls;
import dev.gyre.protocol.security.TlsFiles;
import dev.gyre.testsupport.SecuredFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.Certificate;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Types the commands of docs/security.md into one shell. Only the ports are changed. */
@Tag("long")
class SecurityGuideTest {
  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path directory;

  private final int port = Ports.freeRun(4);
  private Child shell;
  private int typed;

  @Test
  void theGuideGivesASecuredClusterThatKeepsItsSecrets() throws Exception {
    List<String> blocks =
        Readme.blocks(Files.readString(Terminal.CHECKOUT.resolve("docs/security.md")), "sh");
    try (var terminal = new Terminal(directory)) {
      terminal.export("PATH", Terminal.BIN + File.pathSeparator + System.getenv("PATH"));
      terminal.export("GYRE_CFG_HTTP_PORT", 0);
      shell = terminal.start("bash", "-e", "-o", "pipefail");
      for (String block : blocks.subList(0, blocks.size() - 1)) {
        type(block);
      }
      assertThat(shell.out().lines()).contains("tea");

      type(
          "gyre health --wait 60s; gyre config list; gyre user list; gyre topic describe orders -v");
      type("if gyre consume orders --user shop --password-file admin.password -v; then exit 1; fi");
      assertThat(shell.err()).contains("The login of shop failed", "as user shop");

      Certificate old = servedCertificate();
      type(blocks.get(blocks.size() - 1));
      await().atMost(Duration.ofMinutes(1)).until(() -> !servedCertificate().equals(old));
      type("echo milk | gyre produce orders");

      List<String> processes =
          shell.process().descendants().map(one -> one.info().commandLine().orElse("")).toList();
      assertThat(processes).hasSizeGreaterThanOrEqualTo(4).doesNotContain("");
      shell
          .type("kill $(jobs -p | tail -3); wait $(jobs -p | tail -3); kill $(jobs -p); wait\n")
          .endInput()
          .succeeds();
      for (String name :
          List.of("cluster.secret", "admin.password", "zookeeper.password", "shop.password")) {
        assertThat(shell.out() + shell.err() + processes)
            .doesNotContain(Files.readString(directory.resolve(name)).strip());
      }
    }
  }

  @Test
  void secretsFromVariablesReachNoVerboseLogAndNoFile() throws IOException {
    var files = new SecuredFiles(directory.resolve("pem"));
    try (var terminal = new Terminal(directory)) {
      terminal.export("GYRE_SECRET", SecuredFiles.SECRET);
      terminal.export("GYRE_ADMIN_PASSWORD", SecuredFiles.ADMIN_PASSWORD);
      terminal.export("GYRE_TLS_CA", files.authority().certificate());
      Child dev =
          terminal
              .gyre(
                  "dev",
                  "-v",
                  "--brokers",
                  2,
                  "--data",
                  "data",
                  "--port",
                  port,
                  "--http-port",
                  0,
                  "--tls-cert",
                  files.broker().certificate(),
                  "--tls-key",
                  files.broker().key(),
                  "--tls-ca",
                  files.authority().certificate())
              .awaitReady();
      // As by someone who has mixed the two fields up.
      terminal.export("GYRE_USER", SecuredFiles.ADMIN_PASSWORD);
      terminal.export("GYRE_PASSWORD", "admin");
      assertThat(terminal.gyre("health", "--server", Ports.address(port)).refusal())
          .contains("password is wrong");
      dev.stop();

      assertThat(dev.out() + dev.err())
          .contains("DEBUG", "as an unknown user")
          .doesNotContain(SecuredFiles.SECRET, SecuredFiles.ADMIN_PASSWORD);
      terminal
          .start(
              "grep", "-rlF", "-e", SecuredFiles.SECRET, "-e", SecuredFiles.ADMIN_PASSWORD, "data")
          .exitsWith(1);
    }
  }

  /**
   * Waits for the commands to end, and for every server that runs in the background to be ready.
   */
  private void type(String commands) throws IOException {
    String moved =
        commands
            .replace("2181", "" + port)
            .replace("740$id", "$((" + port + " + id))")
            .replace("7401", "" + (port + 1));
    String done = "typed " + ++typed + ", servers:";
    Files.writeString(directory.resolve("typed.sh"), moved);
    shell
        .type(". ./typed.sh < /dev/null; echo " + done + " $(jobs -p | wc -l)\n")
        .awaitLine(line -> line.startsWith(done));
    long servers =
        Long.parseLong(shell.out().split(done)[1].lines().findFirst().orElseThrow().strip());
    await(shell.toString())
        .atMost(Duration.ofMinutes(2))
        .until(
            () -> shell.out().lines().filter(line -> line.startsWith("ready")).count() == servers);
  }

  private Certificate servedCertificate() throws IOException {
    try (var tls = Tls.forClient(new TlsFiles(null, null, directory.resolve("ca.pem")));
        var socket =
            (SSLSocket) tls.context().getSocketFactory().createSocket("127.0.0.1", port + 1)) {
      return socket.getSession().getPeerCertificates()[0];
    }
  }
}
