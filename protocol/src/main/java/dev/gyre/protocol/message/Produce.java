package dev.gyre.protocol.message;

import dev.gyre.protocol.GyreException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Appends batches. The frame's payload holds them back to back, in the order of the parts. */
public record Produce(List<Part> parts) implements Request<Produce.Reply> {
  @Override
  public Class<Reply> replyType() {
    return Reply.class;
  }

  static Produce read(FieldReader in) {
    return new Produce(in.getList(Part::read));
  }

  @Override
  public void write(FieldWriter out) {
    out.putList(parts, FieldWriter::put);
  }

  /** One batch, and where it goes. */
  public record Part(PartitionRef partition, int batchBytes) implements Control {
    static Part read(FieldReader in) {
      return new Part(PartitionRef.read(in), in.getInt());
    }

    @Override
    public void write(FieldWriter out) {
      out.put(partition).putInt(batchBytes);
    }
  }

  /** One outcome for each part, sent once all that was stored is committed. */
  public record Reply(List<Outcome> outcomes) implements Control {
    static Reply read(FieldReader in) {
      return new Reply(in.getList(Outcome::read));
    }

    @Override
    public void write(FieldWriter out) {
      out.putList(outcomes, FieldWriter::put);
    }
  }

  /**
   * Where a batch is stored, or why not. Any failure but {@code UNCOMMITTED} means that this
   * attempt stored nothing.
   */
  public record Outcome(long baseOffset, @Nullable Failure failure) implements Control {
    public static Outcome stored(long baseOffset) {
      return new Outcome(baseOffset, null);
    }

    public static Outcome refused(GyreException cause) {
      return new Outcome(-1, Failure.of(cause));
    }

    static Outcome read(FieldReader in) {
      return new Outcome(in.getLong(), in.getNullable(Failure::read));
    }

    @Override
    public void write(FieldWriter out) {
      out.putLong(baseOffset).putNullable(failure);
    }
  }
}
