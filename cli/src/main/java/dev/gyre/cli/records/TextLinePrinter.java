package dev.gyre.cli.records;

import dev.gyre.consumer.Message;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the value's bytes, after the key's if there is a separator. A null shows as nothing,
 * unless a text is given for null values.
 */
final class TextLinePrinter implements LinePrinter {
  private final OutputStream out;
  private final byte[] separator;
  private final byte @Nullable [] nullValue;

  TextLinePrinter(OutputStream out, byte[] separator, byte @Nullable [] nullValue) {
    this.out = out;
    this.separator = separator;
    this.nullValue = nullValue;
  }

  @Override
  public void print(Message<byte[], byte[]> message) throws IOException {
    byte[] value = message.value() == null ? nullValue : message.value();
    boolean emptyLine = message.key() == null && (value == null || value.length == 0);
    if (separator.length > 0 && !emptyLine) {
      write(message.key());
      write(separator);
    }
    write(value);
    out.write('\n');
  }

  @Override
  public void flush() throws IOException {
    out.flush();
  }

  private void write(byte @Nullable [] bytes) throws IOException {
    if (bytes != null) {
      out.write(bytes);
    }
  }
}
