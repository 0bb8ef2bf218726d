package dev.gyre.kafka.admin;

import org.apache.kafka.common.config.ConfigResource;

/** Something that has settings in Kafka. */
record Resource(byte type, String name) {
  boolean isTopic() {
    return type == ConfigResource.Type.TOPIC.id();
  }

  boolean isBroker() {
    return type == ConfigResource.Type.BROKER.id();
  }
}
