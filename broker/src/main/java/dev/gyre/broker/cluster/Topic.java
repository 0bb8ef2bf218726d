package dev.gyre.broker.cluster;

import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.ring.Lineage;
import java.util.UUID;

/** A topic. One that is created under a deleted topic's name has another id. */
public record Topic(String name, UUID id, Lineage lineage, TopicSettings settings) {
  /** How many are placed, sealed ones included. It can rise. */
  public int partitions() {
    return lineage.size();
  }
}
