package dev.gyre.cli.records;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.cli.Call;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogCommandTest {
  @TempDir Path data;

  @Test
  void itReadsARunningAndAStoppedBrokerAndNamesDamage() throws IOException {
    String directory = data.resolve("broker-1").toString();
    try (Call dev = Call.gyre("dev", "--brokers", "1", "--data", data.toString(), "--port", "0")) {
      String server = dev.awaitReady();
      for (String line : List.of("k:first", "k:second", "k:third")) {
        Call.gyre("produce", "t", "--key-separator", ":", "--server", server)
            .input(line)
            .succeeds();
      }
      String consumed =
          Call.gyre("consume", "t", "--json", "--until-end", "--server", server).succeeds().out();
      assertThat(Call.gyre("log", "dump", directory).succeeds().out())
          .isEqualTo(consumed)
          .hasLineCount(3);
    }
    assertThat(Call.gyre("log", "verify", directory).succeeds().out())
        .containsPattern("(?m)^t +\\d+ +3 ")
        .contains("sound");
    assertThat(Call.gyre("log", "verify", directory, "--topic", "other").exits(1).err())
        .contains("no such partition");

    Path segment = damage("second");
    var report = Call.gyre("log", "verify", directory, "--json").exits(1).json();
    assertThat(report.at("/damage/0/file").asText()).isEqualTo(segment.toString());
    assertThat(report.at("/damage/0/problem").asText()).contains("At offset 1 of t/", "checksum");
    assertThat(Call.gyre("log", "dump", directory).exits(1).out())
        .contains("first", "third")
        .hasLineCount(2);
  }

  @Test
  void aDirectoryThatIsNoBrokersIsLeftAsItIs() {
    assertThat(Call.gyre("log", "verify", data.toString()).exits(1).err())
        .contains("not a broker's data directory");
    assertThat(data).isEmptyDirectory();
  }

  private Path damage(String text) throws IOException {
    try (Stream<Path> files =
        Files.find(data, 5, (path, attributes) -> path.toString().endsWith(".cq4"))) {
      Path segment = files.findAny().orElseThrow();
      try (var file = new RandomAccessFile(segment.toFile(), "rw")) {
        byte[] start = new byte[65_536];
        file.readFully(start);
        file.seek(new String(start, ISO_8859_1).indexOf(text));
        file.write('?');
      }
      return segment;
    }
  }
}
