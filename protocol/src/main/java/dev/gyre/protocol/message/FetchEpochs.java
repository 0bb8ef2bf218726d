package dev.gyre.protocol.message;

import java.util.List;
import java.util.UUID;

/**
 * Asks any broker for the sum of each topic's leader epochs, its number of partitions, and how many
 * of those are sealed. That rises with every change of these, so it tells a client cheaply whether
 * its route is out of date.
 */
public record FetchEpochs(List<UUID> topics) implements Request<FetchEpochs.Reply> {
  @Override
  public Class<Reply> replyType() {
    return Reply.class;
  }

  static FetchEpochs read(FieldReader in) {
    return new FetchEpochs(in.getList(FieldReader::getUuid));
  }

  @Override
  public void write(FieldWriter out) {
    out.putList(topics, FieldWriter::putUuid);
  }

  /** One sum for each topic; -1 for one that the broker does not know. */
  public record Reply(List<Long> sums) implements Control {
    static Reply read(FieldReader in) {
      return new Reply(in.getList(FieldReader::getLong));
    }

    @Override
    public void write(FieldWriter out) {
      out.putList(sums, FieldWriter::putLong);
    }
  }
}
