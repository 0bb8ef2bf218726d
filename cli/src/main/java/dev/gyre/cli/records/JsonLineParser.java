package dev.gyre.cli.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import dev.gyre.broker.settings.Text;
import dev.gyre.producer.Outgoing;
import dev.gyre.protocol.Header;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharsetEncoder;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one JSON object as a record. It refuses whatever it would have to drop or guess at. */
final class JsonLineParser implements LineParser {
  /** A byte can take six as an escape, and names and punctuation come on top. */
  private static final int MAX_GROWTH = 8;

  private static final String EXAMPLE =
      "Write one object a line, such as {\"key\":\"k\",\"value\":\"v\"}.";

  private final JsonFactory factory =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          // The line's length is limited already.
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();
  private final CharsetEncoder encoder = UTF_8.newEncoder();
  private final String topic;

  JsonLineParser(String topic) {
    this.topic = topic;
  }

  @Override
  public int maxLineBytes(int maxRecordBytes) {
    return MAX_GROWTH * maxRecordBytes;
  }

  @Override
  public @Nullable Outgoing<byte[], byte[]> parse(byte[] bytes, int start, int end) throws BadLine {
    try (JsonParser json = factory.createParser(bytes, start, end - start)) {
      if (json.nextToken() == null) {
        return null;
      }
      Outgoing<byte[], byte[]> record = record(json);
      if (json.nextToken() != null) {
        throw new BadLine("More follows the object. " + EXAMPLE);
      }
      return record;
    } catch (JsonProcessingException e) {
      String column = e.getLocation() == null ? "" : " at byte " + e.getLocation().getColumnNr();
      throw new BadLine("Bad JSON" + column + ": " + plain(e) + ". " + EXAMPLE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Jackson's first clause. What follows it is advice for programmers. */
  private static String plain(JsonProcessingException e) {
    return e.getOriginalMessage().split(": | \\(for | \\(start marker", 2)[0];
  }

  private Outgoing<byte[], byte[]> record(JsonParser json) throws IOException, BadLine {
    require(json.isExpectedStartObjectToken(), "It is not a JSON object. " + EXAMPLE);
    var key = new Bytes();
    var value = new Bytes();
    Instant timestamp = null;
    List<Header> headers = List.of();
    for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
      boolean isNull = json.nextToken() == JsonToken.VALUE_NULL;
      switch (field) {
        case "key", "keyBase64" -> key.read(json, field);
        case "value", "valueBase64" -> value.read(json, field);
        case "timestamp" -> timestamp = isNull ? null : timestamp(json);
        case "headers" -> headers = isNull ? List.of() : headers(json);
        // Where `gyre consume` found the record says nothing of where it goes.
        case "topic", "partition", "offset" -> json.skipChildren();
        default ->
            throw new BadLine(
                "A record has no field %s. It has key or keyBase64, value or valueBase64, timestamp and headers. To store whole lines, leave --format out."
                    .formatted(Text.quote(field)));
      }
    }
    require(value.given, "It has no value. For a null value, write \"value\":null.");
    Outgoing<byte[], byte[]> record = Outgoing.of(topic, key.bytes, value.bytes);
    record = timestamp == null ? record : record.withTimestamp(timestamp);
    return headers.isEmpty() ? record : record.withHeaders(headers);
  }

  private List<Header> headers(JsonParser json) throws IOException, BadLine {
    String form =
        "Write headers as [{\"name\":\"n\",\"value\":\"v\"}], with valueBase64 for bytes.";
    require(json.isExpectedStartArrayToken(), form);
    List<Header> headers = new ArrayList<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      require(json.isExpectedStartObjectToken(), form);
      String name = null;
      var value = new Bytes();
      for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
        json.nextToken();
        switch (field) {
          case "name" -> name = text(json, field);
          case "value", "valueBase64" -> value.read(json, field);
          default -> throw new BadLine(form);
        }
      }
      if (name == null || !value.given) {
        throw new BadLine(form);
      }
      headers.add(new Header(name, value.bytes));
    }
    return headers;
  }

  private static Instant timestamp(JsonParser json) throws IOException, BadLine {
    String form =
        "Write the timestamp as milliseconds since 1970, or with a zone, like \"2026-01-31T12:00:00Z\".";
    try {
      long millis =
          json.hasToken(JsonToken.VALUE_NUMBER_INT)
              ? json.getLongValue()
              : Instant.from(Times.parse(json.getText())).toEpochMilli();
      require(millis >= 0, "A timestamp cannot be before 1970.");
      return Instant.ofEpochMilli(millis);
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadLine(form);
    }
  }

  private String text(JsonParser json, String field) throws IOException, BadLine {
    if (!json.hasToken(JsonToken.VALUE_STRING)) {
      throw new BadLine("The field " + field + " takes a string. Put its text in quotes.");
    }
    String text = json.getText();
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        require(
            encoder.canEncode(text),
            "A string has half of a surrogate pair, which UTF-8 cannot hold.");
        break;
      }
    }
    return text;
  }

  private static void require(boolean condition, String otherwise) throws BadLine {
    if (!condition) {
      throw new BadLine(otherwise);
    }
  }

  /** A key or a value, which may be given as text or as Base64. */
  private final class Bytes {
    boolean given;
    byte @Nullable [] bytes;

    void read(JsonParser json, String field) throws IOException, BadLine {
      require(!given, "It gives the same field both as text and as Base64.");
      given = true;
      if (json.hasToken(JsonToken.VALUE_NULL)) {
        return;
      }
      String text = text(json, field);
      try {
        bytes = field.endsWith("Base64") ? Base64.getDecoder().decode(text) : text.getBytes(UTF_8);
      } catch (IllegalArgumentException e) {
        throw new BadLine("The field " + field + " is not Base64: " + e.getMessage() + ".");
      }
    }
  }
}
