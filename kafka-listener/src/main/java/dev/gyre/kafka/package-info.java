/**
 * Kafka's wire protocol. It translates, and nothing else: storage, validation, limits and groups
 * are the broker's services. kafka-clients' message classes are the codec. A connection's state
 * belongs to its event loop.
 */
@NullMarked
package dev.gyre.kafka;

import org.jspecify.annotations.NullMarked;
