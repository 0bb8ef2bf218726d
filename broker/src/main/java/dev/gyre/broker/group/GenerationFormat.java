package dev.gyre.broker.group;

import dev.gyre.broker.group.Generation.Participant;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A {@link Generation} in binary: its fields in order, each list and run of bytes after an int32
 * count.
 */
final class GenerationFormat {
  private GenerationFormat() {}

  static void write(DataOutput out, Generation generation) throws IOException {
    out.writeUTF(generation.phase().name());
    out.writeInt(generation.number());
    out.writeUTF(generation.kind());
    out.writeUTF(generation.method());
    out.writeUTF(generation.leader());
    out.writeInt(generation.members().size());
    for (Participant member : generation.members()) {
      out.writeUTF(member.id());
      out.writeUTF(Objects.requireNonNullElse(member.instance(), ""));
      out.writeUTF(member.client());
      out.writeUTF(member.host());
      out.writeInt(member.sessionMillis());
      out.writeInt(member.gatherMillis());
      out.writeInt(member.methods().size());
      for (Generation.Method method : member.methods()) {
        out.writeUTF(method.name());
        write(out, method.wishes());
      }
      write(out, member.part());
    }
  }

  static Generation read(DataInput in) throws IOException {
    return new Generation(
        Generation.Phase.valueOf(in.readUTF()),
        in.readInt(),
        in.readUTF(),
        in.readUTF(),
        in.readUTF(),
        readMembers(in));
  }

  private static List<Participant> readMembers(DataInput in) throws IOException {
    var members = new ArrayList<Participant>();
    for (int i = in.readInt(); i > 0; i--) {
      String id = in.readUTF();
      String instance = in.readUTF();
      members.add(
          new Participant(
              id,
              instance.isEmpty() ? null : instance,
              in.readUTF(),
              in.readUTF(),
              in.readInt(),
              in.readInt(),
              readMethods(in),
              readBytes(in)));
    }
    return members;
  }

  private static List<Generation.Method> readMethods(DataInput in) throws IOException {
    var methods = new ArrayList<Generation.Method>();
    for (int i = in.readInt(); i > 0; i--) {
      methods.add(new Generation.Method(in.readUTF(), readBytes(in)));
    }
    return methods;
  }

  private static void write(DataOutput out, Opaque bytes) throws IOException {
    out.writeInt(bytes.size());
    out.write(bytes.array());
  }

  private static Opaque readBytes(DataInput in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return new Opaque(bytes);
  }
}
