package dev.gyre.client.kryo;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A flag that is 0 for null, then the content, which is null for an empty optional. */
record OptionalCodec(Codec content) implements Codec {
  @Override
  public WireType type() {
    return WireType.of(WireType.OPTIONAL, content.type());
  }

  @Override
  public void write(Encoder out, @Nullable Object value) {
    out.writeBoolean(value != null);
    if (value != null) {
      out.enter();
      content.write(out, ((Optional<?>) value).orElse(null));
      out.leave();
    }
  }

  @Override
  public @Nullable Object read(Decoder in) {
    if (!in.readFlag()) {
      return null;
    }
    in.enter();
    Object value = content.read(in);
    in.leave();
    return Optional.ofNullable(value);
  }

  @Override
  public Object absent() {
    return Optional.empty();
  }
}
