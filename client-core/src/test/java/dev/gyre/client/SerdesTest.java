package dev.gyre.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class SerdesTest {
  @Test
  void bytesAreNotCopied() {
    byte[] bytes = {1, 2};
    assertThat(Serdes.bytes().serialize(bytes)).isSameAs(bytes);
    assertThat(Serdes.bytes().deserialize(bytes)).isSameAs(bytes);
  }

  @Test
  void stringsAreUtf8() {
    byte[] utf8 = HexFormat.of().parseHex("61c3a9f09f8c80");
    assertThat(Serdes.string().serialize("aé🌀")).isEqualTo(utf8);
    assertThat(Serdes.string().deserialize(utf8)).isEqualTo("aé🌀");
  }
}
