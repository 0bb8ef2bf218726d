package dev.gyre.protocol.message;

import java.util.List;

/**
 * What a rebalance by load does to the traffic that brokers lead. Figures are bytes a second.
 *
 * @param brokers by id
 * @param tooHot the partitions that would overload any broker by themselves, hottest first
 */
public record LoadInfo(List<BrokerLoad> brokers, List<HotPartition> tooHot) implements Control {
  /** That of a rebalance which measures nothing. */
  public static final LoadInfo NONE = new LoadInfo(List.of(), List.of());

  static LoadInfo read(FieldReader in) {
    return new LoadInfo(in.getList(BrokerLoad::read), in.getList(HotPartition::read));
  }

  @Override
  public void write(FieldWriter out) {
    out.putList(brokers, FieldWriter::put).putList(tooHot, FieldWriter::put);
  }

  /**
   * What one broker leads.
   *
   * @param share its part of all traffic by weight, on the ring as it will be
   */
  public record BrokerLoad(int id, long before, long after, long share) implements Control {
    static BrokerLoad read(FieldReader in) {
      return new BrokerLoad(in.getInt(), in.getLong(), in.getLong(), in.getLong());
    }

    @Override
    public void write(FieldWriter out) {
      out.putInt(id).putLong(before).putLong(after).putLong(share);
    }
  }

  /** A partition and its traffic. */
  public record HotPartition(String topic, int partition, long bytesPerSecond) implements Control {
    static HotPartition read(FieldReader in) {
      return new HotPartition(in.getString(), in.getInt(), in.getLong());
    }

    @Override
    public void write(FieldWriter out) {
      out.putString(topic).putInt(partition).putLong(bytesPerSecond);
    }
  }
}
