/**
 * A broker's membership of its cluster. The cluster thread keeps the broker registered, and hands
 * each new {@code ClusterView} to the broker's listener. The admin thread stores what users ask
 * for, which the controller then carries out. Views are immutable and safe on any thread.
 */
@NullMarked
package dev.gyre.broker.cluster;

import org.jspecify.annotations.NullMarked;
