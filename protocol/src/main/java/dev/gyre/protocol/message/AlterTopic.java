package dev.gyre.protocol.message;

import java.util.Map;

/** Changes some of a topic's settings, and leaves the others. */
public record AlterTopic(String name, Map<String, String> settings) implements Command {
  static AlterTopic read(FieldReader in) {
    return new AlterTopic(in.getString(), in.getMap());
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(name).putMap(settings);
  }
}
