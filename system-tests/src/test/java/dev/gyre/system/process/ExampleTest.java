package dev.gyre.system.process;

import static dev.gyre.system.process.Terminal.CHECKOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.Admin;
import dev.gyre.client.GroupDescription;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code examples/} as its README says, with only its own jars. */
class ExampleTest {
  private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");
  private static final String JARS = CHECKOUT.resolve("examples/target/lib") + "/*";
  private static final int ORDERS = 500;
  private static final int ENDED_BY_SIGTERM = 143;

  @TempDir Path directory;

  @Test
  void eachOrderIsBilledOnceAndCommitted() {
    int port = Ports.freeRun(1);
    try (var terminal = new Terminal(directory)) {
      terminal.gyre("dev", "--brokers", 1, "--data", "data", "--port", port).awaitReady();
      terminal.export("GYRE_SERVER", Ports.address(port));
      try (Admin admin = Admin.connect(Ports.address(port))) {
        admin.createTopic("orders", 2);
        admin.createTopic("invoices", 1, 0, Map.of("compact", "true"));

        Child billing = terminal.start(JAVA, "-cp", JARS, "dev.gyre.examples.Billing");
        terminal.start(JAVA, "-cp", JARS, "dev.gyre.examples.Shop", ORDERS).succeeds();
        Patience.await("the invoices")
            .until(() -> billing.out().lines().count() >= ORDERS || !billing.process().isAlive());
        billing.process().destroy();

        assertThat(billing.exitsWith(ENDED_BY_SIGTERM).err()).isEmpty();
        assertThat(billing.out().lines()).hasSize(ORDERS).doesNotHaveDuplicates();
        assertThat(admin.endOffsets("invoices", List.of()).values()).containsExactly((long) ORDERS);
        assertThat(admin.describeGroup("billing").partitions())
            .extracting(GroupDescription.Partition::lag)
            .containsExactly(0L, 0L);
      }
    }
  }
}
