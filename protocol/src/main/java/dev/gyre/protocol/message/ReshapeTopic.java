package dev.gyre.protocol.message;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.ring.Reshape;
import java.util.UUID;

/**
 * Splits or merges partitions of an elastic topic. It is answered once the parents are sealed, and
 * is safe to repeat.
 */
public record ReshapeTopic(String name, UUID id, Reshape reshape) implements Command {
  /** The refusal for a topic that is not elastic. */
  public static GyreException notElastic(String name) {
    return new GyreException(
        ErrorCode.INVALID_REQUEST,
        "%s is not elastic. `gyre topic alter %1$s --set elastic=true` makes it so."
            .formatted(name));
  }

  /** The refusal for what the topic's lineage has found impossible. */
  public static GyreException impossible(String name, IllegalArgumentException reason) {
    return new GyreException(
        ErrorCode.INVALID_REQUEST,
        "%s `gyre topic describe %s` shows the ranges.".formatted(reason.getMessage(), name));
  }

  static ReshapeTopic read(FieldReader in) {
    return new ReshapeTopic(in.getString(), in.getUuid(), readReshape(in));
  }

  @Override
  public void write(FieldWriter out) {
    writeReshape(out.putString(name).putUuid(id), reshape);
  }

  static Reshape readReshape(FieldReader in) {
    return new Reshape(in.getList(FieldReader::getInt), in.getLong());
  }

  static void writeReshape(FieldWriter out, Reshape reshape) {
    out.putList(reshape.parents(), FieldWriter::putInt).putLong(reshape.cut());
  }
}
