package dev.gyre.protocol.security;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.protocol.GyreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {" sésame ", " sésame \n", " sésame \r\n", "\uFEFF sésame \r\n\r\n"})
  void aFileIsReadAsEditorsSaveIt(String text) throws IOException {
    assertThat(Secret.read(save(text.getBytes(UTF_8))).reveal()).isEqualTo(" sésame ");
  }

  @Test
  void soIsOneFromPowerShell() throws IOException {
    assertThat(Secret.read(save("\uFEFFsésame\r\n".getBytes(UTF_16LE))).reveal())
        .isEqualTo("sésame");
  }

  @Test
  void aBadFileIsNamedAndNotQuoted() throws IOException {
    for (byte[] content :
        List.of(
            "\n".getBytes(UTF_8),
            "hunter2\nmore".getBytes(UTF_8),
            "hunter2".repeat(200).getBytes(UTF_8),
            new byte[] {'h', -23})) {
      Path file = save(content);
      assertThatThrownBy(() -> Secret.read(file))
          .hasMessageContaining(file.toString())
          .hasMessageNotContaining("hunter2");
    }
    assertThatThrownBy(() -> Secret.read(directory.resolve("absent")))
        .hasMessageEndingWith("there is no such file.");
    assertThatThrownBy(() -> Secret.read(directory)).isInstanceOf(GyreException.class);
  }

  @Test
  void aFileComesBeforeAVariableAndAnEmptyVariableIsNone() throws IOException {
    Map<String, String> environment = Map.of("SET", "variable\n", "EMPTY", "");
    assertThat(Secret.find(save("file".getBytes(UTF_8)), "SET", environment).map(Secret::reveal))
        .contains("file");
    assertThat(Secret.find(null, "SET", environment).map(Secret::reveal)).contains("variable");
    assertThat(Secret.find(null, "EMPTY", environment)).isEmpty();
  }

  private Path save(byte[] content) throws IOException {
    return Files.write(directory.resolve("secret"), content);
  }
}
