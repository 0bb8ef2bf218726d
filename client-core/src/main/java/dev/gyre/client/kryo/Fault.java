package dev.gyre.client.kryo;

import com.esotericsoftware.kryo.io.KryoBufferOverflowException;
import com.esotericsoftware.kryo.io.KryoBufferUnderflowException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** A failure inside a value. It collects the path to that value as it unwinds. */
final class Fault extends RuntimeException {
  private static final int MAX_PATH_STEPS = 12;
  private static final int MAX_QUOTED_CHARS = 200;

  private final Deque<String> path = new ArrayDeque<>();

  Fault(String reason) {
    this(reason, null);
  }

  Fault(String reason, @Nullable Throwable cause) {
    super(reason, cause, false, false);
  }

  static Fault damaged(String what) {
    return new Fault(what + ". The record is damaged, or another serde wrote it.");
  }

  static Fault of(RuntimeException e) {
    if (e instanceof Fault fault) {
      return fault;
    }
    if (e instanceof KryoBufferUnderflowException) {
      return damaged("the bytes end early");
    }
    if (e instanceof KryoBufferOverflowException) {
      return new Fault(
          "the value takes over %d MiB. Send it in parts, or remove any cycle."
              .formatted(Encoder.MAX_BYTES >> 20));
    }
    return new Fault(printable(e), e);
  }

  /** Makes text that may come from a record safe for a line in a log. */
  static String printable(@Nullable Object text) {
    String all = String.valueOf(text);
    String start =
        all.length() > MAX_QUOTED_CHARS ? all.substring(0, MAX_QUOTED_CHARS) + "..." : all;
    return start.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?");
  }

  Fault inField(String name) {
    path.addFirst("." + name);
    return this;
  }

  Fault inElement(int index) {
    path.addFirst("[" + index + "]");
    return this;
  }

  /** For example {@code Order.lines[2].sku: the reason}. */
  String describe(String root) {
    String steps = String.join("", path.stream().limit(MAX_PATH_STEPS).toList());
    return root + steps + (path.size() > MAX_PATH_STEPS ? "..." : "") + ": " + getMessage();
  }
}
