package dev.gyre.client.kryo;

import dev.gyre.client.Serde;
import dev.gyre.client.SerdeException;
import java.util.List;

/**
 * A record is the format version, the type of the value, and the value. Applications get this serde
 * from {@code Serdes.kryo}.
 *
 * @param <T> the type of the value
 */
public final class KryoSerde<T> implements Serde<T> {
  private static final int FORMAT_VERSION = 1;

  private final String name;
  private final Codec codec;
  private final WireType wireType;
  private final int layoutCount;

  public KryoSerde(Class<T> type, List<Class<?>> alsoAllowed) {
    var compiler = new CodecCompiler(type, alsoAllowed);
    name = type.getSimpleName();
    codec = compiler.root();
    wireType = codec.type();
    layoutCount = compiler.layoutCount();
  }

  @Override
  public byte[] serialize(T value) {
    var out = new Encoder(layoutCount);
    try {
      out.writeByte(FORMAT_VERSION);
      wireType.write(out);
      codec.write(out, value);
    } catch (RuntimeException e) {
      throw failure("Cannot write ", e);
    }
    return out.toBytes();
  }

  @Override
  @SuppressWarnings("unchecked") // The codec was compiled from T's class.
  public T deserialize(byte[] bytes) {
    try {
      return (T) read(new Decoder(bytes));
    } catch (RuntimeException e) {
      throw failure("Cannot read ", e);
    }
  }

  private Object read(Decoder in) {
    int version = in.readByteUnsigned();
    if (version != FORMAT_VERSION) {
      throw new Fault(
          "the format version is %d, not %d. Another serde or a newer client wrote the record."
              .formatted(version, FORMAT_VERSION));
    }
    WireType stored = WireType.read(in);
    if (!stored.equals(wireType)) {
      throw new Fault(
          "it was written as %s, not as %s. Use the writer's type."
              .formatted(Fault.printable(stored), wireType));
    }
    Object value = codec.read(in);
    if (value == null) {
      throw Fault.damaged("the value is null");
    }
    if (in.remaining() > 0) {
      throw Fault.damaged(in.remaining() + " bytes follow the value");
    }
    return value;
  }

  private SerdeException failure(String action, RuntimeException e) {
    Fault fault = Fault.of(e);
    return new SerdeException(action + fault.describe(name), fault.getCause());
  }
}
