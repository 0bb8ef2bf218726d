package dev.gyre.cli.records;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gyre.cli.shell.CommandException;
import dev.gyre.cli.shell.Shell;
import java.io.IOException;
import java.io.OutputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The mixin that says how a record looks as a line. */
final class FormatOptions {
  private static final Pattern ESCAPE = Pattern.compile("\\\\(?:t|x(\\p{XDigit}{2}))");

  enum Format {
    TEXT,
    JSON
  }

  @Option(
      names = "--format",
      paramLabel = "text|json",
      description = "Default: text. JSON also carries headers, timestamps, nulls and newlines.")
  Format format = Format.TEXT;

  @Option(
      names = "--key-separator",
      paramLabel = "S",
      description = "What stands between key and value in text. \\t is a tab, \\xNN a byte.")
  @Nullable String keySeparator;

  @Option(
      names = "--tombstone",
      paramLabel = "S",
      description =
          "The text that stands for a null value, which deletes a key in a compacted topic.")
  @Nullable String tombstone;

  LineParser parser(Shell shell, String topic) {
    byte[] separator = separator(shell);
    byte[] nullValue = nullValue(shell);
    return format == Format.JSON
        ? new JsonLineParser(topic)
        : new TextLineParser(topic, separator, nullValue);
  }

  LinePrinter printer(Shell shell, OutputStream out) throws IOException {
    byte[] separator = separator(shell);
    byte[] nullValue = nullValue(shell);
    return format == Format.JSON
        ? new JsonLinePrinter(out)
        : new TextLinePrinter(out, separator, nullValue);
  }

  private byte @Nullable [] nullValue(Shell shell) {
    if (tombstone == null) {
      return null;
    }
    if (keySeparator == null || tombstone.contains("\n")) {
      throw CommandException.wrongCall(
          "--tombstone needs --key-separator, and cannot hold a newline. In JSON, the value is null.");
    }
    return shell.bytesOf(tombstone);
  }

  /** Empty if lines have no keys. */
  private byte[] separator(Shell shell) {
    if (keySeparator == null) {
      return new byte[0];
    }
    if (format == Format.JSON) {
      throw CommandException.wrongCall("--key-separator is for text. In JSON, the key is a field.");
    }
    // In ISO 8859-1 each character is one byte, so a pattern can work on bytes.
    String bytes =
        ESCAPE
            .matcher(new String(shell.bytesOf(keySeparator), ISO_8859_1))
            .replaceAll(
                escape ->
                    escape.group(1) == null
                        ? "\t"
                        : Matcher.quoteReplacement(
                            Character.toString(Integer.parseInt(escape.group(1), 16))));
    if (bytes.isEmpty() || bytes.contains("\n")) {
      throw CommandException.wrongCall("--key-separator cannot be empty or hold a newline.");
    }
    return bytes.getBytes(ISO_8859_1);
  }
}
