package dev.gyre.protocol.message;

/** A broker, and the address that it advertises to clients. */
public record BrokerInfo(int id, String host, int port) implements Control {
  static BrokerInfo read(FieldReader in) {
    return new BrokerInfo(in.getInt(), in.getString(), in.getInt());
  }

  @Override
  public void write(FieldWriter out) {
    out.putInt(id).putString(host).putInt(port);
  }
}
