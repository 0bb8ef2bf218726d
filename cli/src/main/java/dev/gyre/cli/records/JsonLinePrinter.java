package dev.gyre.cli.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.gyre.consumer.Message;
import dev.gyre.protocol.Header;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import org.jspecify.annotations.Nullable;

/** Writes all of a record as one JSON object, which {@link JsonLineParser} reads back exactly. */
final class JsonLinePrinter implements LinePrinter {
  private final JsonGenerator json;
  private final CharsetDecoder decoder = UTF_8.newDecoder();
  private final CharBuffer discarded = CharBuffer.allocate(4096);

  JsonLinePrinter(OutputStream out) throws IOException {
    json = new JsonFactory().setRootValueSeparator(null).createGenerator(out);
  }

  @Override
  public void print(Message<byte[], byte[]> message) throws IOException {
    json.writeStartObject();
    json.writeStringField("topic", message.topic());
    json.writeNumberField("partition", message.partition());
    json.writeNumberField("offset", message.offset());
    json.writeNumberField("timestamp", message.timestamp());
    writeBytes("key", "keyBase64", message.key());
    writeBytes("value", "valueBase64", message.value());
    json.writeArrayFieldStart("headers");
    for (Header header : message.headers()) {
      json.writeStartObject();
      json.writeStringField("name", header.name());
      writeBytes("value", "valueBase64", header.value());
      json.writeEndObject();
    }
    json.writeEndArray();
    json.writeEndObject();
    json.writeRaw('\n');
  }

  @Override
  public void flush() throws IOException {
    json.flush();
  }

  private void writeBytes(String textField, String binaryField, byte @Nullable [] bytes)
      throws IOException {
    if (bytes == null) {
      json.writeNullField(textField);
    } else if (isUtf8(bytes)) {
      json.writeFieldName(textField);
      json.writeUTF8String(bytes, 0, bytes.length);
    } else {
      json.writeBinaryField(binaryField, bytes);
    }
  }

  private boolean isUtf8(byte[] bytes) {
    ByteBuffer rest = ByteBuffer.wrap(bytes);
    decoder.reset();
    CoderResult result;
    do {
      result = decoder.decode(rest, discarded.clear(), true);
    } while (result.isOverflow());
    return !result.isError();
  }
}
