package dev.gyre.system.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.cli.Gyre;
import dev.gyre.cli.shell.Shell;
import dev.gyre.testsupport.SecuredFiles;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** {@code gyre user} and {@code gyre acl}, and what other commands say when they are refused. */
@Tag("long")
@Timeout(120)
class UserCommandsTest {
  @TempDir static Path root;
  private static Tenants tenants;

  private final Map<String, String> environment = new HashMap<>();
  private String out;
  private String err;

  @BeforeAll
  static void start() throws Exception {
    tenants = new Tenants(root);
  }

  @AfterAll
  static void stop() throws Exception {
    tenants.close();
  }

  @BeforeEach
  void logInAsAdmin() {
    environment.put("GYRE_TLS_CA", tenants.files.authority().certificate().toString());
    logIn("admin", SecuredFiles.ADMIN_PASSWORD);
  }

  @Test
  void aUserFromItsCreationToItsDeletion() {
    Path file = tenants.files.authority().write("ann.password", "first secret\n");
    gyre(0, "topic create shop.orders --partitions 1 --replicas 1");
    gyre(0, "user create ann --new-password-file " + file);
    gyre(0, "acl grant ann read,write --topic-prefix shop. --json");
    assertThat(out).startsWith("{\"user\":\"ann\",\"unconfirmed\":[");
    gyre(0, "acl grant ann read --group web --topic shop.orders");
    gyre(0, "user quota ann --produce 1.5MB");
    gyre(0, "user list");
    assertThat(out).containsPattern("ann +password +4 +1.5MB/s +unlimited");
    gyre(0, "user list --json");
    assertThat(out)
        .contains(
            "{\"user\":\"ann\",\"hasPassword\":true,\"acls\":4,\"produceRate\":1572864,\"consumeRate\":null}");

    logIn("ann", "first secret");
    gyre(0, "produce shop.orders");
    gyre(0, "acl list --json");
    assertThat(out)
        .contains("{\"user\":\"ann\",\"right\":\"read\",\"kind\":\"group\",\"name\":\"web\"}")
        .doesNotContain("admin");
    gyre(1, "produce payroll");
    assertThat(err).contains("gyre acl grant ann", "--topic payroll");
    gyre(1, "consume payroll");
    assertThat(err).contains("gyre acl grant ann", "--topic payroll");
    gyre(1, "acl grant ann admin --cluster");
    assertThat(err).contains("lacks the admin right to the cluster");

    logInAsAdmin();
    gyre(0, "acl revoke ann read --topic shop.orders");
    assertThat(err).contains("keeps some or all of that through: read --topic-prefix shop.");
    environment.put("GYRE_NEW_PASSWORD", "second secret");
    gyre(0, "user password ann");
    logIn("ann", "second secret");
    gyre(0, "topic list");
    assertThat(out).contains("shop.orders");

    logInAsAdmin();
    gyre(0, "user delete ann --yes");
    gyre(1, "acl list ann");
    assertThat(err).contains("There is no user");
  }

  @Test
  void wrongCallsSayWhatIsMissing() {
    gyre(2, "user create bob");
    assertThat(err).contains("--new-password-file", "GYRE_NEW_PASSWORD", "--certificate-only");
    gyre(0, "user create bob --certificate-only");
    gyre(2, "acl grant bob read");
    assertThat(err).contains("--topic-prefix");
    gyre(2, "acl grant bob read --topic shop.*");
    assertThat(err).contains("no wildcards");
    gyre(2, "acl revoke bob read --topic shop.orders");
    assertThat(err).contains("nothing was revoked");
    gyre(2, "user quota bob --consume 0");
    gyre(2, "user delete bob");
    assertThat(err).contains("Add --yes");
  }

  private void logIn(String user, String password) {
    environment.putAll(Map.of("GYRE_USER", user, "GYRE_PASSWORD", password));
  }

  private void gyre(int exitCode, String line) {
    var data = new ByteArrayOutputStream();
    var notes = new StringWriter();
    var shell =
        new Shell(
            new ByteArrayInputStream("a record\n".getBytes(UTF_8)),
            data,
            new PrintWriter(notes, true),
            environment,
            UTF_8,
            () -> false,
            CompletableFuture::new);
    int actual = Gyre.run(shell, (line + " --server " + tenants.cluster.servers()).split(" "));
    out = data.toString(UTF_8);
    err = notes.toString();
    assertThat(actual).as("gyre %s: %s", line, err).isEqualTo(exitCode);
    assertThat(out + err).doesNotContain("secret");
  }
}
