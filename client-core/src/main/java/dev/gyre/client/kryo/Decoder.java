package dev.gyre.client.kryo;

import com.esotericsoftware.kryo.io.Input;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of reading one record, whose bytes are not trusted. */
final class Decoder extends Input {
  static final int MAX_DEPTH = 256;
  static final int NULL_COUNT = -1;

  private final List<StoredShape> shapes = new ArrayList<>(4);
  private int depth;

  Decoder(byte[] bytes) {
    super(bytes);
    setMaxArraySize(bytes.length);
  }

  int remaining() {
    return limit - position;
  }

  /** Reads the start of an object: its shape, or null for a null object. */
  @Nullable StoredShape readShape() {
    int tag = readVarInt(true);
    if (tag == 0) {
      return null;
    }
    if (tag == Shape.DEFINITION_TAG) {
      int length = readLength();
      var shape = new StoredShape(buffer, position, position + length);
      position += length;
      shapes.add(shape);
      return shape;
    }
    int index = tag - Shape.FIRST_REFERENCE_TAG;
    if (index < 0 || index >= shapes.size()) {
      throw Fault.damaged("an object refers to a class that the record has not described");
    }
    return shapes.get(index);
  }

  /** Reads a count that the remaining bytes can hold, or {@link #NULL_COUNT}. */
  int readCount() {
    int count = readVarInt(true) - 1;
    if (count < NULL_COUNT || count > remaining()) {
      throw Fault.damaged("a count of " + count + " is followed by " + remaining() + " bytes");
    }
    return count;
  }

  /** Reads a count of something that cannot be null. */
  int readLength() {
    int length = readCount();
    if (length == NULL_COUNT) {
      throw Fault.damaged("a length is missing");
    }
    return length;
  }

  boolean readFlag() {
    int flag = readByteUnsigned();
    if (flag > 1) {
      throw Fault.damaged("a flag is " + flag);
    }
    return flag == 1;
  }

  void enter() {
    if (++depth > MAX_DEPTH) {
      throw Fault.damaged("values nest deeper than " + MAX_DEPTH + " levels");
    }
  }

  void leave() {
    depth--;
  }
}
