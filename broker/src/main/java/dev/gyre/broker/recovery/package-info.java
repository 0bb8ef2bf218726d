/**
 * Life after ZooKeeper's data is lost. Each broker keeps a copy of the cluster's state in its
 * directory, on a thread of its own. A rebuild is planned from those copies and from the logs
 * beside them, by a pure function, while no broker runs.
 */
@NullMarked
package dev.gyre.broker.recovery;

import org.jspecify.annotations.NullMarked;
