package dev.gyre.broker.server;

import io.netty.channel.Channel;
import java.util.concurrent.Executor;

/**
 * One connection, and its share in what bounds all connections, whatever they speak.
 *
 * @param readers threads for reads of logs
 * @param searchers threads for lookups by time
 */
public record Wire(
    Channel channel,
    Admission admission,
    Outbox outbox,
    MemoryBudget deliveries,
    Executor readers,
    Executor searchers) {}
