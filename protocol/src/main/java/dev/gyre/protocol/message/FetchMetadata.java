package dev.gyre.protocol.message;

import java.util.List;

/**
 * Asks any broker who owns what. A topic that does not exist is left out of the reply.
 *
 * @param topics empty for all
 * @param createMissing whether to create the named topics, where the cluster allows that
 * @param confirmed whether the broker first catches up with ZooKeeper, if it can reach that
 */
public record FetchMetadata(List<String> topics, boolean createMissing, boolean confirmed)
    implements Request<Metadata> {
  public FetchMetadata(List<String> topics, boolean createMissing) {
    this(topics, createMissing, false);
  }

  @Override
  public Class<Metadata> replyType() {
    return Metadata.class;
  }

  static FetchMetadata read(FieldReader in) {
    return new FetchMetadata(in.getList(FieldReader::getString), in.getBoolean(), in.getBoolean());
  }

  @Override
  public void write(FieldWriter out) {
    out.putList(topics, FieldWriter::putString).putBoolean(createMissing).putBoolean(confirmed);
  }
}
