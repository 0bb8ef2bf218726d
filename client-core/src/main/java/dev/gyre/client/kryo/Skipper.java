package dev.gyre.client.kryo;

/**
 * Passes over the value of a field that the reader's class does not have. It needs none of the
 * application's classes, and notes the shapes that it meets, since later objects may refer to them.
 */
final class Skipper {
  private Skipper() {}

  static void skip(Decoder in, WireType type) {
    switch (type.code()) {
      case WireType.OBJECT -> skipObject(in);
      case WireType.ENUM -> in.readString();
      case WireType.LIST, WireType.SET, WireType.MAP -> skipElements(in, type, in.readCount());
      case WireType.OPTIONAL -> skipElements(in, type, in.readFlag() ? 1 : Decoder.NULL_COUNT);
      default -> type.scalar().read(in, type.nullable());
    }
  }

  private static void skipObject(Decoder in) {
    StoredShape shape = in.readShape();
    if (shape == null) {
      return;
    }
    in.enter();
    for (Shape.Field field : shape.parsed().fields()) {
      skip(in, field.type());
    }
    in.leave();
  }

  private static void skipElements(Decoder in, WireType type, int count) {
    if (count == Decoder.NULL_COUNT) {
      return;
    }
    in.enter();
    for (int i = 0; i < count; i++) {
      for (WireType part : type.arguments()) {
        skip(in, part);
      }
    }
    in.leave();
  }
}
