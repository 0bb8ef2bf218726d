package dev.gyre.client.kryo;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An enum constant by its name, so constants may be added and reordered. */
final class EnumCodec implements Codec {
  private final Class<?> type;
  private final Map<String, Object> constants = new HashMap<>();

  EnumCodec(Class<?> type) {
    this.type = type;
    for (Object constant : type.getEnumConstants()) {
      constants.put(((Enum<?>) constant).name(), constant);
    }
  }

  @Override
  public WireType type() {
    return WireType.ofEnum(type);
  }

  @Override
  public void write(Encoder out, @Nullable Object value) {
    out.writeString(value == null ? null : ((Enum<?>) type.cast(value)).name());
  }

  @Override
  public @Nullable Object read(Decoder in) {
    String name = in.readString();
    Object constant = constants.get(name);
    if (constant == null && name != null) {
      throw new Fault(
          "%s has no constant %s. Read with a version of the enum that has it."
              .formatted(type.getSimpleName(), Fault.printable(name)));
    }
    return constant;
  }
}
