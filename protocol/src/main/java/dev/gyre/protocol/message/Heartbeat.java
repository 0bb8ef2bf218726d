package dev.gyre.protocol.message;

import java.util.UUID;

/** Keeps a member in its group. The reply shows that it still was one after it asked. */
public record Heartbeat(String group, UUID member) implements Command, GroupRequest {

  static Heartbeat read(FieldReader in) {
    return new Heartbeat(in.getString(), in.getUuid());
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(group).putUuid(member);
  }
}
