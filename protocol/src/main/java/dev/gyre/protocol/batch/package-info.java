/**
 * Record batches, in the layout of Kafka's record batch v2. The same bytes go from the producer to
 * the disk and on to consumers. Nothing here is thread-safe: each user keeps its own instances.
 */
@NullMarked
package dev.gyre.protocol.batch;

import org.jspecify.annotations.NullMarked;
