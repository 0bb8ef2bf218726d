package dev.gyre.client.kryo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two builds of one application exchange records, each in a JVM of its own with no flags. */
class SeparateJvmsTest {
  private static final String OLD =
      """
      enum Status { NEW, PAID }
      sealed interface Payment permits Card, Cash {}
      record Card(String last4) implements Payment {}
      record Cash(BigDecimal given) implements Payment {}
      record Stock(int count) {}
      record Order(UUID id, String fax, BigDecimal total, Status status, Payment payment,
          List<Extra> extras, Customer customer, Instant placed) {}

      class Version {
        static final Serde<Order> ORDERS = Serdes.kryo(Order.class, Gift.class, Note.class);

        static List<Order> orders() {
          return List.of(new Order(new UUID(0, 1), "555", new BigDecimal("9.90"), Status.PAID,
              new Card("4242"), List.of(new Gift(true), new Note("hi")), new Customer("Ada"),
              Instant.EPOCH));
        }
      }
      """;

  private static final String NEW =
      """
      enum Status { REFUNDED, PAID, NEW }
      sealed interface Payment permits Voucher, Cash, Card {}
      record Card(String network, String last4) implements Payment {}
      record Cash(BigDecimal given) implements Payment {}
      record Voucher(String code) implements Payment {}
      record Stock(long count) {}
      record Order(Instant placed, Customer customer, List<Extra> extras, Payment payment,
          Status status, BigDecimal total, UUID id, int priority, Optional<LocalDate> due) {}

      class Version {
        static final Serde<Order> ORDERS = Serdes.kryo(Order.class, Note.class, Gift.class);

        static List<Order> orders() {
          return List.of(
              order(Status.NEW, new Cash(new BigDecimal("1E+2"))),
              order(Status.REFUNDED, new Card("visa", "1")),
              order(Status.NEW, new Voucher("x")));
        }

        static Order order(Status status, Payment payment) {
          return new Order(Instant.EPOCH, new Customer("Bo"), List.of(new Note("yo")), payment,
              status, BigDecimal.TEN, new UUID(0, 2), 5, Optional.of(LocalDate.EPOCH));
        }
      }
      """;

  /** Prints what it reads from the file in its first argument, and writes the second. */
  private static final String MAIN =
      """
      import dev.gyre.client.*;
      import java.math.*;
      import java.nio.file.*;
      import java.time.*;
      import java.util.*;

      interface Extra {}
      record Gift(boolean wrapped) implements Extra {}
      record Note(String text) implements Extra {}

      class Party {
        private final String name;
        Party(String name) { this.name = name; }
        @Override public String toString() { return name; }
      }
      class Customer extends Party {
        Customer(String name) { super(name); }
      }

      public class Main {
        public static void main(String[] args) throws Exception {
          Serde<Stock> stocks = Serdes.kryo(Stock.class);
          List<String> read = Files.readAllLines(Path.of(args[0]));
          for (int i = 0; i < read.size(); i++) {
            Serde<?> serde = i == 0 ? stocks : Version.ORDERS;
            try {
              System.out.println(serde.deserialize(HexFormat.of().parseHex(read.get(i))));
            } catch (SerdeException e) {
              System.out.println(e.getMessage());
            }
          }
          List<byte[]> written = new ArrayList<>(List.of(stocks.serialize(new Stock(1))));
          Version.orders().forEach(order -> written.add(Version.ORDERS.serialize(order)));
          Files.write(Path.of(args[1]), written.stream().map(HexFormat.of()::formatHex).toList());
        }
      }
      """;

  private static final String CLASS_PATH = System.getProperty("java.class.path");

  @TempDir Path directory;

  @Test
  void oldAndNewClassesReadEachOther() throws Exception {
    Path oldBuild = compile("old", OLD);
    Path newBuild = compile("new", NEW);
    Files.createFile(directory.resolve("nothing"));

    assertThat(run(oldBuild, "nothing", "from-old")).isEmpty();
    assertThat(run(newBuild, "from-old", "from-new"))
        .satisfiesExactly(
            line -> assertThat(line).contains("Stock.count: it was written as int and is now long"),
            line ->
                assertThat(line)
                    .isEqualTo(
                        "Order[placed=1970-01-01T00:00:00Z, customer=Ada,"
                            + " extras=[Gift[wrapped=true], Note[text=hi]],"
                            + " payment=Card[network=null, last4=4242], status=PAID, total=9.90,"
                            + " id=00000000-0000-0000-0000-000000000001, priority=0,"
                            + " due=Optional.empty]"));
    assertThat(run(oldBuild, "from-new", "unused"))
        .satisfiesExactly(
            line -> assertThat(line).contains("Stock.count: it was written as long and is now int"),
            line ->
                assertThat(line)
                    .isEqualTo(
                        "Order[id=00000000-0000-0000-0000-000000000002, fax=null, total=10,"
                            + " status=NEW, payment=Cash[given=1E+2], extras=[Note[text=yo]],"
                            + " customer=Bo, placed=1970-01-01T00:00:00Z]"),
            line -> assertThat(line).contains("Order.status: Status has no constant REFUNDED"),
            line -> assertThat(line).contains("Order.payment: it was written as Voucher"));
  }

  private Path compile(String name, String version) throws IOException {
    Path build = Files.createDirectory(directory.resolve(name));
    Path source = Files.writeString(build.resolve("Main.java"), MAIN + version);
    var errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, null, errors, "-proc:none", "-cp", CLASS_PATH, source.toString());
    assertThat(status).as(errors.toString(UTF_8)).isZero();
    return build;
  }

  /** Returns both output streams, so that a warning from the JVM fails the test. */
  private List<String> run(Path build, String from, String to) throws Exception {
    Path output = directory.resolve("output");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    var builder =
        new ProcessBuilder(java, "-cp", build + File.pathSeparator + CLASS_PATH, "Main", from, to)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    builder.environment().keySet().removeIf(name -> name.matches(".*JAVA.*_OPTIONS"));
    Process process = builder.start();
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES)).isTrue();
    } finally {
      process.destroyForcibly();
    }
    assertThat(process.exitValue()).as(Files.readString(output)).isZero();
    return Files.readAllLines(output);
  }
}
