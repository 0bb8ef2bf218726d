package dev.gyre.protocol.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.esotericsoftware.kryo.io.Output;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Writes a message's fields, in the order that its reader expects them. */
public final class FieldWriter {
  private final Output out;
  private final int version;

  FieldWriter(Output out, int version) {
    this.out = out;
    this.version = version;
  }

  /** The protocol version of the connection, which decides the fields that a message has. */
  int version() {
    return version;
  }

  FieldWriter putInt(int value) {
    out.writeVarInt(value, false);
    return this;
  }

  FieldWriter putLong(long value) {
    out.writeVarLong(value, false);
    return this;
  }

  FieldWriter putDouble(double value) {
    out.writeDouble(value);
    return this;
  }

  FieldWriter putBoolean(boolean value) {
    out.writeBoolean(value);
    return this;
  }

  FieldWriter putUuid(UUID value) {
    out.writeLong(value.getMostSignificantBits());
    out.writeLong(value.getLeastSignificantBits());
    return this;
  }

  FieldWriter putString(String value) {
    byte[] bytes = value.getBytes(UTF_8);
    putInt(bytes.length);
    out.writeBytes(bytes);
    return this;
  }

  FieldWriter putBytes(ByteBuffer value) {
    putInt(value.remaining());
    out.writeBytes(value.array(), value.arrayOffset() + value.position(), value.remaining());
    return this;
  }

  FieldWriter put(Control part) {
    part.write(this);
    return this;
  }

  FieldWriter putNullable(@Nullable Control part) {
    putBoolean(part != null);
    return part == null ? this : put(part);
  }

  <T> FieldWriter putList(List<T> items, BiConsumer<FieldWriter, T> writer) {
    putInt(items.size());
    items.forEach(item -> writer.accept(this, item));
    return this;
  }

  FieldWriter putMap(Map<String, String> entries) {
    putInt(entries.size());
    entries.forEach((key, value) -> putString(key).putString(value));
    return this;
  }
}
