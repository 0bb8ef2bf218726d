/**
 * The benchmark workloads, written once against {@link dev.gyre.cli.bench.Driver}, and {@code gyre
 * bench}, which runs them on a cluster. The caller's thread sends or polls. Completions arrive on a
 * client's threads, and the latency and stall workloads send from a thread of their own.
 */
@NullMarked
package dev.gyre.cli.bench;

import org.jspecify.annotations.NullMarked;
