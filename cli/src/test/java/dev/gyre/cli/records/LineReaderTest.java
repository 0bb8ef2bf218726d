package dev.gyre.cli.records;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LineReaderTest {
  private static final int LIMIT = 1 << 20;

  @Property(seed = "1", tries = 300)
  void linesDoNotDependOnHowTheBytesArrive(
      @ForAll @Chars({'a', '\r', '\n', '\u00ff'}) String text,
      @ForAll @IntRange(min = 1, max = 9) int chunk)
      throws Exception {
    Assume.that(text.contains("\n") || !text.contains("\r"));
    List<String> expected = new ArrayList<>(List.of(text.split("\r?\n", -1)));
    if (expected.get(expected.size() - 1).isEmpty()) {
      expected.remove(expected.size() - 1);
    }
    assertThat(lines(text.getBytes(ISO_8859_1), chunk)).isEqualTo(expected);
  }

  @Test
  void onlyALeadingByteOrderMarkIsDropped() throws Exception {
    String mark = "\u00ef\u00bb\u00bf";

    assertThat(lines((mark + "a\n" + mark + "b").getBytes(ISO_8859_1), 1))
        .containsExactly("a", mark + "b");
    assertThat(lines(mark.getBytes(ISO_8859_1), 1)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void wideTextIsRefusedByName(String charset) {
    for (String text :
        List.of("\uFEFF日本語\n", "\uFEFFa\r\n", "\uFEFFhello", "key,välue\n", "a\nb\n")) {
      assertThatThrownBy(() -> lines(text.getBytes(charset), LIMIT))
          .as(text)
          .hasMessageContaining("UTF-16");
    }
  }

  @Test
  void otherBytesThatStartLikeWideTextAreKept() throws Exception {
    assertThat(lines("\u00ff\u00fe\0raw\nb\n".getBytes(ISO_8859_1), LIMIT))
        .containsExactly("\u00ff\u00fe\0raw", "b");
  }

  @Test
  void linesThatEndInCrAloneAreRefusedByName() {
    assertThatThrownBy(() -> lines("a\rb\rc".getBytes(ISO_8859_1), LIMIT))
        .hasMessageContaining("CR alone");
  }

  @Test
  void aLineMayFillTheLimitButNotPassIt() throws Exception {
    String full = "x".repeat(LIMIT);

    assertThat(lines(("a\n" + full + "\r\n" + full).getBytes(ISO_8859_1), LIMIT))
        .containsExactly("a", full, full);
    assertThatThrownBy(() -> lines((full + "x\n").getBytes(ISO_8859_1), LIMIT))
        .hasMessageContaining("longer than 1MB");
  }

  @Test
  void anEndlessLineIsRefusedSoonAfterTheLimit() {
    var read = new AtomicLong();
    var reader =
        new LineReader(
            (into, offset, length) -> {
              Arrays.fill(into, offset, offset + length, (byte) 'x');
              read.addAndGet(length);
              return length;
            },
            LIMIT);

    assertThatThrownBy(reader::advance).isInstanceOf(BadLine.class);
    assertThat(read.get()).isLessThan(LIMIT + 100);
  }

  private static List<String> lines(byte[] bytes, int chunk) throws Exception {
    var in = new ByteArrayInputStream(bytes);
    var reader =
        new LineReader(
            (into, offset, length) -> in.read(into, offset, Math.min(length, chunk)), LIMIT);
    List<String> lines = new ArrayList<>();
    while (reader.advance()) {
      lines.add(
          new String(reader.buffer(), reader.start(), reader.end() - reader.start(), ISO_8859_1));
    }
    return lines;
  }
}
