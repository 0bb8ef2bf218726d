package dev.gyre.broker.cluster;

import dev.gyre.broker.settings.TopicSettings;
import java.util.UUID;

/** A topic. One that is created under a deleted topic's name has another id. */
public record Topic(String name, UUID id, int partitions, TopicSettings settings) {}
