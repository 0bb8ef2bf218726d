package dev.gyre.protocol.message;

import java.util.Map;

/** Changes some of the cluster's settings, and leaves the others. */
public record AlterSettings(Map<String, String> settings) implements Command {
  static AlterSettings read(FieldReader in) {
    return new AlterSettings(in.getMap());
  }

  @Override
  public void write(FieldWriter out) {
    out.putMap(settings);
  }
}
