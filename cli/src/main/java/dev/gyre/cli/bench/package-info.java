/**
 * The benchmark workloads, written once against {@link dev.gyre.cli.bench.Driver}, and {@code gyre
 * bench}, which runs them on a cluster. The caller's thread sends or polls. Completions arrive on a
 * client's threads, and the latency workload sends from a thread of its own.
 */
@NullMarked
package dev.gyre.cli.bench;

import org.jspecify.annotations.NullMarked;
