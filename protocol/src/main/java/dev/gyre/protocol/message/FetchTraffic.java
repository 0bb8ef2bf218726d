package dev.gyre.protocol.message;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Asks a broker what has lately been written to the partitions that it leads.
 *
 * @param topic null for all topics. Heavy keys are told only of a single one.
 */
public record FetchTraffic(@Nullable UUID topic) implements Request<FetchTraffic.Reply> {
  @Override
  public Class<Reply> replyType() {
    return Reply.class;
  }

  static FetchTraffic read(FieldReader in) {
    return new FetchTraffic(in.getNullable(FieldReader::getUuid));
  }

  @Override
  public void write(FieldWriter out) {
    out.putBoolean(topic != null);
    if (topic != null) {
      out.putUuid(topic);
    }
  }

  /**
   * The broker's measurements.
   *
   * @param kafkaTopics those that Kafka's clients have lately written or read through this broker
   */
  public record Reply(List<PartitionTraffic> partitions, List<UUID> kafkaTopics)
      implements Control {
    static Reply read(FieldReader in) {
      return new Reply(in.getList(PartitionTraffic::read), in.getList(FieldReader::getUuid));
    }

    @Override
    public void write(FieldWriter out) {
      out.putList(partitions, FieldWriter::put).putList(kafkaTopics, FieldWriter::putUuid);
    }
  }
}
