/**
 * What {@code bench/run} runs: Gyre and Apache Kafka side by side. One thread of one process gives
 * the orders. Each system has its servers and one {@link dev.gyre.bench.Worker} in other processes.
 */
@NullMarked
package dev.gyre.bench;

import org.jspecify.annotations.NullMarked;
