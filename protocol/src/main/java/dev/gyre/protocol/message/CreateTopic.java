package dev.gyre.protocol.message;

import java.util.Map;

/** Creates a topic. A count of 0 stands for the cluster's default. */
public record CreateTopic(String name, int partitions, int replicas, Map<String, String> settings)
    implements Command {
  static CreateTopic read(FieldReader in) {
    return new CreateTopic(in.getString(), in.getInt(), in.getInt(), in.getMap());
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(name).putInt(partitions).putInt(replicas).putMap(settings);
  }
}
