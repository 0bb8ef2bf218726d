package dev.gyre.broker.replication;

import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.log.ReplicaLog;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Stored;

/** All that the cluster says of one of this broker's replicas, at one moment. */
record Role(
    PartitionRef partition,
    ReplicaLog log,
    Stored<PartitionNode> stored,
    TopicSettings settings,
    Standing standing) {
  Role with(ReplicaLog other) {
    return new Role(partition, other, stored, settings, standing);
  }

  PartitionNode node() {
    return stored.node();
  }
}
