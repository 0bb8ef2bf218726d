package dev.gyre.console.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ContentTest {
  @Test
  void aCutInsideACharacterLeavesText() {
    assertThat(Content.of("añb".getBytes(UTF_8), 2)).isEqualTo(new Content(4, true, "a", null));
  }

  @Test
  void whatEndsInsideACharacterOrHasControlBytesIsBinary() {
    assertThat(Content.of(new byte[] {'a', (byte) 0xC3}, 9))
        .isEqualTo(new Content(2, false, null, "61c3"));
    assertThat(Content.of(new byte[] {0, 0, 0, 7}, 3))
        .isEqualTo(new Content(4, true, null, "000000"));
    assertThat(Content.of("a\r\n\tb".getBytes(UTF_8), 9).text()).isEqualTo("a\r\n\tb");
  }

  @Test
  void longsReachTheBrowserAsStrings() {
    var page =
        new MessagePage(
            List.of(new MessageView(3, Long.MAX_VALUE, -1, null, null, new Some<>(0, List.of()))),
            (1L << 53) + 1,
            null,
            List.of());

    assertThat(UTF_8.decode(Json.of(page).body()).toString())
        .contains(
            "\"partition\":3",
            "\"offset\":\"9223372036854775807\"",
            "\"older\":\"9007199254740993\"");
  }
}
