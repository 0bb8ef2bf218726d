package dev.gyre.protocol.message;

import java.util.UUID;

/** Gives up all of a member's partitions, and its place. It is no fault to have left already. */
public record LeaveGroup(String group, UUID member) implements Command, GroupRequest {

  static LeaveGroup read(FieldReader in) {
    return new LeaveGroup(in.getString(), in.getUuid());
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(group).putUuid(member);
  }
}
