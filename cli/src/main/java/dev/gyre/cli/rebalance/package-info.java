/**
 * {@code gyre rebalance}, and what other commands show of moves. It runs on the main thread. The
 * cluster carries moves out by itself, so nothing here is needed for one to finish.
 */
@NullMarked
package dev.gyre.cli.rebalance;

import org.jspecify.annotations.NullMarked;
