package dev.gyre.protocol.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Input;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a message's fields. No length is believed beyond the bytes that are really there. */
final class FieldReader {
  private final Input in;
  private final int version;

  FieldReader(Input in, int version) {
    this.in = in;
    this.version = version;
  }

  /** The protocol version of the connection, which decides the fields that a message has. */
  int version() {
    return version;
  }

  int getInt() {
    return in.readVarInt(false);
  }

  long getLong() {
    return in.readVarLong(false);
  }

  double getDouble() {
    return in.readDouble();
  }

  boolean getBoolean() {
    return in.readBoolean();
  }

  UUID getUuid() {
    return new UUID(in.readLong(), in.readLong());
  }

  String getString() {
    return new String(in.readBytes(getCount()), UTF_8);
  }

  ByteBuffer getBytes() {
    return ByteBuffer.wrap(in.readBytes(getCount()));
  }

  <T> @Nullable T getNullable(Function<FieldReader, T> reader) {
    return getBoolean() ? reader.apply(this) : null;
  }

  <T> List<T> getList(Function<FieldReader, T> reader) {
    var items = new ArrayList<T>();
    for (int i = getCount(); i > 0; i--) {
      items.add(reader.apply(this));
    }
    return Collections.unmodifiableList(items);
  }

  Map<String, String> getMap() {
    var entries = new LinkedHashMap<String, String>();
    for (int i = getCount(); i > 0; i--) {
      entries.put(getString(), getString());
    }
    return Collections.unmodifiableMap(entries);
  }

  private int getCount() {
    int count = getInt();
    if (count < 0 || count > in.limit() - in.position()) {
      throw new KryoException("a length of " + count + " runs past the message's end");
    }
    return count;
  }
}
