package dev.gyre.protocol.message;

import java.util.Map;

/**
 * Changes some of a topic's settings, and leaves the others.
 *
 * @param replicas the count that moves should bring it to, or 0 to leave that
 */
public record AlterTopic(String name, int replicas, Map<String, String> settings)
    implements Command {
  static AlterTopic read(FieldReader in) {
    return new AlterTopic(in.getString(), in.getInt(), in.getMap());
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(name).putInt(replicas).putMap(settings);
  }
}
