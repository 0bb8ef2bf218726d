package dev.gyre.broker.cluster;

import dev.gyre.broker.settings.TopicSettings;
import java.util.UUID;

/**
 * A topic. One that is created under a deleted topic's name has another id.
 *
 * @param partitions those that are placed, which can become more
 */
public record Topic(String name, UUID id, int partitions, TopicSettings settings) {}
