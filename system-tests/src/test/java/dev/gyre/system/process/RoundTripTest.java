package dev.gyre.system.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Text through the commands, with ZooKeeper and three brokers as processes of their own. */
class RoundTripTest extends ProcessTest {
  private Cluster cluster;

  @BeforeAll
  void startCluster() {
    int port = Ports.free();
    Cluster.startZooKeeper(terminal, port);
    cluster = new Cluster(terminal, Ports.address(port), 3);
    terminal.export("GYRE", Terminal.BIN.resolve("gyre"));
  }

  @Test
  void everyLineReturnsInItsKeysOrderFromTheBrokersThatTheRingNames() throws IOException {
    Path text = keyedLines(Terminal.CHECKOUT, 4 << 20);

    terminal.gyre("topic", "create", "sources", "--replicas", 2).succeeds();
    sendAndReadBack("sources", text);

    String key = summarize(text).keySet().iterator().next();
    JsonNode answer =
        new ObjectMapper()
            .readTree(terminal.gyre("ring", "owner", "sources", key, "--json").succeeds().out());
    List<Integer> replicas =
        answer.required("replicas").valueStream().map(JsonNode::asInt).toList();
    assertThat(replicas).hasSize(2).contains(answer.required("owner").asInt());
    for (int id : cluster.ids()) {
      List<String> holders = partitionsThatHold(id, "sources", key);
      if (replicas.contains(id)) {
        assertThat(holders).containsExactly("sources-" + answer.required("partition").asInt());
      } else {
        assertThat(holders).isEmpty();
      }
    }
  }

  @Test
  @Tag("long")
  void theSourcesOfAJdkReturnWhole() throws IOException {
    String own = System.getProperty("java.home") + "/lib/src.zip";
    Path archive = Path.of(System.getenv().getOrDefault("GYRE_TEST_SOURCES", own));
    assumeTrue(Files.exists(archive), "Set GYRE_TEST_SOURCES to the lib/src.zip of a JDK.");

    createTopic("jdk", 12);
    try (var zip = FileSystems.newFileSystem(archive)) {
      sendAndReadBack("jdk", keyedLines(zip.getPath("/"), 200 << 20));
    }
  }

  @Test
  void consumeEndsQuietlyWhenItsReaderDoes() {
    createTopic("many", 1);
    terminal.shell("seq 200000 | \"$GYRE\" produce many").succeeds();

    Child pipe = terminal.shell("\"$GYRE\" consume many | head -n 2").succeeds();

    assertThat(pipe.out()).isEqualTo("1\n2\n");
    assertThat(pipe.err()).isEmpty();
  }

  @Test
  void aSlowWritersLinesGoOutAtOnce() throws IOException {
    createTopic("slow", 1);
    Child consume = terminal.gyre("consume", "slow", "--max", 3);
    Child produce = terminal.gyre("produce", "slow");

    // The input stays open, and each line is written only when the one before has arrived.
    for (String line : List.of("first", "second", "third")) {
      produce.type(line + "\n");
      consume.awaitLine(line::equals);
    }

    produce.endInput().succeeds();
    consume.succeeds();
  }

  private void createTopic(String name, int partitions) {
    terminal.gyre("topic", "create", name, "--partitions", partitions).succeeds();
  }

  private void sendAndReadBack(String topic, Path text) throws IOException {
    terminal.gyre("produce", topic, "--key-separator", "|", "--file", text).succeeds();
    Child consume =
        terminal.gyre("consume", topic, "--key-separator", "|", "--until-end").succeeds();

    assertThat(consume.outFile()).hasSize(Files.size(text));
    assertThat(summarize(consume.outFile())).isEqualTo(summarize(text));
  }

  /** Writes the lines of Java files, each keyed by its file, going round until there is enough. */
  private Path keyedLines(Path root, int bytes) throws IOException {
    List<Path> sources = new ArrayList<>();
    // The modules' directories only: a checkout's others may be changing.
    try (Stream<Path> modules = Files.list(root)) {
      for (Path module : modules.sorted().toList()) {
        Path tree = root.equals(Terminal.CHECKOUT) ? module.resolve("src") : module;
        if (Files.isDirectory(tree)) {
          sources.addAll(javaFilesUnder(tree));
        }
      }
    }
    Path text = Files.createTempFile(terminal.directory(), "lines", ".txt");
    try (Writer out = Files.newBufferedWriter(text, ISO_8859_1)) {
      for (int i = 0, written = 0; written < bytes; i++) {
        Path source = sources.get(i % sources.size());
        String key = "<" + root.relativize(source) + ">";
        for (String line : Files.readAllLines(source, ISO_8859_1)) {
          out.write(key + "|" + line + "\n");
          written += key.length() + line.length() + 2;
        }
      }
    }
    return text;
  }

  /** For each key, a checksum of its lines in their order. */
  private static Map<String, Long> summarize(Path text) throws IOException {
    var sums = new HashMap<String, CRC32>();
    try (Stream<String> lines = Files.lines(text, ISO_8859_1)) {
      lines.forEach(
          line ->
              sums.computeIfAbsent(line.substring(0, line.indexOf('|')), key -> new CRC32())
                  .update(line.getBytes(ISO_8859_1)));
    }
    var summary = new HashMap<String, Long>();
    sums.forEach((key, sum) -> summary.put(key, sum.getValue()));
    return summary;
  }

  /** Searches a broker's files, which lie under {@code partitions/TOPIC-PARTITION.ID}. */
  private List<String> partitionsThatHold(int broker, String topic, String key) {
    terminal.export("KEY", key);
    terminal.export("PARTITIONS", cluster.data(broker).resolve("partitions"));
    // grep exits with 1 when it finds nothing, and with 2 when there is nothing to search.
    String search = "cd \"$PARTITIONS\" && { grep -rlaF \"$KEY\" %s-*; [ $? -le 1 ]; }";
    return terminal
        .shell(search.formatted(topic))
        .succeeds()
        .out()
        .lines()
        .map(file -> file.substring(0, file.indexOf('.')))
        .distinct()
        .toList();
  }

  private static List<Path> javaFilesUnder(Path tree) throws IOException {
    try (Stream<Path> files = Files.walk(tree)) {
      return files.filter(file -> file.toString().endsWith(".java")).sorted().toList();
    }
  }
}
