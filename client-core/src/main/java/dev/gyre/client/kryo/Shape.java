package dev.gyre.client.kryo;

import com.esotericsoftware.kryo.io.Output;
import java.util.ArrayList;
import java.util.List;

/**
 * One version of a class, as a record describes it before its first object of that class.
 *
 * <pre>
 * object = 0                        null
 *        | 1 count shape value...   a new shape of count bytes, then one value per field
 *        | 2+n value...             the record's nth shape
 * shape  = name (nameHash:int32 type)...
 * </pre>
 */
record Shape(String name, List<Field> fields) {
  static final int DEFINITION_TAG = 1;
  static final int FIRST_REFERENCE_TAG = 2;

  record Field(int nameHash, WireType type) {}

  static Shape parse(byte[] bytes) {
    var in = new Decoder(bytes);
    String name = in.readString();
    if (name == null) {
      throw Fault.damaged("a class has no name");
    }
    var fields = new ArrayList<Field>();
    while (in.remaining() > 0) {
      fields.add(new Field(in.readInt(), WireType.read(in)));
    }
    return new Shape(name, fields);
  }

  byte[] toBytes() {
    var out = new Output(64, -1);
    out.writeString(name);
    for (Field field : fields) {
      out.writeInt(field.nameHash());
      field.type().write(out);
    }
    return out.toBytes();
  }
}
