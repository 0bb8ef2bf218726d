package dev.gyre.consumer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gyre.client.Serdes;
import dev.gyre.client.net.Deadline;
import dev.gyre.producer.Outgoing;
import dev.gyre.producer.Producer;
import dev.gyre.protocol.GyreException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;

/** Stores the records that a handler gives up on, with their origin and cause. Thread-safe. */
final class DeadLetters implements AutoCloseable {
  private static final int MAX_CAUSE_BYTES = 4096;

  private final String topic;
  private final String group;
  private final int attempts;
  private final Producer<byte[], byte[]> producer;

  DeadLetters(Options options, String topic, int attempts) {
    this.topic = topic;
    this.attempts = attempts;
    group = requireNonNull(options.group);
    // A wrong name should show now, and not at the first failure.
    try (var link = options.link()) {
      link.retry(Deadline.after(options.timeout), () -> link.lookUp(topic, true));
    }
    producer =
        Producer.builder(options.servers, Serdes.bytes(), Serdes.bytes())
            .credentials(options.credentials)
            .connect();
  }

  boolean isDue(int attempt) {
    return attempt >= attempts;
  }

  /** Blocks until the record is committed there. */
  void store(Message<byte[], byte[]> raw, int attempt, Throwable cause) {
    Outgoing<byte[], byte[]> letter =
        Outgoing.of(topic, raw.key(), raw.value())
            .withHeaders(raw.headers())
            .withHeader("gyre.group", group)
            .withHeader("gyre.topic", raw.topic())
            .withHeader("gyre.partition", Integer.toString(raw.partition()))
            .withHeader("gyre.offset", Long.toString(raw.offset()))
            .withHeader("gyre.timestamp", Long.toString(raw.timestamp()))
            .withHeader("gyre.attempts", Integer.toString(attempt))
            .withHeader("gyre.cause", describe(cause));
    try {
      producer.send(letter).join();
    } catch (RuntimeException e) {
      GyreException refusal = GyreException.from(e);
      var failure =
          new GyreException(
              refusal.code(),
              "Cannot store the record in the dead-letter topic %s. %s"
                  .formatted(topic, refusal.getMessage()),
              refusal);
      failure.addSuppressed(cause);
      throw failure;
    }
  }

  @Override
  public void close() {
    try {
      producer.close();
    } catch (GyreException e) {
      // Each failed send has been reported already, and its record is unfinished.
    }
  }

  private static String describe(Throwable cause) {
    var trace = new StringWriter();
    cause.printStackTrace(new PrintWriter(trace));
    CharBuffer text = CharBuffer.wrap(trace.getBuffer());
    // The encoder stops after the last whole character that fits.
    UTF_8
        .newEncoder()
        .onMalformedInput(CodingErrorAction.REPLACE)
        .encode(text, ByteBuffer.allocate(MAX_CAUSE_BYTES), true);
    return text.flip().toString();
  }
}
