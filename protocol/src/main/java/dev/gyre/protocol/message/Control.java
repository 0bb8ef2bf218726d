package dev.gyre.protocol.message;

/** A message that Kryo carries, or a part of one. */
public interface Control {
  void write(FieldWriter out);
}
