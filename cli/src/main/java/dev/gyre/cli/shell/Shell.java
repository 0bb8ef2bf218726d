package dev.gyre.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * A command's surroundings. Data goes to standard output and all else to standard error, and text
 * is UTF-8 in any locale.
 *
 * @param stdout unbuffered; write to it through {@link #write}
 * @param argumentCharset what the JVM decoded the arguments with
 * @param terminal whether a person can be asked
 * @param stopRequests takes SIGTERM and Ctrl-C over, and gives a future that the first completes
 */
public record Shell(
    InputStream in,
    OutputStream stdout,
    PrintWriter err,
    Map<String, String> environment,
    Charset argumentCharset,
    BooleanSupplier terminal,
    Supplier<CompletableFuture<Void>> stopRequests) {

  /** Whatever read standard output has closed it, as {@code head} does. That is no failure. */
  public static final class ReaderLeft extends RuntimeException {}

  // Java 22 to 24 have a console even without a terminal. A question then goes unanswered: a no.
  @SuppressWarnings("SystemConsoleNull")
  public static Shell ofProcess() {
    return new Shell(
        new FileInputStream(FileDescriptor.in),
        new FileOutputStream(FileDescriptor.out),
        new PrintWriter(System.err, true, UTF_8),
        System.getenv(),
        Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8")),
        () -> System.console() != null,
        Signals::stopRequested);
  }

  /** Writes to standard output, or throws {@link ReaderLeft} or {@link CommandException}. */
  public void write(byte[] bytes, int offset, int length) {
    try {
      stdout.write(bytes, offset, length);
    } catch (IOException e) {
      if (isBrokenPipe(e)) {
        throw new ReaderLeft();
      }
      throw new CommandException("Cannot write to standard output: " + e.getMessage() + ".", e);
    }
  }

  /** Prints lines of data, with their control characters escaped. */
  public void print(List<String> lines) {
    var text = new StringBuilder();
    lines.forEach(line -> text.append(printable(line)).append('\n'));
    byte[] bytes = text.toString().getBytes(UTF_8);
    write(bytes, 0, bytes.length);
  }

  public void print(String... lines) {
    print(List.of(lines));
  }

  /** Tells the user something that is not data, with its control characters escaped. */
  public void note(String line) {
    err.println(printable(line));
  }

  /** The width of the terminal on standard error, as {@code bin/gyre} tells it, or 0 for none. */
  public int errorColumns() {
    return NumberUtils.toInt(environment.get("GYRE_TERMINAL_COLUMNS"));
  }

  /** Standard output, for help and version texts. */
  public PrintWriter helpWriter() {
    return new PrintWriter(stdout, true, UTF_8);
  }

  /** The bytes that the user typed for an argument. */
  public byte[] bytesOf(String argument) {
    return argument.getBytes(argumentCharset);
  }

  /** Escapes what a terminal would obey or hide instead of showing it. */
  static String printable(String text) {
    var shown = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (Character.getType(c)) {
        case Character.CONTROL,
            Character.FORMAT,
            Character.LINE_SEPARATOR,
            Character.PARAGRAPH_SEPARATOR ->
            shown.append("\\u%04x".formatted((int) c));
        default -> shown.append(c);
      }
    }
    return shown.toString();
  }

  /** Java gives no error number, and the system's words follow the locale, so get a sample. */
  private static boolean isBrokenPipe(IOException failure) {
    try {
      Pipe pipe = Pipe.open();
      try (Pipe.SinkChannel sink = pipe.sink()) {
        pipe.source().close();
        sink.write(ByteBuffer.allocate(1));
      }
      return false;
    } catch (IOException sample) {
      return Objects.equals(sample.getMessage(), failure.getMessage());
    }
  }
}
