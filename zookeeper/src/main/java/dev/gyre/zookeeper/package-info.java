/**
 * The cluster's state in ZooKeeper, and an embedded server. Each kind of {@code Node} is a record
 * that knows its path. {@code Session} commits writes to nodes, and {@code StateMirror} reads them
 * all into a {@code ClusterState}. Calls block the caller; ZooKeeper's event thread only notes what
 * changed.
 */
@NullMarked
package dev.gyre.zookeeper;

import org.jspecify.annotations.NullMarked;
