package dev.gyre.broker.notice;

import dev.gyre.protocol.Address;
import java.net.InetSocketAddress;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.slf4j.helpers.MessageFormatter;

/**
 * A log for lines that a client can cause at will, and whose words it may have chosen. Each is one
 * line of bounded length, and those that differ only in their numbers share a ration.
 */
public final class ClientLog {
  static final int LINES_PER_MINUTE = 10;
  static final int MAX_CHARS = 1_000;

  /** What ends a line, steers a terminal, or reorders the text around it. */
  private static final Pattern UNSAFE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  private static final Pattern NUMBER = Pattern.compile("\\d+");

  private final Logger log;
  private final Sink sink;
  private final Ration ration;

  interface Sink {
    void write(Level level, String line, @Nullable Throwable cause);
  }

  public ClientLog(Class<?> source) {
    this(
        source,
        (level, line, cause) ->
            LoggerFactory.getLogger(source).atLevel(level).setCause(cause).log("{}", line),
        System::nanoTime);
  }

  ClientLog(Class<?> source, Sink sink, LongSupplier clock) {
    log = LoggerFactory.getLogger(source);
    this.sink = sink;
    ration = new Ration(clock, LINES_PER_MINUTE);
  }

  public void info(String format, @Nullable Object... values) {
    write(Level.INFO, null, format, values);
  }

  public void warn(String format, @Nullable Object... values) {
    write(Level.WARN, null, format, values);
  }

  /** For a fault in Gyre, with its stack trace. */
  public void error(String line, Throwable cause) {
    write(Level.ERROR, cause, line);
  }

  /** It has no ration, since whoever asks for such lines wants all. */
  public void debug(String format, @Nullable Object... values) {
    log.debug(format, values);
  }

  private void write(
      Level level, @Nullable Throwable cause, String format, @Nullable Object... values) {
    Object[] shown = Stream.of(values).map(ClientLog::show).toArray();
    String line = tame(MessageFormatter.basicArrayFormat(format, shown));
    Ration.Grant grant =
        log.isDebugEnabled() ? Ration.Grant.YES : ration.take(NUMBER.matcher(line).replaceAll(""));
    if (grant != Ration.Grant.NO) {
      sink.write(
          level,
          line
              + (grant == Ration.Grant.LAST
                  ? " (More like this are left out for up to a minute.)"
                  : ""),
          cause);
    }
  }

  private static String show(@Nullable Object value) {
    return String.valueOf(
        value instanceof InetSocketAddress peer
            ? new Address(peer.getHostString(), peer.getPort())
            : value);
  }

  private static String tame(String line) {
    return UNSAFE
        .matcher(line.length() > MAX_CHARS ? line.substring(0, MAX_CHARS) + "..." : line)
        .replaceAll(
            found -> Matcher.quoteReplacement("\\u%04X".formatted(found.group().codePointAt(0))));
  }
}
