package dev.gyre.broker.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Reads a broker's settings from a file or the environment. Errors say where the mistake is. */
final class Sources {
  private static final String PREFIX = "GYRE_CFG_";
  private static final String BYTE_ORDER_MARK = "\uFEFF";
  private static final int MAX_FILE_BYTES = 1 << 20;

  private Sources() {}

  /** {@code GYRE_CFG_JOURNAL_SIZE} is {@code journal-size}. Other variables are passed over. */
  static Map<String, String> environment(Map<String, String> variables) {
    Map<String, String> given = new HashMap<>();
    variables.forEach(
        (name, value) -> {
          if (name.startsWith(PREFIX)) {
            String key = name.substring(PREFIX.length()).toLowerCase(Locale.ROOT).replace('_', '-');
            add(given, key, value, "Variable " + Text.quote(name));
          }
        });
    return given;
  }

  /** One {@code key = value} a line. A comment starts at a {@code #} that begins a word. */
  static Map<String, String> file(Path file) {
    Map<String, String> given = new HashMap<>();
    List<String> lines = read(file).lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      String line = lines.get(i).split("(^|\\s)#", 2)[0].strip();
      if (line.isEmpty()) {
        continue;
      }
      String place = file + ":" + (i + 1);
      String[] pair = line.split("=", 2);
      if (pair.length < 2) {
        throw refuse(place, Text.quote(line) + " is not of the form key = value.");
      }
      add(given, pair[0].strip(), pair[1].strip(), place);
    }
    return given;
  }

  private static void add(Map<String, String> given, String key, String value, String place) {
    try {
      Scope.BROKER.check(key, value);
    } catch (GyreException e) {
      throw refuse(place, String.valueOf(e.getMessage()));
    }
    if (given.put(key, value) != null) {
      throw refuse(place, key + " is set twice. Remove one of them.");
    }
  }

  private static String read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
      if (bytes.length > MAX_FILE_BYTES) {
        throw refuse(file.toString(), "A settings file can be at most 1MB.");
      }
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    } catch (NoSuchFileException e) {
      throw refuse(file.toString(), "There is no such settings file.");
    } catch (CharacterCodingException e) {
      throw refuse(file.toString(), "The settings file is not UTF-8 text.");
    } catch (IOException e) {
      throw refuse(file.toString(), "Cannot read the settings file: " + e);
    }
  }

  private static GyreException refuse(String place, String problem) {
    return new GyreException(ErrorCode.INVALID_SETTING, place + ": " + problem);
  }
}
