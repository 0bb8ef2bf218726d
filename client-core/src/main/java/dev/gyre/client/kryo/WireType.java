package dev.gyre.client.kryo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.esotericsoftware.kryo.io.Output;
import java.util.List;
import java.util.zip.CRC32;

/**
 * A type as a record states it: enough to notice a change, and to skip a value.
 *
 * @param code one of the constants here, or a {@link Scalar}'s code, perhaps with {@link #NULLABLE}
 * @param nameHash the hash of an enum's simple name, otherwise 0
 * @param arguments the types of a container's elements
 */
record WireType(int code, int nameHash, List<WireType> arguments) {
  static final int OBJECT = 0x40;
  static final int ENUM = 0x41;
  static final int LIST = 0x42;
  static final int SET = 0x43;
  static final int MAP = 0x44;
  static final int OPTIONAL = 0x45;

  /** Set on a scalar whose values start with a flag that is 0 for null. */
  static final int NULLABLE = 0x80;

  static final int MAX_NESTING = 16;

  static WireType of(int code, WireType... arguments) {
    return new WireType(code, 0, List.of(arguments));
  }

  static WireType ofEnum(Class<?> type) {
    return new WireType(ENUM, hash(type.getSimpleName()), List.of());
  }

  static int hash(String name) {
    var crc = new CRC32();
    crc.update(name.getBytes(UTF_8));
    return (int) crc.getValue();
  }

  static WireType read(Decoder in) {
    return read(in, 0);
  }

  private static WireType read(Decoder in, int nesting) {
    if (nesting > MAX_NESTING) {
      throw Fault.damaged("a type nests deeper than " + MAX_NESTING + " levels");
    }
    int code = in.readByteUnsigned();
    return switch (code) {
      case OBJECT -> of(code);
      case ENUM -> new WireType(code, in.readInt(), List.of());
      case LIST, SET, OPTIONAL -> of(code, read(in, nesting + 1));
      case MAP -> of(code, read(in, nesting + 1), read(in, nesting + 1));
      default -> Scalars.withCode(code & ~NULLABLE).type((code & NULLABLE) != 0);
    };
  }

  void write(Output out) {
    out.writeByte(code);
    if (code == ENUM) {
      out.writeInt(nameHash);
    }
    arguments.forEach(argument -> argument.write(out));
  }

  boolean nullable() {
    return (code & NULLABLE) != 0;
  }

  /** Whether the types are the same but for boxing, as {@code int} and {@code Integer} are. */
  boolean matches(WireType other) {
    return equals(other) || (code ^ other.code) == NULLABLE;
  }

  Scalar scalar() {
    return Scalars.withCode(code & ~NULLABLE);
  }

  Fault changedFrom(WireType stored) {
    return new Fault(
        "it was written as %s and is now %s. Give a field a new name when its type changes."
            .formatted(Fault.printable(stored), this));
  }

  @Override
  public String toString() {
    return switch (code) {
      case OBJECT -> "an object";
      case ENUM -> "enum #%08x".formatted(nameHash);
      case LIST -> "List<" + arguments.get(0) + ">";
      case SET -> "Set<" + arguments.get(0) + ">";
      case OPTIONAL -> "Optional<" + arguments.get(0) + ">";
      case MAP -> "Map<" + arguments.get(0) + ", " + arguments.get(1) + ">";
      default -> scalar().name(nullable());
    };
  }
}
