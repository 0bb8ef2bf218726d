package dev.gyre.client.kryo;

import com.esotericsoftware.kryo.io.Output;

/** The state of writing one record. */
final class Encoder extends Output {
  /** Above the largest record that a broker can be set to take. */
  static final int MAX_BYTES = 16 << 20;

  private static final int INITIAL_BYTES = 256;

  /** By layout id: the tag that refers to its shape, or 0 until the shape is written. */
  private final int[] tags;

  private int nextTag = Shape.FIRST_REFERENCE_TAG;
  private int depth;

  Encoder(int layoutCount) {
    super(INITIAL_BYTES, MAX_BYTES);
    tags = new int[layoutCount];
  }

  /** Writes the layout's shape on its first use in this record, and a reference after that. */
  void writeShape(Layout layout) {
    int tag = tags[layout.id()];
    if (tag != 0) {
      writeVarInt(tag, true);
      return;
    }
    tags[layout.id()] = nextTag++;
    writeVarInt(Shape.DEFINITION_TAG, true);
    writeCount(layout.shape().length);
    writeBytes(layout.shape());
  }

  void writeNull() {
    writeByte(0);
  }

  /** Zero is left for null. */
  void writeCount(int count) {
    writeVarInt(count + 1, true);
  }

  /** Mirrors {@link Decoder#enter}, so nothing is written that is too deep to read. */
  void enter() {
    if (++depth > Decoder.MAX_DEPTH) {
      throw new Fault(
          "the value has a cycle, or nests deeper than "
              + Decoder.MAX_DEPTH
              + " levels. Mark a field that points back as transient, or hold a chain in a list.");
    }
  }

  void leave() {
    depth--;
  }
}
