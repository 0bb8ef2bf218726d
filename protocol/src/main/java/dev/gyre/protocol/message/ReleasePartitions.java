package dev.gyre.protocol.message;

import java.util.List;
import java.util.UUID;

/**
 * Gives partitions up, after their last commit has been answered. Claims that have ended are passed
 * over.
 */
public record ReleasePartitions(String group, UUID member, List<Claim> claims)
    implements Command, GroupRequest {

  static ReleasePartitions read(FieldReader in) {
    return new ReleasePartitions(in.getString(), in.getUuid(), in.getList(Claim::read));
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(group).putUuid(member).putList(claims, FieldWriter::put);
  }
}
