package dev.gyre.broker.replication;

import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;

/**
 * What other threads may know of a partition that this broker leads.
 *
 * @param committed for consumers. It may be behind what an earlier leader showed.
 */
public record Term(
    String topic, int epoch, TopicSettings settings, Horizon committed, Horizon written) {
  public static GyreException notLeader() {
    return new GyreException(ErrorCode.NOT_LEADER, "The broker that was asked does not lead it.");
  }
}
